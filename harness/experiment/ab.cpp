#include "experiment/ab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <stdexcept>

#include "experiment/paired_case.hpp"
#include "gate/differences.hpp"
#include "gate/matching.hpp"
#include "report/conclusion.hpp"
#include "revisions/checkouts.hpp"
#include "revisions/dry_run.hpp"
#include "supervisor/environment.hpp"

namespace harness::experiment {
namespace {

using results::Compared;
using results::Severity;
using results::UpdateKind;
using Specs = gate::Both<suite::Case*>;  // null on a side that lacks the case

void mirror_expansions(std::vector<suite::Case>& cases, const std::vector<suite::Case>& others) {
  std::set<std::string> ids;
  for (const suite::Case& spec : cases) ids.insert(spec.id);
  std::vector<suite::Case> all;
  for (suite::Case& spec : cases) {
    const std::size_t before = all.size();
    if (spec.skip_reason && std::ranges::count(others, spec.id, &suite::Case::id) == 0) {
      for (const suite::Case& other : others) {
        if (other.id.starts_with(spec.id + '/') && ids.insert(other.id).second)
          all.emplace_back(spec).id = other.id;
      }
    }
    if (all.size() == before) all.push_back(std::move(spec));
  }
  cases = std::move(all);
}

std::map<std::string, Specs> specs_by_id(gate::Both<AbSide>& sides) {
  std::map<std::string, Specs> specs;
  for (const std::size_t side : {0U, 1U}) {
    for (suite::Case& spec : sides.at(side).suite.cases) specs[spec.id].at(side) = &spec;
  }
  return specs;
}

// Both get the base's CPUs. OpenMP's threads are bound, since unbound ones flip between speeds.
void even_out(const Specs& specs) {
  for (suite::Case* spec : specs) {
    if (spec == nullptr) continue;
    if (specs[0] != nullptr) spec->rules.cpus = specs[0]->rules.cpus;
    if (std::getenv("OMP_PROC_BIND") == nullptr) spec->env.try_emplace("OMP_PROC_BIND", "true");
  }
}

bool are_alike(const suite::Case& one, const suite::Case& other) {
  return one.benchmark.shown == other.benchmark.shown && one.shown_env == other.shown_env &&
         one.python->program == other.python->program;
}

results::Loaded listed(const platform::Files& files, const supervisor::Secrets& secrets) {
  results::Loaded loaded;
  for (const std::filesystem::path& file : files) {
    const bool is_python = file.extension() == ".py" || file.extension() == ".pyc";
    (is_python ? loaded.python_modules : loaded.libraries).push_back(secrets.hidden(file));
  }
  return loaded;
}

results::Results untried_run(const suite::Suite& suite, const results::Machine& machine,
                             const supervisor::Workers& workers) {
  results::Results run = supervisor::describe_run(suite, machine, workers);
  for (const suite::Case& spec : suite.cases) run.cases.push_back(Arm(spec, {}).so_far());
  return run;
}

const std::string& id_of(const gate::Match& match) {
  return (match.is != nullptr ? match.is : match.was)->id;
}

class Ab {
 public:
  Ab(gate::Both<AbSide> sides, const supervisor::Workers& workers, const AbSettings& settings)
      : sides_(std::move(sides)),
        specs_(specs_by_id(sides_)),
        workers_(workers),
        settings_(settings),
        checkouts_({sides_[0].file, sides_[1].file}, settings.installation),
        reporting_(settings.outputs, std::filesystem::current_path(), workers) {
    const results::Machine machine = supervisor::describe_machine(workers);
    for (const std::size_t side : {0U, 1U}) {
      runs_.at(side) = untried_run(sides_.at(side).suite, machine, workers);
    }
    matches_ = gate::match_cases(runs_[0], runs_[1]);
    comparison_ = {.title = runs_[1].title, .machine = machine, .shard = settings.shard};
    if (settings.shard) narrow_to(*settings.shard);
  }

  gate::ExitStatus run() {
    dry_run_all();
    const double tests = count_tests();
    warn_of_unused_pythons();
    std::ranges::move(gate::differences(runs_[0], runs_[1]),
                      std::back_inserter(comparison_.findings));

    reporting_.go_live();
    supervisor::LoadMonitor watch(workers_, runs_[0].machine.cpus);
    started_ = std::chrono::steady_clock::now();
    try {
      for (const gate::Match& match : matches_) compare(id_of(match), tests);
    } catch (const supervisor::Interrupted&) {
      mark_unfinished();
    }
    std::ranges::move(watch.findings(), std::back_inserter(comparison_.findings));
    return report::conclude(reporting_, comparison_).status;
  }

