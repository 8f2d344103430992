#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/workspace.hpp"
#include "experiment/run.hpp"

namespace harness::cli {
namespace {

struct ListOptions {
  SuiteOptions suite;
  ShardOptions shards;

  void add_to(Command& command) {
    suite.add_to(command);
    shards.add_to(command);
  }
};

gate::ExitStatus list(const ListOptions& options) {
  const auto split = options.shards.split();
  Workspace workspace(options.suite.plugins);
  experiment::Run run(workspace.load_suite(options.suite), false, workspace.workers);
  if (split) run.narrow_to(execute::shard_of(run.outline(), *split));
  for (const suite::Case& one : run.suite().cases) print(base::one_line(one.id));
  return gate::ExitStatus::fine;
}

}  // namespace

void add_list(Program& program) {
  program.add("list", list, "Print the ids of a suite's cases",
              {{"harness list full --filter onnx", "See what a filter selects"},
               {"harness list full --shard 1/4", "See what a shard would run"}});
}

}  // namespace harness::cli
