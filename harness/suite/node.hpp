// A suite's YAML as a tree that remembers where and how everything was written.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.hpp"

namespace harness::suite {

struct Source {
  std::string label;             // a file as the user would type it, or an option such as --set
  std::filesystem::path folder;  // where its relative paths start
  bool is_file = false;
};

struct Place {
  std::shared_ptr<const Source> source;
  int line = 0;  // from 1; 0 for the source as a whole
  int column = 0;
};

// A place on the command line.
Place option_place(std::string label);

struct Node {
  enum class Kind : std::uint8_t {
    null,
    scalar,
    list,
    map,
    invalid,  // its mistake has been reported; say no more about it
  };

  Kind kind = Kind::null;
  Place place;
  std::string text;                        // a scalar's
  std::optional<std::string> public_text;  // if that came from the environment: as written
  bool quoted = false;
  bool is_default = false;  // the plugin's, not the user's
  std::vector<Node> children;
  std::string key;  // in the map that holds it
  Place key_place;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }

  // A map's child, or null.
  [[nodiscard]] const Node* find(std::string_view name) const;
  [[nodiscard]] Node* find(std::string_view name);

  // The same, but a null node if there is none.
  const Node& operator[](std::string_view name) const;

  // Makes `other` the value of this node, which keeps its key.
  void take_value(Node other);

  // Lays `other` over this node: maps merge key by key, and anything else replaces.
  void overlay(const Node& other);

  // The value as written, with nothing from the environment. Lists and maps are in flow style.
  [[nodiscard]] std::string shown() const;
};

// Data that no user wrote, such as a parameter's default.
Node to_node(const value::Value& value, const Place& place);

}  // namespace harness::suite
