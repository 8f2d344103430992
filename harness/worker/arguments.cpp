#include "worker/arguments.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "base/paths.hpp"
#include "base/text.hpp"

namespace harness::worker {
namespace {

using value::List;
using value::Map;

// Doesn't quote the value, which may be a secret.
[[noreturn]] void refuse(const harness_value& node, std::string_view expected) {
  throw std::runtime_error(node.value->is_null()
                               ? fmt::format("'{}' isn't set, and must be {}", node.path, expected)
                               : fmt::format("'{}' must be {}", node.path, expected));
}

void check_index(const harness_value& node, std::size_t index) {
  if (index >= Arguments::size(node)) {
    throw std::runtime_error(fmt::format("'{}' has no element {}", node.path, index));
  }
}

}  // namespace

Arguments::Arguments(value::Value root, std::map<std::string, protocol::Written> written,
                     std::filesystem::path folder)
    : root_(std::move(root)), written_(std::move(written)), folder_(std::move(folder)) {}

const harness_value& Arguments::find(const harness_value& map, const std::string& key) {
  const value::Value* member = map.value->find(key);
  if (member == nullptr) {
    throw std::runtime_error(fmt::format("there is no '{}'", value::dotted(map.path, key)));
  }
  return handle(*member, value::dotted(map.path, key));
}

const harness_value& Arguments::at(const harness_value& container, std::size_t index) {
  check_index(container, index);
  if (const auto* list = container.value->get<List>()) {
    return handle((*list)[index], value::dotted(container.path, std::to_string(index)));
  }
  const auto& [name, member] = (*container.value->get<Map>())[index];
  return handle(member, value::dotted(container.path, name));
}

const std::string& Arguments::key(const harness_value& map, std::size_t index) {
  const auto* members = map.value->get<Map>();
  if (members == nullptr) refuse(map, "a map");
  check_index(map, index);
  return (*members)[index].key;
}

std::uint32_t Arguments::kind(const harness_value& node) {
  const value::Value& value = *node.value;
  if (value.get<bool>() != nullptr) return HARNESS_VALUE_BOOL;
  if (value.get<std::int64_t>() != nullptr) return HARNESS_VALUE_INT;
  if (value.get<double>() != nullptr) return HARNESS_VALUE_FLOAT;
  if (value.get<std::string>() != nullptr) return HARNESS_VALUE_STRING;
  if (value.get<List>() != nullptr) return HARNESS_VALUE_LIST;
  return value.is_null() ? HARNESS_VALUE_NULL : HARNESS_VALUE_MAP;
}

std::size_t Arguments::size(const harness_value& node) {
  if (const auto* list = node.value->get<List>()) return list->size();
  const auto* map = node.value->get<Map>();
  return map == nullptr ? 0 : map->size();
}

template <class Parse>
auto Arguments::read_as(const harness_value& node, const char* expected, Parse parse) {
  const auto parsed = parse(read_text(node, expected));
  if (!parsed) refuse(node, expected);
  return *parsed;
}

bool Arguments::as_bool(const harness_value& node) {
  return read_as(node, "true or false", base::parse_bool);
}

std::int64_t Arguments::as_int(const harness_value& node) {
  return read_as(node, "a whole number", base::parse_int);
}

double Arguments::as_float(const harness_value& node) {
  if (const auto number = node.value->number()) {
    mark_read(*node.value, node.path);
    return *number;
  }
  return read_as(node, "a number", base::parse_float);
}

const std::string& Arguments::as_string(const harness_value& node) {
  return keep(read_text(node, "text"));
}

const std::string& Arguments::as_path(const harness_value& node) {
  const std::string text = node.value->is_null() ? "" : read_text(node, "a path");
  if (text.empty()) return keep(text);
  const auto written = written_.find(node.path);
  return keep(
      base::resolve_path(text, written == written_.end() ? folder_ : written->second.folder));
}

const std::string& Arguments::as_json(const harness_value& node) {
  mark_read(*node.value, node.path);
  return keep(value::to_json(*node.value));
}

std::vector<std::string> Arguments::paths_read() const {
  const std::scoped_lock lock(mutex_);
  return {read_.begin(), read_.end()};
}

const harness_value& Arguments::handle(const value::Value& value, std::string path) {
  const std::scoped_lock lock(mutex_);
  const harness_value& node =
      handles_.try_emplace(&value, harness_value{this, &value, std::move(path)}).first->second;
  const bool has_nothing_to_read =
      value.is_null() || (kind(node) >= HARNESS_VALUE_LIST && size(node) == 0);
  if (has_nothing_to_read && &value != &root_) read_.insert(node.path);
  return node;
}

const std::string& Arguments::keep(std::string text) {
  const std::scoped_lock lock(mutex_);
  return *texts_.insert(std::move(text)).first;
}

void Arguments::mark_read(const value::Value& value, const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const harness_value& node = handle(value, path);
  if (size(node) == 0) read_.insert(path);
  for (std::size_t i = 0; i < size(node); ++i) {
    const harness_value& element = at(node, i);
    mark_read(*element.value, element.path);
  }
}

std::string Arguments::read_text(const harness_value& node, const char* expected) {
  if (node.value->is_null() || kind(node) >= HARNESS_VALUE_LIST) refuse(node, expected);
  mark_read(*node.value, node.path);
  const auto written = written_.find(node.path);
  return written == written_.end() ? value::to_text(*node.value) : written->second.text;
}

}  // namespace harness::worker
