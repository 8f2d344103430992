// What the commands that build revisions share.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cli/workspace.hpp"
#include "experiment/ab.hpp"
#include "revisions/builder.hpp"

namespace harness::cli {

struct RevisionOptions {
  std::string cache_size = "10GiB";
  bool one_layout = false;

  void add_to(Command& command);

  [[nodiscard]] std::unique_ptr<revisions::Builder> builder(const SuiteOptions& suite,
                                                            const ReportOptions& reports,
                                                            const Workspace& workspace) const;

  // A build's suite, as a side. Throws SuiteError, or std::invalid_argument if the build failed.
  [[nodiscard]] experiment::AbSide side_of(const revisions::Build& build, SuiteOptions options,
                                           Workspace& workspace,
                                           supervisor::PluginCatalog& catalog) const;
};

// For when a case has failed in a checkout.
void say_what_checkouts_lack(const revisions::Builder& builder);

// Says the same if `action` finds a suite there broken.
void explaining_failures(const revisions::Builder& builder, const std::function<void()>& action);

}  // namespace harness::cli
