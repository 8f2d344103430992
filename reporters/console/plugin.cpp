#include <harness/plugin.hpp>

#include <cstdlib>

#include "console/progress.hpp"
#include "console/summary.hpp"

HARNESS_PLUGIN("console", HARNESS_VERSION);

static void console(harness::Report& report) {
  using namespace harness;
  const char* const no_color = std::getenv("NO_COLOR");
  reporters::Style style{.columns = report.terminal_columns(),
                         .details = report.param<bool>("details"),
                         .ranking = report.param<bool>("ranking")};
  style.colour = style.columns > 0 && (no_color == nullptr || *no_color == '\0');

  reporters::Progress progress(style);
  std::vector<std::string> files;
  while (const auto json = report.next_update()) {
    style.columns = report.terminal_columns();  // the window may have been resized
    const auto update = value::decode_json<results::Update>(*json);
    if (update.files) {
      files = *update.files;
    } else {
      report.write(progress.text_for(update));
    }
  }
  report.write(progress.end());
  std::visit([&](const auto& document) { report.write(console_summary(document, files, style)); },
             results::read_any_document(report.json()));
}
HARNESS_REPORTER(console)
    .help("Progress as the run goes, then one table, the failures and the conclusions")
    .live()
    .param("details", false, "Each case's counters, ranges, tables and warnings too")
    .param("ranking", false,
           "End with how much faster than the others the fastest of each baseline's cases ran")
    .param("files", true, "Say where the other reports are");
