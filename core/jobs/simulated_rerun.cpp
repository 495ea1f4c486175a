#include "core/jobs/simulated_rerun.h"

#include "core/hardware/sim_info.h"
#include "core/jobs/permission.h"

namespace kernelpad {

void rerunInSimulator(CompileClient& compiler, DeviceClient& simulator, CompileRequest source,
                      const RunSettings& settings, const std::function<bool()>& wanted,
                      const std::function<void(const Result<RunResult>&)>& done) {
  source.device = simulatorInfo();
  source.target.clear();
  source.buildsCalls = false;
  compiler.compile(source, [=, &simulator](const Compilation& compilation) {
    if (!wanted()) return;
    if (!compilation.program) {
      done(codeProblem("It does not compile for the simulator. " +
                       whyNoProgram(compilation).message));
      return;
    }
    simulator.run(
        simulatorInfo(),
        {.program = withoutPython(*compilation.program), .settings = settings, .secondPass = false},
        [=](const RunResult& run) {
          if (run.busy() || !wanted()) return;
          done(run.problem ? tl::unexpected(*run.problem) : Result<RunResult>(run));
        });
  });
}

}  // namespace kernelpad