 private:
  void narrow_to(const results::Shard& shard) {
    const std::set<std::string> own = shard.own_ids();
    std::erase_if(matches_, [&](const gate::Match& match) {
      if (own.contains(id_of(match))) return false;
      if (match.was != nullptr && match.is != nullptr) ++pairs_elsewhere_;
      return true;
    });
  }

  // A built-in model runs on the installed LibTorch on both sides, so its `same` says nothing of
  // the two Pythons. A case that found other libraries on each side has used them.
  void warn_of_unused_pythons() {
    std::vector<std::string> ids;
    for (const auto& [was, is] : matches_) {
      if (was == nullptr || is == nullptr || was->libraries != is->libraries) continue;
      const auto [base, changed] = specs_.at(is->id);
      if (!changed->in_python && base->python->program != changed->python->program)
        ids.push_back(is->id);
    }
    if (ids.empty()) return;
    comparison_.findings.push_back(
        {"python", Severity::warning,
         fmt::format("the sides have different Pythons, but '{}'{} didn't run in them, and found "
                     "the same libraries on both sides",
                     ids.front(),
                     ids.size() > 1 ? fmt::format(" and {} more", ids.size() - 1) : "")});
  }

  // Another shard may have a metric that this one lacks, so that is left for the merge to judge.
  double count_tests() {
    gate::Policy policy = settings_.policy;
    if (auto& shard = comparison_.shard) {
      std::erase_if(policy.metrics, [&](const gate::Metric& metric) {
        if (metric.name == "time" || gate::is_measured(matches_, metric)) return false;
        shard->unmeasured.push_back(metric.name);
        return true;
      });
    }
    return gate::count_tests(matches_, policy) +
           gate::max_tests(pairs_elsewhere_, settings_.policy);
  }

  // All of them first, so that a mistake in the last case costs no measuring.
  void dry_run_all() {
    gate::Both<platform::Files> all;
    std::vector<std::string> shared;
    for (const gate::Match& match : matches_) {
      const Specs& specs = specs_.at(id_of(match));
      even_out(specs);
      gate::Both<platform::Files> loaded;
      for (const std::size_t side : {0U, 1U}) {
        if (specs.at(side) != nullptr) loaded.at(side) = dry_run_side(side, *specs.at(side));
        all.at(side).insert(loaded.at(side).begin(), loaded.at(side).end());
      }
      if (specs[0] == nullptr || specs[1] == nullptr || settings_.allow_shared_files) continue;
      const bool is_alike = are_alike(*specs[0], *specs[1]);
      if (is_alike && checkouts_.run_nothing_of_their_own(loaded)) shared.push_back(id_of(match));
      if (const auto mix_up = checkouts_.find_mix_up(loaded, is_alike)) {
        throw std::invalid_argument(workers_.secrets.hidden(fmt::format(
            "the two checkouts resolve to the same files: in '{}', {}. An installed copy of the "
            "project (pip install -e), PYTHONPATH or a plugin path can do that. Have each suite "
            "find its own code, as with `env: {{PYTHONPATH: .}}` or `plugin_path: [build]`, or add "
            "--allow-shared-files",
            id_of(match), *mix_up)));
      }
    }
    // Not refused, since what differs may be a model file or a shell script.
    if (!shared.empty()) {
      comparison_.findings.push_back(
          {"loaded-files", Severity::warning,
           fmt::format(
               "in '{}'{}, neither side loaded a program, library or Python module from its "
               "own checkout, so only their other files were compared",
               shared.front(),
               shared.size() > 1 ? fmt::format(" and {} more", shared.size() - 1) : "")});
    }
    for (const std::size_t side : {0U, 1U}) {
      results::Results& run = runs_.at(side);
      for (results::Case& result : run.cases) {
        if (!entrants_.at(side).contains(result.id)) continue;  // it is another shard's
        absorb(result, entrants_.at(side).at(result.id).first);
        summarize(result);
      }
      gather_libraries(run);
      (side == 0 ? comparison_.before : comparison_.after) = results::Side{
          sides_.at(side).source, run.date, run.git, listed(all.at(side), workers_.secrets)};
    }
  }

