// Turns the entries under `benchmarks` into cases.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "suite/components.hpp"
#include "suite/matrix.hpp"
#include "suite/overrides.hpp"
#include "suite/size_limit.hpp"
#include "suite/variables.hpp"

namespace harness::suite {

class Entries {
 public:
  Entries(const Node& document, const Overrides& overrides, Variables& variables,
          Components& components, Catalog& catalog, Diagnostics& diagnostics);

  // Reads them all, and reports settings that reached none of them.
  std::vector<Case> read();

 private:
  void read_entry(const Node& entry);
  void add_sweeps(const Node& entry, const Invocation& benchmark, Node& axes,
                  const Node& other_axes = {});
  Node expand_for_case(const Node& node, const Node& entry, const Node& combination);
  results::Rules read_rules(const Node& entry, const Node& combination,
                            const Invocation* benchmark);
  Loading read_loading(const Node& entry, const Node& combination);
  Node read_use(const Node& entry, const Node& combination);
  Case read_common(const Node& entry, const Node& combination);
  Matrix read_matrix(const Node& entry, Node axes, const Invocation& benchmark);
  [[nodiscard]] bool is_parameter(const Node& axis, const Node& entry,
                                  const Invocation& benchmark) const;
  void read_threads_axis(const Node& entry, const Node& combination, Case& result);
  [[nodiscard]] std::vector<Node> measure_levels(const Node& entry, const Node& combination);
  std::string id_of(const Node& entry, const Node& combination);
  void read_baseline(const Node& entry, const Node& combination, const Node& axes, Case& result);
  void read_params(const Node& entry, const Node& combination, Invocation& benchmark);
  void read_env(const Node& entry, const Node& combination, Case& result);
  [[nodiscard]] bool has_python_axis(const Node& entry, const Node& combination) const;
  void read_python(const Node& entry, const Node& combination, Case& result);
  void add_case(const Node& entry, const Node& combination, const Node& baseline_axes, Case result);
  bool reaches(const Node& setting, const Invocation& benchmark);
  [[nodiscard]] Node layered(const Node& entry, const char* key);
  void report_unreached();

  const Node& document_;
  const Node& defaults_;
  const std::filesystem::path& folder_;
  Variables& variables_;
  Components& components_;
  Catalog& catalog_;
  Diagnostics& diagnostics_;
  SizeLimit size_limit_{"a suite's cases", diagnostics_};
  Node sets_;
  std::vector<Node> measure_overrides_;
  Node check_overrides_;
  Node command_line_{.kind = Node::Kind::map};  // a last level of `env` and `python`
  const Names& unnamed_axes_;
  std::set<const Node*> reached_;  // of the --set values and the defaults' params
  std::set<std::string> declared_;
  std::map<std::string, Place> ids_;
  std::vector<Node> baseline_ids_;  // as written
  Names given_vars_;
  Names overridden_axes_;       // by --set or --var
  bool has_rate_axis_ = false;  // in the entry that is being read
  std::vector<Case> cases_;
};

}  // namespace harness::suite
