#include "experiment/run.hpp"

#include <algorithm>
#include <deque>

#include "experiment/case_group.hpp"
#include "experiment/fingerprint.hpp"
#include "suite/baselines.hpp"
#include "supervisor/environment.hpp"
#include "supervisor/selection.hpp"

namespace harness::experiment {

Outline Run::outline() const {
  Outline outline{.name = suite_.name,
                  .suites = {{"", &suite_}},
                  .ids = supervisor::ids_of(suite_),
                  .together = suite::linked_cases(suite_.cases)};
  // An analyzer is taken to compare the cases of its own plugin.
  for (const suite::Invocation& analyzer : suite_.analyzers) {
    outline.analyzers.push_back({analyzer.use, analyzer.shown});
    base::Group& compared = outline.together.emplace_back();
    for (std::size_t position = 0; position < suite_.cases.size(); ++position) {
      if (suite_.cases[position].benchmark.plugin->description.plugin.name ==
          analyzer.plugin->description.plugin.name) {
        compared.push_back(position);
      }
    }
  }
  outline.options = {{"analyzers", value::encode(outline.analyzers)}, {"--strict", strict_}};
  return outline;
}

// The analyzers run when the shards are merged.
void Run::narrow_to(const results::Shard& shard) {
  const std::set<std::string> own = shard.own_ids();
  std::erase_if(suite_.cases, [&](const suite::Case& spec) { return !own.contains(spec.id); });
  suite_.analyzers.clear();
}

results::Results Run::blank() const {
  results::Results results = supervisor::describe_run(suite_, {}, workers_);
  for (const suite::Case& spec : suite_.cases) {
    results::Case& result = results.cases.emplace_back(blank_case(spec));
    result.status = results::Status::skipped;
    result.message = unfinished_case;
  }
  return results;
}

results::Results Run::measure(const Session& session) const {
  const auto started = std::chrono::steady_clock::now();
  results::Results results =
      supervisor::describe_run(suite_, supervisor::describe_machine(workers_), workers_);
  const std::string conditions = conditions_of(results.machine, results.git);
  std::vector<std::string> tracers;
  tracers.reserve(session.launch.tracers.size());
  for (const suite::Invocation& tracer : session.launch.tracers) tracers.push_back(tracer.use);

  const std::vector<base::Group> linked = suite::linked_cases(suite_.cases);
  std::deque<CaseGroup> groups;
  std::vector<Group*> all;
  for (const base::Group& positions : linked) {
    std::vector<Arm> arms;
    value::List fingerprints;
    for (const std::size_t position : positions) {
      const suite::Case& spec = suite_.cases[position];
      arms.emplace_back(spec, suite_.folder, tracers, session.launch.debug);
      fingerprints.emplace_back(fingerprint(spec, suite_.folder, session.launch, conditions));
    }
    all.push_back(&groups.emplace_back(std::move(arms), session.one_at_a_time));
    all.back()->fingerprint =
        positions.size() == 1 ? to_text(fingerprints.front()) : digest(fingerprints);
  }

  Measured measured = measure_groups(all, session, workers_, results.machine.usable());
  results.complete = measured.complete;
  results.seed = measured.seed;
  results.findings = std::move(measured.findings);
  results.cases.resize(suite_.cases.size());
  for (const base::Group& positions : linked) {
    std::vector<results::Case> cases = groups.front().take_results();
    groups.pop_front();
    for (std::size_t arm = 0; arm < cases.size(); ++arm)
      results.cases[positions[arm]] = std::move(cases[arm]);
  }
  if (follow_up_ && results.complete) follow_up_(results, session);
  gather_libraries(results);
  results.duration = std::chrono::steady_clock::now() - started;
  return results;
}

}  // namespace harness::experiment
