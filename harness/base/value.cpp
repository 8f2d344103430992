#include "base/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace harness::value {

bool Value::operator==(const Value& other) const { return data_ == other.data_; }

std::optional<double> Value::number() const {
  if (const auto* whole = get<std::int64_t>()) return static_cast<double>(*whole);
  if (const auto* real = get<double>()) return *real;
  return std::nullopt;
}

const Value* Value::find(std::string_view key) const {
  const auto* map = get<Map>();
  if (map == nullptr) return nullptr;
  const auto found = std::ranges::find(*map, key, &Member::key);
  return found == map->end() ? nullptr : &found->value;
}

void Value::set(std::string_view key, Value member) {
  if (get<Map>() == nullptr) data_ = Map{};
  Map& map = std::get<Map>(data_);
  const auto found = std::ranges::find(map, key, &Member::key);
  if (found == map.end()) {
    map.push_back({std::string(key), std::move(member)});
  } else {
    found->value = std::move(member);
  }
}

std::string dotted(std::string_view parent, std::string_view key) {
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

void rewrite_text(Value& value, const std::function<std::string(const std::string&)>& rewrite) {
  if (auto* text = value.get<std::string>()) {
    *text = rewrite(*text);
  } else if (auto* list = value.get<List>()) {
    for (Value& item : *list) rewrite_text(item, rewrite);
  } else if (auto* map = value.get<Map>()) {
    for (auto& [key, member] : *map) {
      key = rewrite(key);
      rewrite_text(member, rewrite);
    }
  }
}

std::string to_text(const Value& value) {
  if (const auto* text = value.get<std::string>()) return *text;
  if (const auto* flag = value.get<bool>()) return *flag ? "true" : "false";
  if (const auto* whole = value.get<std::int64_t>()) return std::to_string(*whole);
  if (const auto* real = value.get<double>()) return fmt::format("{}", *real);
  std::vector<std::string> parts;
  if (const auto* list = value.get<List>()) {
    for (const Value& item : *list) parts.push_back(to_text(item));
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (const auto* map = value.get<Map>()) {
    for (const auto& [key, member] : *map) parts.push_back(key + ": " + to_text(member));
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }
  return "null";
}

}  // namespace harness::value
