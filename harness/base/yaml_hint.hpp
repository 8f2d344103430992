#pragma once

#include <optional>
#include <string>

namespace harness::base {

// The usual cause of a YAML syntax error on that line (from 0), to append to the parser's message.
std::optional<std::string> yaml_syntax_hint(const std::string& text, int line_number, int column);

}  // namespace harness::base
