// The two roles that read finished results.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "context.hpp"

namespace harness {

// An analyzer looks across cases. Its findings and sections stand at the top of the results.
class Analysis : public Context {
 public:
  using Context::Context;

  // The results or comparison as JSON text; its "schema" says which.
  [[nodiscard]] std::string_view json() const {
    return detail::require(detail::host->document(handle()));
  }

  // The same, parsed. Each call parses it again.
  [[nodiscard]] Value document() const {
    return Value(detail::host->parse_json(handle(), detail::host->document(handle())));
  }
};

class Report : public Analysis {
 public:
  using Analysis::Analysis;

  // Appends to the report. A file appears, whole, once the reporter has returned.
  void write(std::string_view text) {
    detail::require(detail::host->write(handle(), text.data(), text.size()));
  }

  // For a live reporter: waits for the run's next update, a JSON object. Nothing when it has ended.
  [[nodiscard]] std::optional<std::string> next_update() {
    const char* update = detail::host->next_update(handle());
    if (update == nullptr) return std::nullopt;
    return update;
  }

  // The width of the terminal that the report goes to, or 0 if it isn't one.
  [[nodiscard]] unsigned terminal_columns() const {
    return detail::host->terminal_columns(handle());
  }
};

}  // namespace harness
