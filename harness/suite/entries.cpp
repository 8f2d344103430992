#include "suite/entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "suite/baselines.hpp"
#include "suite/budgets.hpp"
#include "suite/measure.hpp"
#include "suite/param_type.hpp"
#include "suite/params.hpp"
#include "suite/rates.hpp"
#include "suite/series.hpp"

namespace harness::suite {
namespace {

using Kind = Node::Kind;

std::size_t text_in(const value::Value& value) {
  if (const auto* text = value.get<std::string>()) return text->size();
  std::size_t size = 0;
  if (const auto* list = value.get<value::List>()) {
    for (const value::Value& item : *list) size += text_in(item);
  } else if (const auto* map = value.get<value::Map>()) {
    for (const value::Member& member : *map) size += text_in(member.value);
  }
  return size;
}

// Each case has its own copy of what its entry sets.
void count_size(const Case& made, const Place& place, SizeLimit& size_limit) {
  const auto count_params = [&](const Invocation& invocation) {
    size_limit.add(place, 0, text_in(invocation.shown));
    for (const std::string& path : invocation.given) size_limit.add(place, 1, path.size());
  };
  size_limit.add(place, made.budgets.size(), made.id.size());
  for (const auto& [name, text] : made.env) size_limit.add(place, 1, name.size() + text.size());
  count_params(made.benchmark);
  std::ranges::for_each(made.checks, count_params);
}

// The combination of each axis's first value.
Node first_of(const Node& axes) {
  Node first = axes;
  Diagnostics reported_later;
  for (Node& axis : first.children) {
    expand_series(axis, reported_later);
    if (axis.is(Kind::list))
      axis.take_value(axis.children.empty() ? Node{.kind = Kind::invalid} : axis.children.front());
  }
  return first;
}

std::optional<ParamType> type_of(const Invocation& benchmark, const std::string& key) {
  const auto* parameter =
      benchmark.component == nullptr ? nullptr : find_parameter(*benchmark.component, key);
  return ParamType::parse(parameter == nullptr ? "any" : parameter->type);
}

// Whether it is an axis of the `threads` rule, if it isn't a variable. A parameter comes first.
bool is_threads_rule(const Node& axis, const Invocation& benchmark) {
  return axis.key == "threads" && (benchmark.component == nullptr ||
                                   find_parameter(*benchmark.component, axis.key) == nullptr);
}

const Names& entry_keys() {
  static const Names keys{"name",    "use",    "params",  "matrix",    "exclude", "env",
                          "measure", "checks", "budgets", "threshold", "python",  "baseline"};
  return keys;
}

const Names& defaults_keys() {
  static const Names keys{"params", "env", "measure", "checks", "budgets", "threshold", "python"};
  return keys;
}

}  // namespace

Entries::Entries(const Node& document, const Overrides& overrides, Variables& variables,
                 Components& components, Catalog& catalog, Diagnostics& diagnostics)
    : document_(document),
      defaults_(document["defaults"]),
      folder_(document.place.source->folder),
      variables_(variables),
      components_(components),
      catalog_(catalog),
      diagnostics_(diagnostics),
      sets_(variables.expand(read_assignments("--set", overrides.sets, diagnostics))),
      check_overrides_(read_names("--check", overrides.checks)),
      unnamed_axes_(overrides.unnamed_axes) {
  for (const std::string& given : overrides.vars)
    given_vars_.push_back(given.substr(0, given.find('=')));
  command_line_.children.push_back(
      read_assignments("the environment option", overrides.env, diagnostics, false));
  command_line_.children.back().key = "env";
  if (overrides.python) {
    command_line_.children.push_back(read_names("--python", {*overrides.python}).children.front());
    command_line_.children.back().key = "python";
  }
  if (overrides.quick) {
    measure_overrides_.push_back(
        read_assignments("--quick", {"processes=1", "warmup=2", "samples=6"}, diagnostics));
  }
  measure_overrides_.push_back(
      variables.expand(read_assignments("--measure", overrides.measure, diagnostics)));
}

std::vector<Case> Entries::read() {
  diagnostics_.check_keys(defaults_, defaults_keys(), "'defaults'");
  diagnostics_.expect(defaults_["params"], Kind::map, "params");
  const Node& entries = document_["benchmarks"];
  for (const Node& entry : entries.children) {
    if (entry.is(Kind::map)) {
      read_entry(entry);
    } else {
      diagnostics_.wrong_type(entry, "benchmarks",
                              "a list of maps, such as {name: a, use: PLUGIN/BENCHMARK}");
    }
  }
  report_unreached();
  const auto has_baseline = [](const Node& entry) { return entry.find("baseline") != nullptr; };
  if (const Node* budget = defaults_["budgets"].find(results::relative_metric);
      budget != nullptr && std::ranges::none_of(entries.children, has_baseline)) {
    diagnostics_.add(budget->key_place, "a relative budget needs an entry with a 'baseline'");
  }
  check_baseline_ids(baseline_ids_, cases_, overridden_axes_, diagnostics_);
  if (cases_.empty() && diagnostics_.empty()) {
    diagnostics_.add(entries.is(Kind::null) ? document_.place : entries.place,
                     "the suite has no cases; add an entry under 'benchmarks'");
  }
  return std::move(cases_);
}

void Entries::read_entry(const Node& entry) {
  diagnostics_.check_keys(entry, entry_keys(), "a benchmark's entry");
  Node axes = variables_.expand(entry["matrix"]);
  has_rate_axis_ = add_rate_axis(measure_levels(entry, first_of(axes)), axes, diagnostics_);
  Node first = first_of(axes);
  // By their benchmarks. There are several if `use` is an axis.
  std::map<std::string, Case> commons{{read_use(entry, first).shown(), read_common(entry, first)}};
  const bool use_varies = std::ranges::any_of(axes.children, [&](const Node& axis) {
    return axis.key == "use" || mentions(entry["use"], axis.key);
  });
  if (!use_varies) add_sweeps(entry, commons.begin()->second.benchmark, axes);
  first = first_of(axes);
  const Matrix matrix = read_matrix(entry, axes, commons.begin()->second.benchmark);

  const Node& baseline = entry["baseline"];
  const Node baseline_axes =
      read_baseline_axes(baseline.is(Kind::scalar) ? expand_for_case(baseline, entry, first)
                                                   : variables_.expand(baseline),
                         matrix, diagnostics_);
  if (const Node* budget = entry["budgets"].find(results::relative_metric);
      budget != nullptr && entry.find("baseline") == nullptr) {
    diagnostics_.add(budget->key_place, "a relative budget needs a 'baseline' in its entry");
  }
  for (const Node& axis : entry["matrix"].children) {
    const auto makes_it = [&](const std::string& name) { return mentions(axis, name); };
    if (sets_.find(axis.key) != nullptr || std::ranges::any_of(given_vars_, makes_it))
      overridden_axes_.push_back(axis.key);
  }
  const std::size_t first_case = cases_.size();
  const bool rules_vary =
      has_rate_axis_ || std::ranges::any_of(axes.children, [&](const Node& axis) {
        return mentions(entry["measure"], axis.key) || mentions(defaults_["measure"], axis.key);
      });
  const auto room = [&] { return max_cases - std::min(max_cases, cases_.size()); };
  matrix.for_each(room(), [&](const Node& combination) {
    const std::string use = read_use(entry, combination).shown();
    if (!commons.contains(use)) commons.emplace(use, read_common(entry, combination));
    Case result = commons.at(use);
    if (rules_vary) result.rules = read_rules(entry, combination, &result.benchmark);
    Node sweeps{.kind = Kind::map};
    if (use_varies) add_sweeps(entry, result.benchmark, sweeps, combination);
    if (sweeps.children.empty())
      return add_case(entry, combination, baseline_axes, std::move(result));
    // Each of the entry's benchmarks has sweeps of its own.
    read_matrix({}, sweeps, result.benchmark).for_each(room(), [&](const Node& swept) {
      Node whole = combination;
      whole.overlay(swept);
      add_case(entry, whole, baseline_axes, result);
    });
  });
  // With nothing left but baselines, a relative budget would check nothing. So it stays, and fails.
  const auto made = std::span(cases_).subspan(first_case);
  if (!baseline_axes.children.empty() &&
      std::ranges::all_of(made, [](const Case& one) { return one.baseline == one.id; })) {
    for (Case& one : made) one.baseline.reset();
  }
}

// The benchmark's own axes, for the parameters that the suite leaves alone.
void Entries::add_sweeps(const Node& entry, const Invocation& benchmark, Node& axes,
                         const Node& other_axes) {
  if (benchmark.component == nullptr || !(axes.is(Kind::null) || axes.is(Kind::map))) return;
  const Node own =
      entry["params"].is(Kind::scalar) ? variables_.expand(entry["params"]) : entry["params"];
  for (const protocol::Parameter& parameter : benchmark.component->params) {
    const auto sets_it = [&](const Node* settings) {
      return std::ranges::any_of(settings->children, [&](const Node& setting) {
        return find_parameter(*benchmark.component, setting.key) == &parameter;
      });
    };
    const std::array<const Node*, 4> levels{&own, &defaults_["params"], &axes, &other_axes};
    if (!parameter.sweep || std::ranges::any_of(levels, sets_it)) continue;
    if (axes.children.empty()) axes = {.kind = Kind::map, .place = entry.place};
    axes.children.push_back(to_node(*parameter.sweep, entry.place));
    axes.children.back().key = parameter.name;
  }
}

// For `use`, `measure` and `baseline`. There a variable wins over an axis of its name, unless the
// axis is made from it, so that a suite from before axes reached these keys means the same.
Node Entries::expand_for_case(const Node& node, const Node& entry, const Node& combination) {
  if (node.is(Kind::null)) return node;
  Node locals = combination;
  std::erase_if(locals.children, [&](const Node& axis) {
    return variables_.defines(axis.key) && !mentions(entry["matrix"][axis.key], axis.key);
  });
  return variables_.expand(node, locals);
}

Node Entries::read_use(const Node& entry, const Node& combination) {
  return entry.find("use") == nullptr ? combination["use"]
                                      : expand_for_case(entry["use"], entry, combination);
}

results::Rules Entries::read_rules(const Node& entry, const Node& combination,
                                   const Invocation* benchmark) {
  results::Rules rules;
  if (benchmark != nullptr && benchmark->component != nullptr) {
    const Place place = option_place("the 'measure' defaults of " + benchmark->use);
    apply_measure(to_node(value::encode(benchmark->component->measure), place), rules,
                  diagnostics_);
  }
  for (Node& level : measure_levels(entry, combination)) {
    if (Node* rate = level.find("rate"); rate != nullptr && rate->is(Kind::list))
      rate->take_value(has_rate_axis_ ? combination["rate"] : to_node("none", rate->place));
    apply_measure(level, rules, diagnostics_);
  }
  return rules;
}

// From the weakest to the strongest.
std::vector<Node> Entries::measure_levels(const Node& entry, const Node& combination) {
  std::vector<Node> levels;
  for (const Node* level : {&defaults_, &entry})
    levels.push_back(expand_for_case((*level)["measure"], entry, combination));
  levels.insert(levels.end(), measure_overrides_.begin(), measure_overrides_.end());
  return levels;
}

// What the entry's cases of one benchmark share. If its benchmark isn't found, the rest is checked
// all the same.
Case Entries::read_common(const Node& entry, const Node& combination) {
  Case common;
  const Loading loading = read_loading(entry, combination);
  if (entry.find("use") == nullptr && combination.find("use") == nullptr) {
    diagnostics_.add(entry.place, "this entry needs 'use: PLUGIN/BENCHMARK'");
  } else {
    common.benchmark =
        components_.find(read_use(entry, combination), protocol::Role::benchmark, loading)
            .value_or(Invocation{});
  }
  common.rules = read_rules(entry, combination, &common.benchmark);
  common.threshold = read_threshold(layered(entry, "threshold"), diagnostics_);
  common.budgets = read_budgets(layered(entry, "budgets"), diagnostics_);

  // --check adds a checker, and leaves the suite's settings for it in force.
  for (const Node* list :
       {&std::as_const(check_overrides_), &defaults_["checks"], &entry["checks"]}) {
    components_.add_checks(variables_.expand(*list), loading, common.checks);
  }
  if (common.benchmark.plugin != nullptr) common.skip_reason = common.benchmark.plugin->skip_reason;
  for (const Invocation& check : common.checks) {
    if (!common.skip_reason) common.skip_reason = check.plugin->skip_reason;
  }
  return common;
}

Matrix Entries::read_matrix(const Node& entry, Node axes, const Invocation& benchmark) {
  // A parameter that takes a map keeps one, whatever its key.
  const auto expand = [&](Node& axis) {
    const auto type = type_of(benchmark, axis.key);
    if (!type || type->kind != ParamType::Kind::map) expand_series(axis, diagnostics_);
  };
  std::ranges::for_each(axes.children, expand);
  Matrix matrix(axes, variables_.expand(entry["exclude"]), diagnostics_);
  for (const Node& setting : sets_.children) {
    for (const Node& part : setting.children) {
      if (const std::string axis = value::dotted(setting.key, part.key); matrix.has_axis(axis)) {
        diagnostics_.add(
            setting.key_place,
            fmt::format("this would hide the matrix axis '{0}'; use --set {0}=VALUE", axis));
      }
    }
    if (!matrix.has_axis(setting.key)) continue;
    const auto type = type_of(benchmark, setting.key);
    const bool is_flat = std::ranges::none_of(setting.children,
                                              [](const Node& item) { return item.is(Kind::list); });
    Node values = setting;
    expand(values);
    matrix.replace_axis(values, type && type->takes_list() && is_flat);
    reached_.insert(&setting);
  }
  return matrix;
}

// With no name it starts with the benchmark, and so leaves out an axis that only chooses that.
std::string Entries::id_of(const Node& entry, const Node& combination) {
  const Node name = variables_.expand(entry["name"]);
  const bool is_named = diagnostics_.expect(name, Kind::scalar, "name");
  std::string id = is_named ? name.shown() : read_use(entry, combination).shown();
  if (id.empty() && is_named) diagnostics_.add(name.place, "'name' can't be empty");
  for (const Node& axis : combination.children) {
    const bool is_start = !is_named && axis.key == "use" && entry.find("use") == nullptr;
    if (!is_start && std::ranges::count(unnamed_axes_, axis.key) == 0)
      id += fmt::format("/{}={}", axis.key, axis.shown());
  }
  return id;
}

void Entries::read_baseline(const Node& entry, const Node& combination, const Node& axes,
                            Case& result) {
  if (!axes.children.empty()) {
    Node other = combination;
    for (const Node& wanted : axes.children) {
      if (Node* axis = other.find(wanted.key)) axis->take_value(wanted);
    }
    result.baseline = id_of(entry, other);
    return;
  }
  const Node id = expand_for_case(entry["baseline"], entry, combination);
  // An entry with no baseline is a baseline as far as the defaults' relative budget goes.
  if (entry.find("baseline") == nullptr && has_relative_budget(result)) result.baseline = result.id;
  if (!id.is(Kind::scalar)) return;
  result.baseline = id.shown();
  if (baseline_ids_.empty() || baseline_ids_.back().text != id.text) baseline_ids_.push_back(id);
}

// An axis may serve just as a variable, as in `cmd: sleep ${seconds}`.
bool Entries::is_parameter(const Node& axis, const Node& entry, const Invocation& benchmark) const {
  if (axis.key == "use" && entry.find("use") == nullptr) return false;
  if (axis.key == "rate" && has_rate_axis_) return false;
  if (benchmark.component != nullptr && find_parameter(*benchmark.component, axis.key) != nullptr)
    return true;
  return std::ranges::none_of(
      std::array{&entry["use"], &entry["params"], &entry["env"], &entry["measure"],
                 &entry["python"], &defaults_["params"], &defaults_["env"], &defaults_["measure"],
                 &defaults_["python"], &document_["env"], &document_["python"]},
      [&](const Node* node) { return mentions(*node, axis.key); });
}

void Entries::read_threads_axis(const Node& entry, const Node& combination, Case& result) {
  const Node& axis = combination["threads"];
  if (!is_threads_rule(axis, result.benchmark) || !is_parameter(axis, entry, result.benchmark))
    return;
  apply_measure({.kind = Kind::map, .children = {axis}}, result.rules, diagnostics_);
  if (const Node* given = measure_overrides_.back().find("threads")) {
    diagnostics_.add(given->key_place,
                     "this would hide the matrix axis 'threads'; use --set threads=VALUE");
  }
}

void Entries::add_case(const Node& entry, const Node& combination, const Node& baseline_axes,
                       Case result) {
  result.id = id_of(entry, combination);
  const Place& place = entry.find("name") == nullptr ? entry.place : entry["name"].place;
  const auto [earlier, is_new] = ids_.emplace(result.id, place);
  const auto is_invalid = [](const Node& axis) { return axis.is(Kind::invalid); };
  if (!is_new && std::ranges::none_of(combination.children, is_invalid)) {
    diagnostics_.add(
        place, fmt::format("duplicate id '{}', first made at {}; change the name or the matrix",
                           result.id, to_string(earlier->second)));
  }
  read_params(entry, combination, result.benchmark);
  const auto fail_if_incomplete = [&](const Invocation& used) {
    if (used.missing && !result.skip_reason)
      result.skip_reason = {.status = results::Status::failed, .message = *used.missing};
  };
  fail_if_incomplete(result.benchmark);
  std::ranges::for_each(result.checks, fail_if_incomplete);
  read_threads_axis(entry, combination, result);
  read_baseline(entry, combination, baseline_axes, result);
  check_rate(place, result, diagnostics_);
  read_env(entry, combination, result);
  read_python(entry, combination, result);
  count_size(result, place, size_limit_);
  cases_.push_back(std::move(result));
}

// From weakest to strongest: the defaults, the entry, the matrix, the command line.
void Entries::read_params(const Node& entry, const Node& combination, Invocation& benchmark) {
  Params params(benchmark, entry.find("use") == nullptr ? entry.place : entry["use"].place, folder_,
                diagnostics_);
  for (const Node& setting : defaults_["params"].children) {
    if (reaches(setting, benchmark)) params.set(variables_.expand(setting, combination));
  }
  const Node own = variables_.expand(entry["params"], combination);
  if (diagnostics_.expect(own, Kind::map, "params")) {
    for (const Node& setting : own.children) params.set(setting);
  }
  for (const Node& axis : combination.children) {
    if (is_parameter(axis, entry, benchmark) && !is_threads_rule(axis, benchmark)) params.set(axis);
  }
  for (const Node& setting : sets_.children) {
    if (combination.find(setting.key) == nullptr && reaches(setting, benchmark))
      params.set(setting);
  }
  params.bind();
}

// Whether a suite-wide setting applies to this benchmark.
bool Entries::reaches(const Node& setting, const Invocation& benchmark) {
  if (benchmark.component == nullptr) {
    reached_.insert(&setting);  // it may have been meant for this one
    return false;
  }
  for (const auto& parameter : benchmark.component->params) declared_.insert(parameter.name);
  if (find_parameter(*benchmark.component, setting.key) == nullptr) return false;
  reached_.insert(&setting);
  return true;
}

Node Entries::layered(const Node& entry, const char* key) {
  Node node = variables_.expand(defaults_[key]);
  if (!entry[key].is(Kind::null)) node.overlay(variables_.expand(entry[key]));
  return node;
}

void Entries::report_unreached() {
  if (cases_.empty()) return;
  for (const Node* settings : {&std::as_const(sets_), &defaults_["params"]}) {
    if (!settings->is(Kind::map)) continue;
    for (const Node& setting : settings->children) {
      if (reached_.contains(&setting)) continue;
      diagnostics_.add(
          setting.key_place,
          fmt::format("no benchmark in this suite has the parameter '{}'{}", setting.key,
                      suggest(setting.key, {declared_.begin(), declared_.end()})));
    }
  }
}

}  // namespace harness::suite