  platform::Files dry_run_side(std::size_t side, const suite::Case& spec) {
    const supervisor::CaseLaunch launch{workers_, spec, sides_.at(side).suite.folder,
                                        settings_.wrap};
    revisions::DryRun tried = revisions::dry_run(launch, settings_.installation.load_recorder());
    if (!tried.unrecorded.empty()) {
      comparison_.findings.push_back(
          {"loaded-files", Severity::warning,
           fmt::format("what '{}' loads on the {} side wasn't recorded: {}", spec.id,
                       gate::side_name(side), tried.unrecorded)});
    }
    entrants_.at(side).emplace(spec.id, Entrant{launch, std::move(tried.outcome)});
    return std::move(tried.loaded);
  }

  void compare(const std::string& id, double tests) {
    const auto entrant = [&](std::size_t side) {
      return entrants_.at(side).contains(id) ? &entrants_.at(side).at(id) : nullptr;
    };
    const auto on_progress = [&](std::uint64_t pair, double done) {
      results::Update news = update(UpdateKind::progress, id, done);
      news.round = pair;
      reporting_.send(news);
    };
    const std::vector<Compared> rows = compare_live(
        entrant(0), entrant(1), {settings_.policy, tests, settings_.one_at_a_time, on_progress});
    std::ranges::copy(rows, std::back_inserter(comparison_.cases));
    ++finished_;
    results::Update news = update(UpdateKind::finished, id, 0);
    news.compared = rows.front();
    reporting_.send(news);
  }

  // `done` is the share of the current case.
  [[nodiscard]] results::Update update(UpdateKind kind, const std::string& id, double done) const {
    results::Update news{.kind = kind,
                         .id = id,
                         .cases_finished = finished_,
                         .case_count = matches_.size(),
                         .elapsed = std::chrono::steady_clock::now() - started_};
    if (const double cases = static_cast<double>(finished_) + done; cases > 0)
      news.remaining = news.elapsed * ((static_cast<double>(matches_.size()) / cases) - 1);
    return news;
  }

  void mark_unfinished() {
    comparison_.complete = false;
    for (const gate::Match& match : std::span(matches_).subspan(finished_))
      comparison_.cases.push_back(unfinished_row(id_of(match)));
  }

  gate::Both<AbSide> sides_;
  std::map<std::string, Specs> specs_;
  const supervisor::Workers& workers_;
  const AbSettings& settings_;
  revisions::Checkouts checkouts_;
  report::Reporting reporting_;
  gate::Both<results::Results> runs_;  // of the dry runs
  std::vector<gate::Match> matches_;
  std::size_t pairs_elsewhere_ = 0;  // the cases on both sides that other shards measure
  gate::Both<std::map<std::string, Entrant>> entrants_;
  results::Comparison comparison_;
  std::size_t finished_ = 0;
  std::chrono::steady_clock::time_point started_;
};

}  // namespace

void align_cases(gate::Both<AbSide>& sides) {
  mirror_expansions(sides[0].suite.cases, sides[1].suite.cases);
  mirror_expansions(sides[1].suite.cases, sides[0].suite.cases);
}

Compared unfinished_row(const std::string& id) {
  return {.id = id,
          .fails = true,
          .reason = "the comparison was interrupted before this case finished"};
}

results::Comparison blank_comparison(const gate::Both<AbSide>& sides,
                                     const supervisor::Workers& workers) {
  const results::Results base = untried_run(sides[0].suite, {}, workers);
  const results::Results changed = untried_run(sides[1].suite, {}, workers);
  results::Comparison comparison{.title = changed.title,
                                 .before = {sides[0].source, base.date, base.git},
                                 .after = {sides[1].source, changed.date, changed.git}};
  for (const gate::Match& match : gate::match_cases(base, changed))
    comparison.cases.push_back(unfinished_row(id_of(match)));
  return comparison;
}

gate::ExitStatus run_ab(gate::Both<AbSide> sides, const supervisor::Workers& workers,
                        const AbSettings& settings) {
  return Ab(std::move(sides), workers, settings).run();
}

}  // namespace harness::experiment
