#include "base/yaml_hint.hpp"

#include <sstream>

namespace harness::base {

std::optional<std::string> yaml_syntax_hint(const std::string& text, int line_number) {
  std::istringstream lines(text);
  std::string line;
  for (int index = 0; index <= line_number; ++index) {
    line.clear();
    std::getline(lines, line);
  }
  if (text.find(":\u00a0") != std::string::npos)
    return "; replace the no-break space after a colon";
  if (text.starts_with("```") || line.starts_with("```")) return "; remove the Markdown fence";
  if (line.find("${") != std::string::npos && line.find_first_of("{[") < line.find("${"))
    return R"(; inside {...} or [...] a variable needs quotes: "${name}")";
  if (line.find('\t') < line.find_first_not_of(" \t")) return "; indent with spaces, not tabs";
  return std::nullopt;
}

}  // namespace harness::base
