#include "suite/overrides.hpp"

#include <fmt/format.h>

#include "suite/yaml.hpp"

namespace harness::suite {

Node read_assignments(const std::string& option, const Names& assignments, Diagnostics& diagnostics,
                      bool are_yaml) {
  Node map{.kind = Node::Kind::map, .place = option_place(option)};
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos) {
      diagnostics.add(map.place, fmt::format("'{}' must have the form NAME=VALUE", assignment));
      continue;
    }
    const std::string name = assignment.substr(0, equals);
    const Place place = option_place(fmt::format("{} {}", option, name));
    std::erase_if(map.children, [&](const Node& earlier) { return earlier.key == name; });
    map.children.push_back({.key = name, .key_place = place});
    const std::string text = assignment.substr(equals + 1);
    map.children.back().take_value(are_yaml ? parse_yaml(text, place.source, diagnostics)
                                            : to_node(text, place));
  }
  return map;
}

Node read_names(const std::string& option, const Names& names) {
  return to_node(value::List(names.begin(), names.end()), option_place(option));
}

}  // namespace harness::suite
