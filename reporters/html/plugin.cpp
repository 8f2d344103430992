#include <harness/plugin.hpp>

#include "html/pages.hpp"

HARNESS_PLUGIN("html", HARNESS_VERSION);

static void html(harness::Report& report) {
  using harness::reporters::html::document_of;
  std::visit([&](const auto& content) { report.write(page(document_of(content))); },
             harness::results::read_any_document(report.json()));
}
HARNESS_REPORTER(html).help("One page with charts, which works offline").extension("html");
