#include "experiment/ab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <set>
#include <stdexcept>

#include "base/files.hpp"
#include "experiment/explanation.hpp"
#include "experiment/fingerprint.hpp"
#include "gate/differences.hpp"
#include "platform/file_pages.hpp"
#include "platform/usage.hpp"
#include "revisions/checkouts.hpp"
#include "revisions/dry_run.hpp"
#include "suite/baselines.hpp"
#include "supervisor/environment.hpp"

namespace harness::experiment {
namespace {

using results::Severity;
using Specs = gate::Both<suite::Case*>;  // null on a side that lacks the case

// A case that couldn't be expanded comes to stand for each of those that it makes on the other
// side.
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

// Both get the base's CPUs. OpenMP's threads are bound, since unbound ones flip between speeds.
void even_out(const Specs& specs) {
  for (suite::Case* spec : specs) {
    if (spec == nullptr) continue;
    if (specs[0] != nullptr) spec->rules.cpus = specs[0]->rules.cpus;
    if (std::getenv("OMP_PROC_BIND") == nullptr) spec->env.try_emplace("OMP_PROC_BIND", "true");
  }
}

void skip_rate_search(suite::Case& spec) {
  if (spec.skip_reason || !spec.rules.rate || !spec.rules.rate->is_max()) return;
  spec.skip_reason = {.status = results::Status::skipped,
                      .message =
                          "`rate: max` can't take turns; gate it with a budget in `run`, or "
                          "with `compare --metric counters.max_rate`"};
}

bool are_alike(const suite::Case& one, const suite::Case& other) {
  return one.benchmark.shown == other.benchmark.shown && one.shown_env == other.shown_env &&
         one.python->program == other.python->program;
}

bool is_python(const std::filesystem::path& file) {
  return file.extension() == ".py" || file.extension() == ".pyc";
}

results::Loaded listed(const platform::Files& files, const supervisor::Secrets& secrets) {
  results::Loaded loaded;
  for (const std::filesystem::path& file : files) {
    (is_python(file) ? loaded.python_modules : loaded.libraries).push_back(secrets.hidden(file));
  }
  return loaded;
}

const std::string& id_of(const gate::Match& match) {
  return (match.is != nullptr ? match.is : match.was)->id;
}

}  // namespace

Ab::Ab(gate::Both<AbSide> sides, AbSettings settings, const supervisor::Workers& workers)
    : sides_(std::move(sides)), settings_(std::move(settings)), workers_(workers) {
  mirror_expansions(sides_[0].suite.cases, sides_[1].suite.cases);
  mirror_expansions(sides_[1].suite.cases, sides_[0].suite.cases);
  suite::drop_baselines(sides_[0].suite.cases);
  warn("baseline", suite::drop_baselines(sides_[1].suite.cases), "the relative budget of ",
       " wasn't checked, since only `run` compares a case with its baseline");
  for (const std::size_t side : {0U, 1U}) {
    results::Results& run = runs_.at(side);
    run = supervisor::describe_run(sides_.at(side).suite, {}, workers);
    for (suite::Case& spec : sides_.at(side).suite.cases) {
      entries_[spec.id].specs.at(side) = &spec;
      skip_rate_search(spec);
      spec.is_relinked = sides_.at(side).relinker != nullptr;
      run.cases.push_back(blank_case(spec));
    }
    (side == 0 ? comparison_.before : comparison_.after) =
        results::Side{sides_.at(side).source, run.date, run.git};
    std::ranges::copy(sides_.at(side).findings, std::back_inserter(comparison_.findings));
  }
  matches_ = gate::match_cases(runs_[0], runs_[1]);
  comparison_.title = runs_[1].title;
}

Outline Ab::outline() const {
  const auto& [base, changed] = sides_;
  const gate::Policy& policy = settings_.policy;
  value::List metrics;
  for (const auto& [name, better, must_equal] : policy.metrics)
    metrics.emplace_back(value::List{name, must_equal ? "equal" : value::encode(better)});
  Outline outline{.name = "comparison",
                  .suites = {{"the base's ", &base.suite}, {"the new side's ", &changed.suite}},
                  .options = {{"suite names", value::List{base.suite.name, changed.suite.name}},
                              {"--metric", metrics},
                              {"--threshold", policy.threshold.fraction},
                              {"--strict", policy.strict},
                              {"--allow-missing", policy.allow_missing}}};
  if (policy.require_compared) outline.options["--require-compared"] = true;
  for (const gate::Match& match : matches_) outline.ids.push_back(id_of(match));
  return outline;
}

void Ab::narrow_to(const results::Shard& shard) {
  comparison_.shard = shard;
  const std::set<std::string> own = shard.own_ids();
  std::erase_if(matches_, [&](const gate::Match& match) {
    if (own.contains(id_of(match))) return false;
    if (match.was != nullptr && match.is != nullptr) ++pairs_elsewhere_;
    return true;
  });
}

results::Comparison Ab::blank() const {
  results::Comparison blank = comparison_;
  for (const gate::Match& match : matches_) blank.cases.push_back(unfinished_row(id_of(match)));
  return blank;
}

results::Comparison Ab::measure(const Session& session) {
  comparison_.machine = runs_[0].machine = runs_[1].machine =
      supervisor::describe_machine(workers_);
  dry_run_all(session.launch);
  const int allowed = std::max(1, static_cast<int>(platform::allowed_cpus().size()));
  const PairSettings for_pairs{settings_.policy, count_tests(), allowed, session.one_at_a_time,
                               settings_.enough_pairs};
  warn_of_unused_pythons();
  std::ranges::move(gate::differences(runs_[0], runs_[1]),
                    std::back_inserter(comparison_.findings));

  std::deque<PairedCase> cases;
  std::vector<Group*> all;
  for (const gate::Match& match : matches_) {
    const Entry& entry = entries_.at(id_of(match));
    all.push_back(&cases.emplace_back(entry.sides(), for_pairs));
    all.back()->fingerprint = fingerprint_of(entry, session);
  }
  Measured measured = measure_groups(all, session, workers_, runs_[0].machine.usable());
  comparison_.complete = measured.complete;
  comparison_.seed = measured.seed;
  std::ranges::move(measured.findings, std::back_inserter(comparison_.findings));
  for (const AbSide& side : sides_) {
    if (side.relinker != nullptr) side.relinker->restore();
  }
  for (const PairedCase& one : cases) add_rows(one, session.launch);
  return std::move(comparison_);
}

void Ab::add_rows(const PairedCase& paired, const supervisor::LaunchSettings& launch) {
  constexpr std::size_t max_explained = 10;
  std::vector<results::Compared> rows = paired.rows();
  if (rows.empty()) rows.push_back(unfinished_row(paired.id()));
  results::Compared& time = rows.front();
  entries_.at(time.id).layouts.describe(time, paired.rounds());
  if (time.verdict == results::Verdict::slower && settings_.finds_culprits &&
      comparison_.complete) {
    try {
      if (++explained_ <= max_explained) {
        explain_slower(time, entries_.at(time.id).sides(), paired.cpu_times(), workers_, launch);
      } else {
        time.findings.push_back(
            {"culprits", Severity::info,
             fmt::format("no culprit is named: only the first {} slower cases are "
                         "profiled; choose this one with --filter",
                         max_explained)});
      }
    } catch (const supervisor::Interrupted&) {
      comparison_.complete = false;
    }
  }
  std::ranges::move(rows, std::back_inserter(comparison_.cases));
}

std::string Ab::fingerprint_of(const Entry& entry, const Session& session) const {
  value::List parts{entry.loaded};
  for (const std::size_t side : {0U, 1U}) {
    const auto& tried = entry.tried.at(side);
    const results::Results& run = runs_.at(side);
    parts.emplace_back(tried ? fingerprint(tried->spec, tried->folder, session.launch,
                                           conditions_of(run.machine, run.git))
                             : "");
  }
  return digest(parts);
}

// "BEFORE'a' and 2 moreAFTER", unless there are no ids.
void Ab::warn(const char* check, const std::vector<std::string>& ids, const char* before,
              const char* after) {
  if (ids.empty()) return;
  const std::string others = ids.size() > 1 ? fmt::format(" and {} more", ids.size() - 1) : "";
  comparison_.findings.push_back(
      {check, Severity::warning, fmt::format("{}'{}'{}{}", before, ids.front(), others, after)});
}

// A built-in model runs on the installed LibTorch on both sides, so its `same` says nothing of the
// two Pythons. A case that found other libraries on each side has used them.
void Ab::warn_of_unused_pythons() {
  std::vector<std::string> ids;
  for (const auto& [was, is] : matches_) {
    if (was == nullptr || is == nullptr || was->libraries != is->libraries) continue;
    const auto [base, changed] = entries_.at(is->id).specs;
    if (!changed->in_python && base->python->program != changed->python->program)
      ids.push_back(is->id);
  }
  warn("python", ids, "the sides have different Pythons, but ",
       " didn't run in them, and found the same libraries on both sides");
}

// Another shard may have a metric that this one lacks, so that is left for the merge to judge.
double Ab::count_tests() {
  gate::Policy policy = settings_.policy;
  if (auto& shard = comparison_.shard) {
    std::erase_if(policy.metrics, [&](const gate::Metric& metric) {
      if (metric.name == "time" || gate::is_measured(matches_, metric)) return false;
      shard->unmeasured.push_back(metric.name);
      return true;
    });
  }
  return gate::count_tests(matches_, policy) + gate::max_tests(pairs_elsewhere_, settings_.policy);
}

// All of them first, so that a mistake in the last case costs no measuring.
void Ab::dry_run_all(const supervisor::LaunchSettings& launch) {
  revisions::Checkouts checkouts({sides_[0].suite.file, sides_[1].suite.file},
                                 settings_.installation);
  gate::Both<platform::Files> all;
  std::vector<std::string> shared;
  for (const gate::Match& match : matches_) {
    Entry& entry = entries_.at(id_of(match));
    const Specs& specs = entry.specs;
    even_out(specs);
    gate::Both<platform::Files> loaded;
    for (const std::size_t side : {0U, 1U}) {
      if (specs.at(side) != nullptr) loaded.at(side) = dry_run(entry, side, launch);
      all.at(side).insert(loaded.at(side).begin(), loaded.at(side).end());
    }
    note_own_files(entry, loaded);
    vary_layouts(entry, loaded);
    if (specs[0] == nullptr || specs[1] == nullptr || settings_.allow_shared_files) continue;
    const bool is_alike = are_alike(*specs[0], *specs[1]);
    if (is_alike && checkouts.run_nothing_of_their_own(loaded)) shared.push_back(id_of(match));
    if (const auto mix_up = checkouts.find_mix_up(loaded, is_alike)) {
      throw std::invalid_argument(workers_.secrets.hidden(fmt::format(
          "the two checkouts resolve to the same files: in '{}', {}. An installed copy of the "
          "project (pip install -e), PYTHONPATH or a plugin path can do that. Have each suite "
          "find its own code, as with `env: {{PYTHONPATH: .}}` or `plugin_path: [build]`, or add "
          "--allow-shared-files",
          id_of(match), *mix_up)));
    }
  }
  warn("pages", with_fixed_pages_, "in ",
       ", a side has files that are too large or on tmpfs, so they keep their place in memory. If "
       "the body runs through much of them, that alone can read as a change");
  // Not refused, since what differs may be a model file or a shell script.
  warn("loaded-files", shared, "in ",
       ", neither side loaded a program, library or Python module from its own checkout, so only "
       "their other files were compared");
  for (const std::size_t side : {0U, 1U}) {
    for (results::Case& result : runs_.at(side).cases) {
      const auto& tried = entries_.at(result.id).tried.at(side);
      if (!tried) continue;  // it is another shard's
      absorb(result, tried->dry_run);
      summarize(result);
    }
    gather_libraries(runs_.at(side));
    (side == 0 ? comparison_.before : comparison_.after).loaded =
        listed(all.at(side), workers_.secrets);
  }
}

// Python reads its modules and doesn't map them, so their pages don't matter.
void Ab::note_own_files(Entry& entry, gate::Both<platform::Files> loaded) {
  constexpr std::uintmax_t max_bytes = 64U << 20U;  // that are read again for each pair
  constexpr std::uintmax_t fills_no_cache = 128U << 10U;
  std::error_code unreadable;
  for (const std::size_t side : {0U, 1U}) {
    if (!entry.tried.at(side)) return;
    for (const std::filesystem::path& input : entry.specs.at(side)->benchmark.inputs)
      loaded.at(side).insert(std::filesystem::weakly_canonical(input, unreadable));
  }
  bool keeps_pages = false;
  for (const std::size_t side : {0U, 1U}) {
    std::vector<std::filesystem::path> own;
    std::uintmax_t bytes = 0;
    for (const std::filesystem::path& file : loaded.at(side)) {
      const std::uintmax_t size = std::filesystem::file_size(file, unreadable);
      if (unreadable || is_python(file) || loaded.at(1 - side).contains(file)) continue;
      if (bytes + size > max_bytes || !platform::can_reload_pages(file)) {
        keeps_pages = keeps_pages || size >= fills_no_cache;
        continue;
      }
      bytes += size;
      own.push_back(file);
    }
    if (auto& tried = entry.tried.at(side)) tried->own_files = std::move(own);
  }
  if (keeps_pages) with_fixed_pages_.push_back(entry.specs[0]->id);
}

void Ab::vary_layouts(Entry& entry, const gate::Both<platform::Files>& loaded) const {
  if (!entry.tried[0] || !entry.tried[1]) return;
  entry.layouts = plan_layouts({sides_[0].relinker, sides_[1].relinker}, loaded);
  for (const std::size_t side : {0U, 1U}) {
    revisions::Relinker* const relinker = sides_.at(side).relinker;
    const std::vector<std::filesystem::path>& files = entry.layouts.relinked.at(side);
    auto& tried = entry.tried.at(side);
    if (files.empty() || !tried) continue;
    entry.loaded += " relinked";
    tried->lay_out = [relinker, &files](std::uint32_t seed) {
      for (const std::filesystem::path& file : files) relinker->lay_out(file, seed);
    };
  }
}

platform::Files Ab::dry_run(Entry& entry, std::size_t side,
                            const supervisor::LaunchSettings& launch) {
  const suite::Case& spec = *entry.specs.at(side);
  const std::filesystem::path& folder = sides_.at(side).suite.folder;
  revisions::DryRun tried =
      revisions::dry_run({workers_, spec, folder, launch}, settings_.installation.load_recorder());
  if (!tried.unrecorded.empty()) {
    comparison_.findings.push_back(
        {"loaded-files", Severity::warning,
         fmt::format("what '{}' loads on the {} side wasn't recorded: {}", spec.id,
                     gate::side_name(side), tried.unrecorded)});
  }
  if (sides_.at(side).relinker != nullptr) tried.loaded.merge(named_programs(spec, folder));
  value::List stamps{entry.loaded, value::encode(tried.outcome.status)};
  for (const std::filesystem::path& file : tried.loaded) {
    if (const std::string stamp = base::file_stamp(file); !stamp.empty())
      stamps.emplace_back(file.string() + stamp);
  }
  entry.loaded = digest(stamps);
  entry.tried.at(side).emplace(TriedCase{spec, folder, std::move(tried.outcome)});
  return std::move(tried.loaded);
}

}  // namespace harness::experiment
