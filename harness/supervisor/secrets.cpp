#include "supervisor/secrets.hpp"

#include <algorithm>
#include <functional>

namespace harness::supervisor {

Secrets::Secrets(const std::map<std::string, std::string>& values_by_name) {
  // A value as short as "1" is no secret, and replacing it would garble every message.
  constexpr std::size_t shortest = 4;
  for (const auto& [name, text] : values_by_name) {
    if (text.size() >= shortest) replacements_.emplace_back(text, "${env:" + name + "}");
  }
  std::ranges::sort(replacements_, std::greater{},
                    [](const auto& pair) { return pair.first.size(); });
}

std::string Secrets::hidden(std::string text) const {
  for (const auto& [secret, placeholder] : replacements_) {
    for (std::size_t at = text.find(secret); at != std::string::npos;
         at = text.find(secret, at + placeholder.size())) {
      text.replace(at, secret.size(), placeholder);
    }
  }
  return text;
}

void Secrets::hide_in(results::Outcome& outcome) const {
  if (replacements_.empty()) return;
  const auto hide = [&](std::string& text) { text = hidden(std::move(text)); };
  hide(outcome.message);
  if (outcome.sample_input) hide(*outcome.sample_input);
  hide(outcome.stderr_tail);
  const auto hide_keys = [&](auto& map) {
    for (auto& [name, item] : std::exchange(map, {})) map.emplace(hidden(name), std::move(item));
  };
  hide_keys(outcome.process.counters);
  hide_keys(outcome.counter_info);
  for (auto& [name, info] : outcome.counter_info) hide(info.unit);
  for (results::RangeTimes& range : outcome.process.ranges) std::ranges::for_each(range.path, hide);
  if (outcome.process.data) {
    for (auto& [name, data] : *outcome.process.data) hide_in(data);
  }
  for (results::Finding& finding : outcome.findings) {
    hide(finding.check);
    hide(finding.message);
  }
  for (results::Section& section : outcome.sections) {
    hide(section.title);
    for (results::Column& column : section.columns) hide(column.name);
    for (auto& row : section.rows) {
      for (value::Value& cell : row) hide_in(cell);
    }
    for (results::Item& item : section.items) {
      hide(item.name);
      hide_in(item.value);
    }
  }
}

void Secrets::hide_in(value::Value& value) const {
  rewrite_text(value, [this](const std::string& text) { return hidden(text); });
}

}  // namespace harness::supervisor
