#include "results/rules.hpp"

#include <fmt/format.h>

namespace harness::results {

value::Value to_value(const Count& count) {
  return count.fixed ? value::Value(*count.fixed) : value::Value("auto");
}

value::Value to_value(const Warmup& warmup) {
  if (warmup.time) return fmt::format("{}s", warmup.time->count());
  return to_value(Count{warmup.calls});
}

value::Value to_value(const Rate& rate) {
  return rate.per_second ? value::Value(*rate.per_second) : value::Value("max");
}

void from_value(const value::Value& value, Rate& rate) {
  if (value != "max") decode_into(value, rate.per_second);
}

void from_value(const value::Value& value, Count& count) {
  if (value != "auto") decode_into(value, count.fixed);
}

void from_value(const value::Value& value, Warmup& warmup) {
  if (const auto* text = value.get<std::string>()) warmup.time = parse_duration(*text);
  if (!warmup.time) warmup.calls = value::decode<Count>(value).fixed;
}

}  // namespace harness::results
