#include "experiment/experiment.hpp"

#include <fmt/format.h>

#include "experiment/debugging.hpp"
#include "experiment/worker_launcher.hpp"
#include "supervisor/environment.hpp"

namespace harness::experiment {

std::string conditions_of(const results::Machine& machine, const std::optional<results::Git>& git) {
  std::vector<results::Gpu> kinds = machine.gpus;  // a job may go on with others of the same kind
  for (results::Gpu& gpu : kinds) gpu.uuid.reset();
  value::List parts{machine.cpu, machine.cpus, value::encode(kinds), value::encode(machine.env),
                    git ? git->commit : ""};
  if (machine.usable() != machine.cpus) parts.emplace_back(machine.usable());
  return value::to_json(parts);
}

Measured measure_groups(std::vector<Group*> groups, const Session& session,
                        const supervisor::Workers& workers, int cpus) {
  WorkerLauncher launcher(workers, session.launch, Seconds(session.is_job ? 0.5 : 0));
  const EngineSettings& settings = session.engine;
  Engine engine(std::move(groups), launcher, settings);
  Measured measured;
  if (!session.resume) {
    if (settings.journal != nullptr) settings.journal->start_afresh();
  } else if (const std::size_t taken = engine.resume(); taken > 0) {
    measured.findings.push_back(
        {"resumed", results::Severity::info,
         fmt::format("{} processes are from an earlier start; the date, the duration and any "
                     "warning of a busy machine cover only the rest",
                     taken)});
  }
  if (session.launch.debug) measured.findings.push_back(debug_warning());

  supervisor::LoadMonitor monitor(cpus);
  try {
    engine.run();
  } catch (const supervisor::Interrupted&) {
    measured.complete = false;
  }
  measured.seed = engine.seed();
  std::ranges::move(monitor.findings(engine.gpus_used()), std::back_inserter(measured.findings));
  return measured;
}

}  // namespace harness::experiment
