#include "supervisor/environment.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <stdexcept>

#include "base/log.hpp"
#include "base/text.hpp"
#include "platform/hardware.hpp"
#include "platform/usage.hpp"
#include "suite/yaml.hpp"

namespace harness::supervisor {
namespace {

using results::Severity;

std::optional<results::Git> describe_checkout(const std::filesystem::path& folder,
                                              const Workers& workers) {
  const auto git = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "-C", folder});
    return platform::capture(arguments, Seconds(10), workers.guardian);
  };
  const auto commit = git({"rev-parse", "HEAD"});
  if (!commit) return std::nullopt;
  // If git can't tell, the checkout isn't known to be clean.
  const auto changes = git({"status", "--porcelain", "--untracked-files=no"});
  return results::Git{std::string(base::trim(*commit)), !changes || !changes->empty()};
}

std::vector<results::Plugin> plugins_of(const suite::Suite& suite) {
  std::map<std::string, const results::Plugin*> used;
  const auto note = [&](const suite::Invocation& invocation) {
    const results::Plugin& plugin = invocation.plugin->description.plugin;
    if (!plugin.sha256.empty()) used[plugin.name] = &plugin;
  };
  for (const suite::Case& spec : suite.cases) {
    note(spec.benchmark);
    for (const suite::Invocation& check : spec.checks) note(check);
  }
  for (const suite::Invocation& analyzer : suite.analyzers) note(analyzer);
  for (const suite::Reporter& reporter : suite.reporters) note(reporter.invocation);
  std::vector<results::Plugin> plugins;
  plugins.reserve(used.size());
  for (const auto& [name, plugin] : used) plugins.push_back(*plugin);
  return plugins;
}

// Of other makers' GPUs than NVIDIA's, it isn't known which one a case used.
bool is_among(const std::string& uuid, const std::set<std::string>& used) {
  if (!uuid.empty()) return used.contains(uuid);
  return std::ranges::any_of(used, [](const std::string& id) { return !id.starts_with("GPU-"); });
}

void add_gpu_findings(const platform::GpuActivity& activity,
                      const std::optional<std::set<std::string>>& used,
                      std::vector<results::Finding>& findings) {
  std::set<std::string> on_ours, elsewhere;
  for (const auto& [uuid, phrases] : activity)
    (!used || is_among(uuid, *used) ? on_ours : elsewhere).insert(phrases.begin(), phrases.end());
  if (!on_ours.empty()) {
    findings.push_back({"busy-gpu", Severity::warning,
                        fmt::format("other processes are using {}: {}; stop them, or choose a free "
                                    "GPU, before trusting its timings",
                                    used ? "the same GPU" : "a GPU", fmt::join(on_ours, ", "))});
  } else if (!elsewhere.empty() && used && used->empty()) {
    findings.push_back({"busy-gpu", Severity::info,
                        fmt::format("other processes are using a GPU: {}; that matters only if a "
                                    "command uses it too, which can't be seen",
                                    fmt::join(elsewhere, ", "))});
  }
}

}  // namespace

results::Machine describe_machine(const Workers& workers) {
  protocol::Reply reply = run_task(workers, {.job = protocol::Job::survey}, {.label = "survey"});
  if (reply.outcome.status != results::Status::ok) {
    throw std::runtime_error("workers can't run, so the installation is broken: " +
                             explain(reply.outcome));
  }
  results::Machine machine = std::move(reply.machine);
  machine.usable_cpus = platform::usable_cpus();
  platform::describe_hardware(machine, workers.guardian);
  machine.libraries.insert({{"harness", HARNESS_VERSION},
                            {"spdlog", base::log_library_version()},
                            {"yaml-cpp", suite::yaml_library_version()}});
  // Named one by one, since the rest of the environment may hold secrets.
  for (const char* name :
       {"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "OMP_WAIT_POLICY", "MKL_NUM_THREADS",
        "OPENBLAS_NUM_THREADS", "KMP_AFFINITY", "KMP_BLOCKTIME", "CUDA_VISIBLE_DEVICES",
        "CUDA_LAUNCH_BLOCKING", "HIP_VISIBLE_DEVICES"}) {
    if (const char* const text = std::getenv(name)) machine.env[name] = text;
  }
  return machine;
}

results::Results describe_run(const suite::Suite& suite, results::Machine machine,
                              const Workers& workers) {
  std::optional<std::string> file;
  if (suite.project == suite.folder && !suite.file.empty())  // and so it isn't a bundled one
    file = absolute(suite.file).lexically_proximate(std::filesystem::current_path());
  return {.suite = suite.name,
          .suite_file = file,
          .title = suite.title,
          .date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
          .machine = std::move(machine),
          .git = describe_checkout(suite.project, workers),
          .plugins = plugins_of(suite)};
}

LoadMonitor::LoadMonitor(int cpus) : cpus_(cpus) {
  // Load is an average of the last moments, so at the end it would be the run's own.
  platform::add_gpu_load(gpu_activity_);
  platform::add_gpu_processes(gpu_activity_);
  others_at_start_ = platform::others_cpu_time();
  throttling_at_start_ = base::cpu_throttling();
  started_ = std::chrono::steady_clock::now();
}

std::vector<results::Finding> LoadMonitor::findings(
    const std::optional<std::set<std::string>>& gpus_used) {
  std::vector<results::Finding> findings;
  const Seconds elapsed = std::chrono::steady_clock::now() - started_;
  if (const auto others = platform::others_cpu_time(); others && others_at_start_) {
    const int spare = std::max(0, static_cast<int>(platform::allowed_cpus().size()) - cpus_);
    if (auto busy = busy_warning(*others - *others_at_start_, elapsed, cpus_, spare))
      findings.push_back(std::move(*busy));
  }
  Seconds throttled{0};
  for (const auto& [group, time] : base::cpu_throttling())
    throttled = std::max(throttled, time - throttling_at_start_[group]);
  if (auto warning = throttling_warning(throttled, elapsed, base::cpu_quota()))
    findings.push_back(std::move(*warning));
  platform::add_gpu_processes(gpu_activity_);
  add_gpu_findings(gpu_activity_, gpus_used, findings);
#ifndef __OPTIMIZE__
  findings.push_back(
      {"debug-build", Severity::warning,
       "the harness itself is a debug build; configure it with CMAKE_BUILD_TYPE=Release"});
#endif
  return findings;
}

std::optional<results::Finding> busy_warning(Seconds others, Seconds elapsed, int cpus, int spare) {
  // The kernel counts in ticks of 10 ms, which say nothing of a shorter run.
  if (elapsed < Seconds(0.1)) return std::nullopt;
  const double used = (others / elapsed) - spare;
  if (used < std::max(0.5, 0.1 * cpus)) return std::nullopt;
  return results::Finding{
      "busy-machine", Severity::warning,
      fmt::format(
          "the machine is busy: other processes or virtual machines used {:.1f} of "
          "the {} CPUs that the run may use; stop them, or expect slower and noisier timings",
          used, cpus)};
}

std::optional<results::Finding> throttling_warning(Seconds throttled, Seconds elapsed,
                                                   std::optional<double> quota) {
  if (!quota || throttled < 0.01 * elapsed) return std::nullopt;
  return results::Finding{
      "cpu-throttled", Severity::warning,
      fmt::format(
          "the run was throttled: its container's quota of {:.3g} CPUs held its threads back "
          "for {} in {}, which is in the times; raise the quota, or lower 'threads'",
          *quota, results::format(throttled), results::format(elapsed))};
}

}  // namespace harness::supervisor
