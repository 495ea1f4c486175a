#include <CLI/CLI.hpp>

#include <QCoreApplication>

#include <sstream>

#include "app/kpad/commands.h"
#include "app/kpad/machines.h"
#include "app/kpad/terminal.h"
#include "core/base/version.h"
#include "core/engine/servers/servers.h"
#include "core/report/json.h"

namespace kernelpad::cli {
namespace {

CLI::Option* addText(CLI::App& command, const char* name, QString& value, const char* help) {
  return command.add_option_function<std::string>(
      name, [&value](const std::string& text) { value = QString::fromStdString(text); }, help);
}

CLI::Option* addOutput(CLI::App& command, const char* name, QString& path, const char* help) {
  const auto whyNoPath = [](const std::string& text) {
    return text.empty() ? "the path is empty" : "";
  };
  return addText(command, name, path, help)->type_name("OUT")->check(whyNoPath);
}

CLI::Option* addRepeated(CLI::App& command, const char* name, QStringList& values,
                         const char* help) {
  const auto keep = [&values](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) values.append(QString::fromStdString(text));
  };
  return command.add_option_function<std::vector<std::string>>(name, keep, help)
      ->allow_extra_args(false);
}

constexpr double kLongestTimeLimit = 86400;

std::string whyNoTimeLimit(const std::string& text) {
  const double seconds = QString::fromStdString(text).toDouble();
  return seconds >= 0.001 && seconds <= kLongestTimeLimit
             ? ""
             : "it must be from 0.001 to 86400 seconds";
}

std::string whyNoSustainedTime(const std::string& text) {
  const double seconds = QString::fromStdString(text).toDouble();
  return seconds >= 0.1 && seconds <= 3600 ? "" : "it must be from 0.1 to 3600 seconds";
}

void addCompilerOptions(CLI::App& command, SourceOptions& source) {
  addText(command, "--arch", source.target,
          "The target, such as sm_90; the device's own by default")
      ->type_name("TARGET");
  addRepeated(command, "-I", source.includeFolders, "Look for headers here too")->type_name("DIR");
  addRepeated(command, "-D", source.definitions, "Define a macro")->type_name("NAME=VALUE");
  addRepeated(command, "--set", source.assignments, "Replace the value of a let or a tune")
      ->type_name("NAME=VALUE");
  const auto setCompiler = [&source](const std::string& word) {
    source.compiler = compilerOfKey(QString::fromStdString(word)).value_or(CompilerChoice::Auto);
  };
  command
      .add_option_function<std::string>("--compiler", setCompiler,
                                        "By default auto: NVRTC, and nvcc where that fails")
      ->check(CLI::IsMember({"auto", "nvrtc", "nvcc"}));
}

void addSourceOptions(CLI::App& command, SourceOptions& source) {
  addText(command, "FILE", source.path, "A .cu file")->required();
  addCompilerOptions(command, source);
}

void addExperimentOptions(CLI::App& command, ExperimentOptions& options) {
  RunSettings& settings = options.settings;
  addSourceOptions(command, options.source);
  addRepeated(command, "--variant", options.variants, "Run only this variant")->type_name("NAME");
  const auto setCache = [&settings](const std::string& word) {
    settings.cache = word == "warm" ? CacheState::Warm : CacheState::Cold;
  };
  command
      .add_option_function<std::string>("--cache", setCache,
                                        "L2 at the start of a timed run; cold by default")
      ->check(CLI::IsMember({"cold", "warm"}));
  const auto setTimer = [&settings](const std::string& word) {
    settings.method = word == "events" ? TimingMethod::Events : TimingMethod::Cupti;
  };
  command.add_option_function<std::string>("--timer", setTimer, "CUPTI by default, where it works")
      ->check(CLI::IsMember({"cupti", "events"}));
  command.add_option("--seed", settings.seed,
                     "For random values, the simulator's order and a search; 0 by default");
  command
      .add_option("--timeout", settings.timeLimitSeconds,
                  "Seconds that one run may take; 10 by default")
      ->check(whyNoTimeLimit);
  command.add_flag("--strict", settings.strict, "A warning fails its variant");
  command.add_flag("--host", settings.hostCode,
                   "Let the file's host code run: its call lines, and references in Python");
  addOutput(command, "--csv", options.csvPath, "Write the results as a table too");
}

CLI::Option* addCapture(CLI::App& command, ExecOptions& options) {
  CLI::Option* capture = addText(command, "--capture", options.capture,
                                 "Save this launch as an experiment, and stop there")
                             ->type_name("KERNEL[:N]");
  return capture->needs(
      addOutput(command, "-o,--output", options.outputFolder, "Save it in this folder")
          ->type_name("DIR")
          ->needs(capture));
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("kpad ") + kVersion);
    app_.add_flag("--json", common_.asJson, "Print one JSON object");
    CLI::Option* via =
        addRepeated(app_, "--via", via_,
                    "Use the devices that this command reaches, such as \"ssh lab7\"")
            ->type_name("COMMAND");
    app_.add_option("--wait", waitSeconds_, "Give up on a machine that has not answered by then")
        ->type_name("SECONDS")
        ->check(whyNoTimeLimit)
        ->needs(via);
    // Each command inherits it.
    app_.footer("--json, --via COMMAND and --wait SECONDS work before or after any command.");
    app_.fallthrough()->require_subcommand(0, 1);
    addCompile();
    addRun();
    addSweep();
    addExec();
    addTrace();
    addGrade();
    addHistory();
    addExport();
    addDevices();
    addArch();
    addOccupancy();
    addMonitor();
    add("doctor", "Say which libraries were found, and how to get the rest",
        [this] { return doctorCommand(common_); });
    addWorker();
  }

  int run(int argc, char** argv) {
    const Result<int> exitCode = carryOut(argc, argv);
    return exitCode ? *exitCode : fail(exitCode.error(), common_.asJson);
  }

 private:
  Result<int> carryOut(int argc, char** argv) {
    try {
      app_.parse(takeProgramArguments(argc, argv), argv);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      const int exitCode = app_.exit(request, text);
      printLine(QString::fromStdString(text.str()).chopped(1));
      return exitCode;
    } catch (const CLI::ParseError& error) {
      return refuse(QString::fromUtf8(error.what()));
    }
    if (!chosen_) {
      return refuse(
          "A command is required: compile, run, sweep, exec, trace, grade, history, export, "
          "devices, arch, occupancy, monitor or doctor");
    }
    if (via_.size() > 1 && !app_.got_subcommand("sweep"))
      return refuse("Only sweep takes --via more than once");
    KERNELPAD_TRY(machines_.add(via_, waitSeconds_));
    common_.machines = machines_.names();
    return chosen_();
  }

  Result<int> refuse(const QString& message) {
    // Parsing may have stopped before it reached the flag.
    common_.asJson = QCoreApplication::arguments().contains("--json");
    return usageProblem(message + '.', "Run kpad --help for the usage.");
  }

  CLI::App& add(const char* name, const char* help, const std::function<Result<int>()>& action) {
    return *app_.add_subcommand(name, help)->callback([this, action] { chosen_ = action; });
  }

  void addCompile() {
    CLI::App& command =
        add("compile", "Give diagnostics, and each kernel's parameters and resources",
            [this] { return compileCommand(compile_, common_); });
    addSourceOptions(command, compile_.source);
    CLI::Option* emitted = addText(command, "--emit", compile_.emitted, "Print the compiled code")
                               ->check(CLI::IsMember({"ptx", "sass", "cubin"}));
    addOutput(command, "-o,--output", compile_.outputPath, "Write it to this file")->needs(emitted);
  }

  void addRun() {
    CLI::App& command =
        add("run", "Compile, run, check and time", [this] { return runCommand(run_, common_); });
    addExperimentOptions(command, run_);
    addText(command, "--device", run_.device, "The first GPU by default, or else the simulator")
        ->type_name("N|UUID|sim");
    addText(command, "--kernel", run_.kernel, "Which one to run, of a file with no //> lines")
        ->type_name("NAME");
    command
        .add_option("--sustained", run_.settings.sustainedSeconds,
                    "Also run each variant back to back for this long, with its clock and power")
        ->type_name("SECONDS")
        ->check(whyNoSustainedTime);
    addRepeated(command, "--save", run_.saves, "Write a buffer as the last variant left it")
        ->type_name("BUFFER=OUT.npy");
    addText(command, "--against", run_.againstPath,
            "Exit with 1 if it is clearly slower than this run")
        ->type_name("OLD.json");
    addOutput(command, "--html", run_.htmlPath, "Write a report as one page");
    command.add_flag("--why", run_.why, "Read the counters, and say why each variant is slow");
    command.add_flag("--sanitize", run_.sanitize, "Run each variant again under compute-sanitizer");
    addOutput(command, "--profile", run_.profilePath,
              "Write an Nsight Compute report of the last variant")
        ->type_name("OUT.ncu-rep");
  }

  void addSweep() {
    CLI::App& command = add("sweep", "Check and time every combination of the tune lines",
                            [this] { return sweepCommand(sweep_, common_); });
    addExperimentOptions(command, sweep_);
    command.add_flag("--counters", sweep_.counters, "Also read the GPU's counters at each point");
    addRepeated(command, "--device", sweep_.devices,
                "Spread it over these, on each machine; the first GPU by default")
        ->type_name("N|UUID|sim|all,...");
    addRepeated(command, "--over", sweep_.over, "Sweep this let or tune over these values")
        ->type_name("NAME=V,V,...");
    addRepeated(
        command, "--per", sweep_.sizes,
        "Name a best for each value of these; by default, of those that set the problem's size")
        ->type_name("NAME,...|none");
    command.add_flag("--search", sweep_.search,
                     "Search for the best in a tenth of the combinations");
    command.add_option("--tries", sweep_.tries, "Search with this many tries for each size")
        ->type_name("N")
        ->check(CLI::Range(1, 100'000));
    command.add_option("--seconds", sweep_.seconds, "Search for this long")
        ->type_name("SECONDS")
        ->check(whyNoTimeLimit);
    addText(command, "--against", sweep_.againstPath,
            "Exit with 1 if a best point is clearly slower than in this sweep")
        ->type_name("OLD.json");
  }

  void addExec() {
    CLI::App& command = add("exec", "Build a whole program with nvcc, and run it",
                            [this] { return execCommand(exec_, common_); });
    command.footer("What follows -- is given to the program as its arguments.");
    addRepeated(command, "FILE", exec_.paths, "Its .cu, .cpp and .c files")
        ->allow_extra_args()
        ->required();
    addCompilerOptions(command, exec_.source);
    for (const char* flag : {"--set", "--compiler"}) command.get_option(flag)->group("");
    addText(command, "--device", exec_.device, "The first GPU by default, or else the simulator")
        ->type_name("N|UUID|sim");
    addText(command, "--folder", exec_.settings.folder, "Its working folder; this one by default")
        ->type_name("DIR");
    command
        .add_option("--timeout", exec_.settings.timeLimitSeconds,
                    "Seconds that it may run; 60 by default")
        ->check(whyNoTimeLimit);
    command.add_flag("--strict", exec_.settings.strict, "A warning fails it");
    command.add_flag("--shrink", exec_.shrinks,
                     "If it is too large for the simulator, run it with smaller sizes");
    command.add_flag("--timeline", exec_.timeline, "List its allocations, copies and launches");
    addCapture(command, exec_);
  }

  void addTrace() {
    CLI::App& command = add("trace", "Rank the launches of any command on a GPU, or capture one",
                            [this] { return traceCommand(trace_, common_); });
    command.footer("What follows -- is the command, as in: kpad trace -- python3 train.py");
    CLI::Option* capture = addCapture(command, trace_);
    addText(command, "--source", trace_.source.path, "The file with the captured kernel's source")
        ->type_name("FILE")
        ->needs(capture);
    addCompilerOptions(command, trace_.source);
    for (const char* flag : {"--set", "--compiler"}) command.get_option(flag)->group("");
    addText(command, "--device", trace_.device, "The only GPU that it sees; all by default")
        ->type_name("N|UUID");
    addText(command, "--folder", trace_.settings.folder, "Its working folder; this one by default")
        ->type_name("DIR");
    trace_.settings.timeLimitSeconds = kLongestTimeLimit;
    command
        .add_option("--timeout", trace_.settings.timeLimitSeconds,
                    "Seconds that it may run; a day by default")
        ->check(whyNoTimeLimit);
  }

  /// Takes what follows "--" for a program's own arguments, and gives how many are left to parse.
  int takeProgramArguments(int argc, char** argv) {
    char** command = std::find_if(
        argv, argv + argc, [](std::string_view word) { return word == "exec" || word == "trace"; });
    char** dashes = std::find(command, argv + argc, std::string_view("--"));
    for (char** each = dashes + 1; each < argv + argc; ++each)
      exec_.settings.arguments << QFile::decodeName(*each);
    trace_.settings.arguments = exec_.settings.arguments;
    return static_cast<int>(dashes - argv);
  }

  void addGrade() {
    CLI::App& command = add("grade", "Mark submissions by an exercise's own checks",
                            [this] { return gradeCommand(grade_, common_); });
    addText(command, "EXERCISE", grade_.exercise.path, "The .cu file that was set")->required();
    addRepeated(command, "SUBMISSION", grade_.submissions,
                "A student's file or folder, or a folder of those")
        ->allow_extra_args()
        ->required();
    addCompilerOptions(command, grade_.exercise);
    command.get_option("--compiler")->group("");
    addOutput(command, "--csv", grade_.csvPath, "Write the marks as a table too");
    command
        .add_option("--seed", grade_.seed,
                    "For the random inputs; by default it follows from all the files")
        ->type_name("N");
    command
        .add_option("--timeout", grade_.seconds,
                    "Seconds of processor time for each submission; 20 or more by default")
        ->type_name("SECONDS")
        ->check(whyNoTimeLimit);
    command
        .add_option("--instructions", grade_.steps,
                    "How many one run may take; by default that follows from the exercise")
        ->type_name("N")
        ->check(CLI::Range(qint64{1}, qint64{1} << 50));
    command
        .add_option("--jobs", grade_.jobs, "How many to mark at once; one for each core by default")
        ->type_name("N")
        ->check(CLI::Range(1, 256));
  }

  void addHistory() {
    CLI::App& command = add("history", "List the runs that the window has stored, newest first",
                            [this] { return historyCommand(compile_.source.path, common_); });
    // A script may give the same flags to every command. Nothing is compiled, so --help hides them.
    addSourceOptions(command, compile_.source);
    for (const char* flag : {"--arch", "-I", "-D", "--set"}) command.get_option(flag)->group("");
    command.get_option("FILE")->required(false)->description("Only the runs of this file");
  }

  void addExport() {
    CLI::App& command =
        add("export", "Write the experiment as a program for nvcc, with a main()",
            [this] { return exportCommand(compile_.source, compile_.outputPath, common_); });
    addSourceOptions(command, compile_.source);
    addOutput(command, "-o,--output", compile_.outputPath, "Write it to this file")
        ->type_name("OUT.cu");
  }

  void addDevices() {
    CLI::App& command = add("devices", "List the devices and all their properties",
                            [this] { return devicesCommand(devices_, common_); });
    addText(command, "--device", devices_.device, "Only this one")->type_name("N|UUID|sim");
    command.add_flag("--measure", devices_.measure,
                     "Measure and remember each GPU's real ceilings");
  }

  void addArch() {
    CLI::App& command = add("arch", "Show the architectures, or compare some",
                            [this] { return archCommand(capabilities_, common_); });
    addRepeated(command, "CC", capabilities_, "Such as 8.6, 86 or sm_86")->allow_extra_args();
  }

  void addOccupancy() {
    CLI::App& command =
        add("occupancy", "Work out the resident blocks per SM, from figures or for a FILE", [this] {
          const CLI::App& given = *app_.get_subcommand("occupancy");
          for (const char* flag : {"--arch", "--threads", "--registers"}) {
            if (occupancy_.source.path.isEmpty() && given.count(flag) == 0)
              return refuse(QString(flag) + " is required, unless a FILE is given");
          }
          return occupancyCommand(occupancy_, common_);
        });
    addSourceOptions(command, occupancy_.source);
    CLI::Option* file = command.get_option("FILE")->required(false);
    addText(command, "--device", occupancy_.device, "Whose driver is asked")
        ->type_name("N|UUID|sim")
        ->needs(file);
    command.add_flag("--targets", occupancy_.everyTarget, "Compile the file for every target")
        ->needs(file);
    BlockNeeds& needs = occupancy_.needs;
    command.add_option("--threads", needs.threads, "In a block")
        ->check(CLI::Range(1, INT_MAX))
        ->excludes(file);
    command.add_option("--registers", needs.registersPerThread, "For a thread")
        ->check(CLI::Range(0, INT_MAX))
        ->excludes(file);
    command.add_option("--shared", needs.sharedBytes, "Bytes for a block, static and dynamic")
        ->check(CLI::Range(0, INT_MAX))
        ->excludes(file);
  }

  void addMonitor() {
    CLI::App& command = add("monitor", "Print live readings of every GPU, and who is using it",
                            [this] { return monitorCommand(monitor_, common_); });
    command
        .add_option("--interval", monitor_.intervalMilliseconds,
                    "Milliseconds between samples; 1000 by default")
        ->check(CLI::Range(1, 3'600'000));
    command.add_option("--count", monitor_.count, "Stop after this many samples")
        ->check(CLI::Range(1, INT_MAX));
    addOutput(command, "--csv", monitor_.csvPath, "Record to this file too");
    command.add_flag("--no-processes", monitor_.withoutProcesses, "Leave out the processes");
  }

  void addWorker() {
    CLI::App& command =
        add("worker", "Serve another Kernelpad process on standard input and output", [this] {
          if (role_ == "compile") serveCompiles();
          if (role_ == "device") serveDevice();
          if (role_ == "mark") serveMarks();
          if (role_ == "monitor") serveReadings();
          if (role_ == "machine") serveMachine();
          return 0;
        });
    addText(command, "ROLE", role_, "")
        ->required()
        ->check(CLI::IsMember({"compile", "device", "mark", "monitor", "machine"}));
  }

  CLI::App app_{"Compiles, runs, checks and times CUDA kernels, and runs whole CUDA programs.",
                "kpad"};
  std::function<Result<int>()> chosen_;
  CommonOptions common_;
  QStringList via_;
  double waitSeconds_ = 0;
  Machines machines_;
  CompileOptions compile_;
  RunOptions run_;
  SweepOptions sweep_;
  ExecOptions exec_;
  ExecOptions trace_;
  GradeOptions grade_;
  DevicesOptions devices_;
  QStringList capabilities_;
  OccupancyOptions occupancy_;
  MonitorOptions monitor_;
  QString role_;
};

}  // namespace
}  // namespace kernelpad::cli

int main(int argc, char** argv) try {
  kernelpad::cli::prepareStreams();
  // Qt would otherwise print a notice on every start in the C locale, which servers and CI have.
  qputenv("LC_ALL", "C.UTF-8");
  const QCoreApplication application(argc, argv);
  return kernelpad::cli::finishOutput(kernelpad::cli::CommandLine().run(argc, argv));
} catch (const std::bad_alloc&) {
  std::fputs("kpad: error: this machine has no more free memory\n", stderr);
  return static_cast<int>(kernelpad::Problem::Cause::Machine);
} catch (const std::exception& error) {
  std::fprintf(stderr, "kpad: error: %s\n", error.what());
  return static_cast<int>(kernelpad::Problem::Cause::Machine);
}
