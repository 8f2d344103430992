// Gives a component its parameters: gathers what the user wrote, and checks it against what the
// component declares.
#pragma once

#include <filesystem>
#include <string_view>

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"
#include "suite/suite.hpp"

namespace harness::suite {

// The parameter that `key` names or, if it is dotted, starts with. Null if there is none.
const protocol::Parameter* find_parameter(const protocol::Component& component,
                                          std::string_view key);

class Params {
 public:
  // `place` is where the component is named, and `folder` the suite's.
  Params(Invocation& invocation, Place place, const std::filesystem::path& folder,
         Diagnostics& diagnostics);

  // Lays `setting` over the parameter that its key names, which may be dotted.
  void set(const Node& setting);

  // Fills in the invocation's parameters.
  void bind();

 private:
  Node* descend(Node& parent, const std::string& step, const Node& setting);
  [[nodiscard]] Node default_of(const protocol::Parameter& parameter) const;

  Invocation& invocation_;
  Place place_;
  const std::filesystem::path& folder_;
  Diagnostics& diagnostics_;
  Node values_{.kind = Node::Kind::map};
};

}  // namespace harness::suite
