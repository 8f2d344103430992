#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/sharding.hpp"
#include "cli/workspace.hpp"

namespace harness::cli {

gate::ExitStatus list(const Options& options) {
  const auto split = split_of(options);
  Workspace workspace(options);
  suite::Suite suite = workspace.load_suite(options);
  if (split) execute::narrow(suite, execute::shard_of(suite, false, *split));
  for (const suite::Case& one : suite.cases) print(base::one_line(one.id));
  return gate::ExitStatus::fine;
}

}  // namespace harness::cli
