#include <fmt/format.h>

#include <set>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/workspace.hpp"

namespace harness::cli {
namespace {

gate::ExitStatus check(const SuiteOptions& options) {
  Workspace workspace(options.plugins);
  const suite::Suite suite = workspace.load_suite(options);

  bool would_fail = false;
  std::set<std::string> said;
  const auto tell = [&](const std::optional<results::Outcome>& skip_reason) {
    if (!skip_reason || !said.insert(skip_reason->message).second) return;
    would_fail = would_fail || is_failure(skip_reason->status);
    base::log(is_failure(skip_reason->status) ? base::Level::error : base::Level::warning,
              supervisor::explain(*skip_reason));
  };
  for (const suite::Case& one : suite.cases) tell(one.skip_reason);
  for (const suite::Invocation& analyzer : suite.analyzers) tell(analyzer.plugin->skip_reason);
  if (would_fail) return gate::ExitStatus::case_failed;

  const std::size_t count = suite.cases.size();
  print(fmt::format("{}: {} case{}, no mistakes", options.name, count, count == 1 ? "" : "s"));
  return gate::ExitStatus::fine;
}

}  // namespace

void add_check(Program& program) {
  program.add("check", check, "Find the mistakes in a suite without running it",
              {{"harness check suite.yaml --plugin-path build",
                "Check a suite against the plugins just built"}});
}

}  // namespace harness::cli
