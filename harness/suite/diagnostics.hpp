// Collects everything that is wrong with a suite, so that the user hears it all at once.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "suite/node.hpp"

namespace harness::suite {

using Names = std::vector<std::string>;

// Its text has a line for each mistake.
class SuiteError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Diagnostics {
 public:
  explicit Diagnostics(bool may_be_broken = false) : may_be_broken_(may_be_broken) {}

  // Whether something that a case needs may be missing without that being a mistake.
  [[nodiscard]] bool may_be_broken() const { return may_be_broken_; }

  // The same message at the same place is kept once, however many cases share it.
  void add(const Place& place, std::string message);

  // "'`what`' must be `expected`, not ...". It says nothing of an invalid node.
  void wrong_type(const Node& node, std::string_view what, std::string_view expected);

  // Whether `node` is of that kind. A null node is just absent, and anything else a mistake.
  bool expect(const Node& node, Node::Kind kind, std::string_view what);

  void check_keys(const Node& map, const Names& known, std::string_view where);

  // Whether the file exists. If not, a mistake that suggests a neighbour.
  bool expect_file(const Node& node, const std::filesystem::path& file, const Names& also = {});

  [[nodiscard]] bool empty() const { return all_.empty(); }

  // Throws SuiteError, unless there are none.
  void raise() const;

 private:
  bool may_be_broken_;
  std::set<std::tuple<std::string, int, int, std::string>> all_;
};

// "file:line:column".
std::string to_string(const Place& place);

// "; did you mean 'x'?" if one of `known` is close, else "; choose from a, b" if there are any.
std::string suggest(std::string_view wrong, const Names& known);

}  // namespace harness::suite
