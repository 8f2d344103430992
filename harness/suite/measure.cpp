#include "suite/measure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "platform/usage.hpp"

namespace harness::suite {
namespace {

using results::Rules;

constexpr std::int64_t max_samples = 1'000'000;
constexpr std::int64_t max_processes = 10'000;
constexpr std::int64_t max_calls = 1'000'000'000'000;
constexpr std::int64_t max_cpus = 1024;

std::optional<std::int64_t> in_range(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto number = base::parse_int(text);
  return number && *number >= least && *number <= most ? number : std::nullopt;
}

// Each reader stores what it read, or returns false.
template <class T, class U>
bool store(const std::optional<T>& parsed, U& target) {
  if (parsed) target = static_cast<U>(parsed.value_or(T{}));
  return parsed.has_value();
}

bool read_count(const std::string& text, std::int64_t most, results::Count& count) {
  count = {};
  return text == "auto" || store(in_range(text, 1, most), count.fixed);
}

bool read_warmup(const std::string& text, Rules& rules) {
  rules.warmup = {};
  if (text == "auto" || store(in_range(text, 0, max_calls), rules.warmup.calls)) return true;
  if (!store(results::parse_duration(text), rules.warmup.time)) return false;
  if (rules.warmup.time == Seconds(0)) rules.warmup = {.calls = 0};
  return true;
}

std::vector<std::string> items_of(const std::string& text) {
  const bool is_list = text.starts_with('[') && text.ends_with(']');
  return base::split(is_list ? text.substr(1, text.size() - 2) : text, ',');
}

// "2", "0-3,8" or, from a list, "[0, 2]".
bool read_cpus(const std::string& text, Rules& rules) {
  rules.cpus.reset();
  if (text == "all") return true;
  std::vector<int> cpus;
  for (const std::string& part : items_of(text)) {
    const std::vector<std::string> ends = base::split(part, '-');
    const auto first = in_range(ends.front(), 0, max_cpus - 1);
    const auto last = in_range(ends.back(), first.value_or(0), max_cpus - 1);
    if (ends.size() > 2 || !first || !last) return false;
    for (auto cpu = *first; cpu <= *last; ++cpu) cpus.push_back(static_cast<int>(cpu));
  }
  rules.cpus = std::move(cpus);
  return true;
}

// "page_faults", "cycles,instructions" or, from a list, "[cycles, instructions]".
bool read_counters(const std::string& text, Rules& rules) {
  rules.counters.reset();
  if (text == "none" || text == "[]") return true;
  std::set<std::string, std::less<>> wanted;
  for (const std::string& name : items_of(text)) wanted.emplace(base::trim(name));
  std::vector<std::string>& names = rules.counters.emplace();
  for (const std::string_view name : results::system_counters) {
    if (text == "all" || wanted.contains(name)) names.emplace_back(name);
  }
  return text == "all" || names.size() == wanted.size();
}

// "200/s", "30/min", "max" or "none".
bool read_rate(const std::string& text, Rules& rules) {
  rules.rate.reset();
  if (text == "max") rules.rate.emplace();
  if (text == "max" || text == "none") return true;
  const std::vector<std::string> parts = base::split(text, '/');
  if (parts.size() != 2) return false;
  const auto calls = base::parse_float(base::trim(parts[0]));
  const auto unit = results::parse_duration(fmt::format("1{}", base::trim(parts[1])));
  if (!calls || !unit) return false;
  const double per_second = *calls / unit->count();
  const bool is_possible = per_second > 0 && per_second <= 1e9;
  if (is_possible) rules.rate = {per_second};
  return is_possible;
}

struct Key {
  std::string_view name;
  std::string_view expected;
  bool (*read)(const std::string& text, Rules& rules);
};

constexpr auto keys = std::to_array<Key>({
    {"warmup", "auto, a number of calls, or a duration such as 500ms", read_warmup},
    {"iterations", "auto or a count from 1",
     [](const std::string& text, Rules& rules) {
       return read_count(text, max_calls, rules.iterations);
     }},
    {"samples", "auto or a count from 1 to 1000000",
     [](const std::string& text, Rules& rules) {
       return read_count(text, max_samples, rules.samples);
     }},
    {"span", "auto, or a duration with its unit, such as 10s",
     [](const std::string& text, Rules& rules) {
       rules.span = results::parse_duration(text);
       return text == "auto" || rules.span.has_value();
     }},
    {"rate", "calls in a unit of time, such as 200/s, or a list of those, or max or none",
     read_rate},
    {"processes", "auto or a count from 1 to 10000",
     [](const std::string& text, Rules& rules) {
       return read_count(text, max_processes, rules.processes);
     }},
    {"sync", "sample, iteration or none",
     [](const std::string& text, Rules& rules) {
       return store(value::from_name<results::Sync>(text), rules.sync);
     }},
    {"precision", "a percentage above zero, such as 2%",
     [](const std::string& text, Rules& rules) {
       return store(results::parse_percentage(text), rules.precision) &&
              rules.precision.fraction > 0;
     }},
    {"max_time", "a duration with its unit, such as 10s",
     [](const std::string& text, Rules& rules) {
       rules.has_own_max_time = true;
       return store(results::parse_duration(text == "0" ? "0s" : text), rules.max_time);
     }},
    {"timeout", "a duration above zero with its unit, such as 90s or 10min",
     [](const std::string& text, Rules& rules) {
       const auto timeout = results::parse_duration(text);
       return timeout > Seconds(0) && store(timeout, rules.timeout);
     }},
    {"cpus", "all, or CPU numbers such as 2, 0-3 or [0, 2]", read_cpus},
    {"threads", "auto or a count from 1 to 1024",
     [](const std::string& text, Rules& rules) {
       rules.threads.reset();
       return text == "auto" || store(in_range(text, 1, max_cpus), rules.threads);
     }},
    {"counters",
     "none, all, or some of page_faults, context_switches, instructions, cycles, cache_misses and "
     "branch_misses",
     read_counters},
    {"one_at_a_time", "true or false",
     [](const std::string& text, Rules& rules) {
       const auto is_on = base::parse_bool(text);
       rules.one_at_a_time = is_on == true ? is_on : std::nullopt;
       return is_on.has_value();
     }},
});

void check_cpus_exist(const Node& node, const std::vector<int>& cpus, Diagnostics& diagnostics) {
  const std::vector<int> allowed = platform::allowed_cpus();
  for (const int cpu : cpus) {
    if (std::ranges::count(allowed, cpu) > 0) continue;
    diagnostics.add(node.place, allowed.empty()
                                    ? "this system can't pin a process to CPUs; remove 'cpus'"
                                    : fmt::format("CPU {} isn't available here; choose from {}",
                                                  cpu, fmt::join(allowed, ", ")));
    return;
  }
}

}  // namespace

void apply_measure(const Node& measure, Rules& rules, Diagnostics& diagnostics) {
  if (!diagnostics.expect(measure, Node::Kind::map, "measure")) return;
  diagnostics.check_keys(measure, measure_keys(), "'measure'");
  for (const Key& key : keys) {
    const Node* node = measure.find(key.name);
    if (node == nullptr) continue;
    const std::string text = node->is(Node::Kind::scalar) ? node->text : node->shown();
    if (!key.read(base::lower_case(base::trim(text)), rules)) {
      diagnostics.wrong_type(*node, key.name, key.expected);
    } else if (key.name == "cpus" && rules.cpus) {
      check_cpus_exist(*node, *rules.cpus, diagnostics);
    }
  }
}

Names measure_keys() {
  Names names;
  for (const Key& key : keys) names.emplace_back(key.name);
  return names;
}

}  // namespace harness::suite
