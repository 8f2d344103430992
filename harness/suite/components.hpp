// Turns `use: PLUGIN/NAME` into the component that it names.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "suite/catalog.hpp"
#include "suite/diagnostics.hpp"
#include "suite/node.hpp"
#include "suite/suite.hpp"

namespace harness::suite {

class Components {
 public:
  // `folder` is the suite's.
  Components(Catalog& catalog, std::filesystem::path folder, Diagnostics& diagnostics)
      : catalog_(catalog), folder_(std::move(folder)), diagnostics_(diagnostics) {}

  // With no parameters yet. PLUGIN alone will do if it has just one component in that role.
  std::optional<Invocation> find(const Node& use, protocol::Role role, const Loading& loading);

  // These take a list whose items are a name, or a map with `use` and `params`. A later checker
  // replaces an earlier one of the same name.
  void add_checks(const Node& list, const Loading& loading, std::vector<Invocation>& checks);
  std::vector<Invocation> analyzers(const Node& list);
  // If `may_be_left_out`, one that the build left out is no mistake. Its plugin has a skip reason.
  std::vector<Reporter> reporters(const Node& list, bool may_be_left_out = false);

 private:
  std::optional<Invocation> read_item(const Node& item, protocol::Role role,
                                      const Loading& loading);

  Catalog& catalog_;
  std::filesystem::path folder_;
  Diagnostics& diagnostics_;
};

// A reporter's path as written: made absolute, unless it means standard output, which is "-".
std::filesystem::path report_path(const std::string& text, const std::filesystem::path& folder);

}  // namespace harness::suite
