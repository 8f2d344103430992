#include "experiment/engine.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <set>

#include "base/log.hpp"
#include "experiment/debugging.hpp"
#include "experiment/fingerprint.hpp"
#include "platform/signals.hpp"
#include "supervisor/case_process.hpp"

namespace harness::experiment {
namespace {

using results::UpdateKind;
using Next = Arm::Next;

Forecast::Work work_of(const Arm& run) {
  return {run.processes_done(), run.processes_left(), run.elapsed()};
}

}  // namespace

Rounds::Rounds(const suite::Suite& suite, const supervisor::Workers& workers, Journal& journal,
               RoundSettings settings)
    : suite_(suite),
      workers_(workers),
      journal_(journal),
      settings_(std::move(settings)),
      results_(suite.cases.size()) {
  std::vector<std::string> traced_by;
  for (const suite::Reporter& reporter : suite.reporters) {
    if (!reporter.invocation.component->traces) continue;
    tracers_.push_back(reporter.invocation.call);
    traced_by.push_back(reporter.invocation.use);
  }
  runs_.reserve(suite.cases.size());
  for (const suite::Case& spec : suite.cases) {
    forecast_.add(work_of(runs_.emplace_back(spec, traced_by, settings_.debug)));
    fingerprints_.push_back(fingerprint(spec));
  }
}

std::size_t Rounds::resume() {
  std::map<std::string, std::size_t> index_of;
  for (std::size_t index = 0; index < runs_.size(); ++index)
    index_of[runs_[index].spec().id] = index;
  std::size_t taken = 0;
  std::set<std::string> changed;
  journal_.replay([&](JournalEntry entry) {
    const auto known = index_of.find(entry.id);
    if (known == index_of.end()) return;
    Arm& run = runs_[known->second];
    if (entry.fingerprint != fingerprints_[known->second]) {
      changed.insert(entry.id);
    } else if (run.next() == (entry.is_check ? Next::check : Next::measure)) {
      changed.erase(entry.id);
      add(run, std::move(entry.outcome));
      ++taken;
    }
  });
  base::log(base::Level::info,
            fmt::format("resuming: the journal has {} of this run's processes", taken));
  for (const std::string& id : changed) {
    base::log(
        base::Level::info,
        fmt::format(
            "{} runs again: its settings, plugin or input, or the machine or commit, changed", id));
  }
  return taken;
}

void Rounds::run() {
  std::vector<std::size_t> unfinished(runs_.size());
  std::iota(unfinished.begin(), unfinished.end(), 0);
  for (std::uint64_t round = 0; !unfinished.empty(); ++round) {
    for (const std::size_t index : unfinished) {
      const Arm& run = runs_[index];
      // After --resume, some cases are a round ahead.
      if (run.next() == Next::measure && run.processes_done() <= round) run_process(index);
      if (run.next() == Next::check) run_process(index);
      if (run.next() == Next::nothing) finish(index);
    }
    std::erase_if(unfinished,
                  [&](std::size_t index) { return runs_[index].next() == Next::nothing; });
  }
}

std::vector<results::Case> Rounds::take_results() {
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    if (results_[index].id.empty()) results_[index] = runs_[index].finish();
  }
  return std::move(results_);
}

void Rounds::run_process(std::size_t index) {
  Arm& run = runs_[index];
  const suite::Case& spec = run.spec();
  const bool is_check = run.next() == Next::check;
  settings_.on_update(update(UpdateKind::progress, run));

  const supervisor::CaseLaunch launch{workers_, spec,           suite_.folder,  settings_.wrap,
                                      tracers_, run.progress(), settings_.debug};
  if (settings_.debug) log_settings(spec);
  JournalEntry entry{spec.id, fingerprints_[index], is_check,
                     is_check ? launch.check() : launch.measure()};
  if (is_failure(entry.outcome.status) && platform::await_interrupt(settings_.grace))
    throw supervisor::Interrupted();
  journal_.append(entry);

  if (workers_.verbose && !entry.outcome.process.samples.empty()) {
    results::Update detail = update(UpdateKind::process, run);
    detail.process = entry.outcome.process;
    settings_.on_update(detail);
  }
  add(run, std::move(entry.outcome));
}

void Rounds::add(Arm& run, results::Outcome outcome) {
  forecast_.remove(work_of(run));
  run.add(std::move(outcome));
  forecast_.add(work_of(run));
}

void Rounds::finish(std::size_t index) {
  results_[index] = runs_[index].finish();
  ++finished_;
  results::Update news = update(UpdateKind::finished, runs_[index]);
  news.result = results_[index];
  settings_.on_update(news);
}

std::string Rounds::fingerprint(const suite::Case& spec) const {
  std::vector<std::string> parts{settings_.conditions,
                                 settings_.wrap,
                                 suite_.folder,
                                 identify(spec.benchmark),
                                 value::encode_json(spec.rules),
                                 value::encode_json(spec.env),
                                 value::encode_json(tracers_)};
  if (settings_.debug) parts.emplace_back("debug");
  if (const std::string python = identify_python(spec); !python.empty()) parts.push_back(python);
  for (const suite::Invocation& check : spec.checks) parts.push_back(identify(check));
  return base::sha256(value::encode_json(parts)).substr(0, 16);
}

results::Update Rounds::update(UpdateKind kind, const Arm& run) const {
  return {.kind = kind,
          .id = run.spec().id,
          .round = run.processes_done() + (run.next() == Next::measure ? 1 : 0),
          .cases_finished = finished_,
          .case_count = runs_.size(),
          .elapsed = std::chrono::steady_clock::now() - started_,
          .remaining = forecast_.remaining()};
}

}  // namespace harness::experiment
