// Replaces ${name} and ${env:NAME} in values.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"
#include "suite/size_limit.hpp"
#include "suite/yaml.hpp"

namespace harness::suite {

class Variables {
 public:
  // `definitions` is a map. A variable is expanded when first used, so one that is never used may
  // name an environment variable that isn't set.
  Variables(Node definitions, Diagnostics& diagnostics);

  // `locals` is a map of values, already expanded, that hide variables of the same name.
  Node expand(const Node& node, const Node& locals = {});

  [[nodiscard]] bool defines(const std::string& name) const { return definitions_.contains(name); }
  [[nodiscard]] bool was_used(const std::string& name) const { return values_.contains(name); }

  // What was read from the environment, by name.
  [[nodiscard]] const std::map<std::string, std::string>& environment() const {
    return environment_;
  }

 private:
  Node expand_tree(const Node& node, const Node& locals, Extent& extent, std::size_t depth);
  Node expand_scalar(const Node& node, const Node& locals);
  Node look_up(const std::string& name, const Place& place, const Node& locals);
  Node read_environment(const std::string& name, const Place& place);
  Node refuse(const Place& place, std::string message);

  std::map<std::string, Node> definitions_;
  Diagnostics& diagnostics_;
  SizeLimit size_limit_{"a suite's variables", diagnostics_};
  std::map<std::string, Node> values_;
  std::vector<std::string> expanding_;
  std::map<std::string, std::string> environment_;
};

// Whether any text in `node` has ${`name`}.
bool mentions(const Node& node, const std::string& name);

// What a suite must hold to mean this very text.
std::string escape_variables(std::string text);

}  // namespace harness::suite
