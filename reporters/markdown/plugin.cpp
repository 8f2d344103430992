#include <harness/plugin.hpp>

#include "markdown/page.hpp"

HARNESS_PLUGIN("markdown", HARNESS_VERSION);

static void markdown(harness::Report& report) {
  std::visit(
      [&](const auto& document) { report.write(harness::reporters::markdown_page(document)); },
      harness::results::read_any_document(report.json()));
}
HARNESS_REPORTER(markdown).help("A page with every table, section and finding").extension("md");
