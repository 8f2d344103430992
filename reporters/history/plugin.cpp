#include <harness/plugin.hpp>

HARNESS_PLUGIN("history", HARNESS_VERSION);

static void history(harness::Report& report) {
  const harness::Value document = report.document();
  if (document["schema"].as<std::string>() != "harness.results/1")
    report.skip("it files only runs");
  // Its cases would be there twice, once it is resumed.
  if (!document["complete"].as<bool>()) report.skip("the run was interrupted");
  report.write(report.json());
}
HARNESS_REPORTER(history)
    .help("Files the run's JSON in a folder, under a name of its own, for `harness history`")
    .extension("history/json");
