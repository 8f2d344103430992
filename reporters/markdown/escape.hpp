// Users' text in Markdown.
#pragma once

#include <string>
#include <string_view>

namespace harness::reporters {

// Text that stays text anywhere inside a line. On GitHub and GitLab it mentions nobody, and refers
// or links to nothing.
std::string escaped(std::string_view raw);

}  // namespace harness::reporters
