#include "base/yaml_hint.hpp"

#include <sstream>
#include <string_view>

namespace harness::base {
namespace {

// The brackets that it opens, less those that it closes.
int depth_of(const std::string& text) {
  int depth = 0;
  for (const char c : text)
    depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
  return depth;
}

}  // namespace

std::optional<std::string> yaml_syntax_hint(const std::string& text, int line_number, int column) {
  std::istringstream lines(text);
  std::string line;
  int depth = 0;
  for (int index = 0; index <= line_number; ++index) {
    depth += depth_of(line);
    line.clear();
    std::getline(lines, line);
  }
  if (text.find(":\u00a0") != std::string::npos)
    return "; replace the no-break space after a colon";
  if (text.starts_with("```") || line.starts_with("```")) return "; remove the Markdown fence";
  if (line.find("${") != std::string::npos && line.find_first_of("{[") < line.find("${"))
    return R"(; inside {...} or [...] a variable needs quotes: "${name}")";
  if (line.find('\t') < line.find_first_not_of(" \t")) return "; indent with spaces, not tabs";
  const auto at = static_cast<std::size_t>(column);
  depth += depth_of(line.substr(0, at));
  const std::string_view special = depth > 0 ? "?*@`%|>&[{:" : "*@`%";
  if (at < line.size() && special.find(line[at]) != std::string_view::npos)
    return std::string("; YAML gives '") + line[at] +
           "' a meaning here, so put text that has one in quotes";
  return std::nullopt;
}

}  // namespace harness::base
