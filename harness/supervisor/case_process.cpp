#include "supervisor/case_process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "supervisor/unused_gpu.hpp"

namespace harness::supervisor {
namespace {

using protocol::Action;

std::map<std::string, std::string> with_thread_counts(const suite::Case& spec,
                                                      std::map<std::string, std::string> env) {
  if (const int threads = spec.rules.thread_count(); threads > 0) {
    for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                             "NUMEXPR_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"}) {
      env.try_emplace(name, std::to_string(threads));
    }
  }
  return env;
}

bool has_changed(const suite::Plugin& plugin) {
  return base::file_stamp(plugin.library) != plugin.stamp &&
         base::sha256(base::read_file_or_empty(plugin.library)) != plugin.description.plugin.sha256;
}

WorkerProcess start_job(const CaseLaunch& launch, protocol::Job job) {
  const bool is_check = job == protocol::Job::check;
  const auto& [wrap, tracers, debug, gpu] = launch.settings;
  const std::vector<suite::Invocation> none;
  WorkerOptions options = options_for(launch.spec, launch.folder);
  options.env = with_thread_counts(launch.spec, std::move(options.env));
  // The environment lies above the stack, so its size moves that, in a command's processes too.
  if (const auto& seed = launch.plan.layout)
    options.env["HARNESS_PADDING"] = std::string(*seed % 4096, '.');
  if (gpu) {
    std::string& visible = options.env.try_emplace("CUDA_VISIBLE_DEVICES", *gpu).first->second;
    if (!visible.empty()) visible = *gpu;  // an empty one keeps the case off every GPU
  }
  options.wrap = wrap;
  options.profiler = launch.profiler;
  options.on_terminal = debug;
  return {launch.workers,
          {.job = job,
           .folder = launch.folder,
           .call = launch.spec.benchmark.call,
           .checkers = suite::calls_of(is_check || debug ? launch.spec.checks : none),
           .tracers = suite::calls_of(is_check ? none : tracers),
           .serial = debug,
           .rules = launch.spec.rules,
           .tail_budget = results::tail_budget(launch.spec.budgets),
           .case_id = launch.spec.id,
           .python = launch.spec.python->program,
           .progress = launch.progress,
           .plan = launch.plan,
           .supervisor = ::getpid()},
          std::move(options)};
}

}  // namespace

void anchor_python_path(std::map<std::string, std::string>& env,
                        const std::filesystem::path& folder) {
  if (const char* const inherited = std::getenv("PYTHONPATH"))
    env.try_emplace("PYTHONPATH", inherited);
  const auto variable = env.find("PYTHONPATH");
  if (variable == env.end() || variable->second.empty()) return;
  std::vector<std::string> entries = base::split(variable->second, ':');
  for (std::string& entry : entries) entry = folder / entry;
  variable->second = fmt::to_string(fmt::join(entries, ":"));
}

WorkerOptions options_for(const suite::Case& spec, const std::filesystem::path& folder) {
  WorkerOptions options{.label = spec.id, .env = spec.env, .in_python = spec.in_python};
  if (spec.in_python) anchor_python_path(options.env, folder);
  // A benchmark that starts a command then looks for it in that Python's environment first.
  if (spec.in_python && spec.has_own_python) options.env["HARNESS_PYTHON_IS_CHOSEN"] = "1";
  return options;
}

WorkerProcess CaseLaunch::start() const { return start_job(*this, protocol::Job::measure); }

results::Outcome CaseLaunch::finish(WorkerProcess& worker) const {
  worker.send({Action::collect_ranges});
  worker.send({Action::finish});
  results::Outcome outcome = worker.finish().outcome;
  settle_unused_gpu(outcome, workers.guardian);
  if (spec.is_relinked || !has_changed(*spec.benchmark.plugin)) return outcome;
  return {.status = results::Status::failed,
          .message = "its plugin was rebuilt during the run; let the build finish first"};
}

results::Outcome CaseLaunch::measure() const {
  WorkerProcess worker = start();
  // Sent ahead, so that the worker never sleeps between its warm-up and its first sample.
  worker.send({Action::warm_up});
  worker.send({Action::sample});
  return finish(worker);
}

results::Outcome CaseLaunch::check() const {
  WorkerProcess worker = start_job(*this, protocol::Job::check);
  return finish(worker);
}

}  // namespace harness::supervisor
