#include <CLI/CLI.hpp>

#include <QCoreApplication>

#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/base/version.h"
#include "core/report/json.h"
#include "core/worker/servers.h"

namespace kernelpad::cli {
namespace {

CLI::Option* addText(CLI::App& command, const char* name, QString& value, const char* help) {
  return command.add_option_function<std::string>(
      name, [&value](const std::string& text) { value = QString::fromStdString(text); }, help);
}

CLI::Option* addRepeated(CLI::App& command, const char* name, QStringList& values,
                         const char* help) {
  const auto keep = [&values](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) values.append(QString::fromStdString(text));
  };
  return command.add_option_function<std::vector<std::string>>(name, keep, help)
      ->allow_extra_args(false);
}

void addSourceOptions(CLI::App& command, SourceOptions& source) {
  addText(command, "FILE", source.path, "A .cu file")->required();
  addText(command, "--arch", source.target,
          "The target, such as sm_90; the device's own by default")
      ->type_name("TARGET");
  addRepeated(command, "-I", source.includeFolders, "Look for headers here too")->type_name("DIR");
  addRepeated(command, "-D", source.definitions, "Define a macro")->type_name("NAME=VALUE");
  addRepeated(command, "--set", source.assignments, "Replace the value of a let or a tune")
      ->type_name("NAME=VALUE");
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("kpad ") + kVersion);
    app_.add_flag("--json", asJson_, "Print one JSON object");
    app_.fallthrough()->require_subcommand(0, 1);
    addCompile();
    addRun();
    add("devices", "List the devices and their properties",
        [this] { return devicesCommand(asJson_); });
    add("doctor", "Say which libraries were found, and how to get the rest",
        [this] { return doctorCommand(asJson_); });
    addWorker();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      return refuse(QString::fromUtf8(error.what()));
    }
    return chosen_ ? chosen_() : refuse("A command is required: compile, run, devices or doctor");
  }

 private:
  static int refuse(const QString& message) {
    const Problem problem{Problem::Cause::Usage, message + '.', "Run kpad --help for the usage."};
    // Parsing may have stopped before it reached the flag.
    if (QCoreApplication::arguments().contains("--json")) {
      printJson(json::failure(problem));
    } else {
      printProblem(problem);
    }
    return static_cast<int>(problem.cause);
  }

  CLI::App& add(const char* name, const char* help, const std::function<int()>& action) {
    return *app_.add_subcommand(name, help)->callback([this, action] { chosen_ = action; });
  }

  void addCompile() {
    CLI::App& command =
        add("compile", "Give diagnostics, and each kernel's parameters and resources",
            [this] { return compileCommand(compile_, asJson_); });
    addSourceOptions(command, compile_.source);
    CLI::Option* emitted = addText(command, "--emit", compile_.emitted, "Print the compiled code")
                               ->check(CLI::IsMember({"ptx", "sass", "cubin"}));
    addText(command, "-o,--output", compile_.outputPath, "Write it to this file")
        ->needs(emitted)
        ->type_name("OUT");
  }

  void addRun() {
    CLI::App& command = add("run", "Compile, run, check and time", [this] {
      run_.settings.cache = cache_ == "warm" ? CacheState::Warm : CacheState::Cold;
      run_.settings.method = timer_ == "events" ? TimingMethod::Events : TimingMethod::Cupti;
      return runCommand(run_, asJson_);
    });
    addSourceOptions(command, run_.source);
    addText(command, "--device", run_.device, "The first GPU by default, or else the simulator")
        ->type_name("N|UUID|sim");
    addRepeated(command, "--variant", run_.variants, "Run only this variant")->type_name("NAME");
    addText(command, "--cache", cache_, "L2 at the start of a timed run; cold by default")
        ->check(CLI::IsMember({"cold", "warm"}));
    addText(command, "--timer", timer_, "CUPTI by default, where it works")
        ->check(CLI::IsMember({"cupti", "events"}));
    command.add_option("--seed", run_.settings.seed,
                       "For uniform, normal and randint; 0 by default");
    const auto isTimeLimit = [](const std::string& text) {
      const double seconds = QString::fromStdString(text).toDouble();
      return seconds >= 0.001 && seconds <= 86400 ? "" : "it must be from 0.001 to 86400 seconds";
    };
    command
        .add_option("--timeout", run_.settings.timeLimitSeconds,
                    "Seconds that one run may take; 10 by default")
        ->check(isTimeLimit);
  }

  void addWorker() {
    CLI::App& command =
        add("worker", "Serve another Kernelpad process on standard input and output", [this] {
          (role_ == "compile" ? serveCompiles : serveDevice)();
          return 0;
        });
    addText(command, "ROLE", role_, "")->required()->check(CLI::IsMember({"compile", "device"}));
  }

  CLI::App app_{"Compiles, runs, checks and times CUDA kernels, with no host code.", "kpad"};
  std::function<int()> chosen_;
  bool asJson_ = false;
  CompileOptions compile_;
  RunOptions run_;
  QString cache_;
  QString timer_;
  QString role_;
};

}  // namespace
}  // namespace kernelpad::cli

int main(int argc, char** argv) try {
  // Qt would otherwise print a notice on every start in the C locale, which servers and CI have.
  qputenv("LC_ALL", "C.UTF-8");
  const QCoreApplication application(argc, argv);
  return kernelpad::cli::CommandLine().run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "kpad: error: %s\n", error.what());
  return static_cast<int>(kernelpad::Problem::Cause::Machine);
}
