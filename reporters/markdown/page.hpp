// Results as GitHub-flavoured Markdown.
#pragma once

#include <string>

#include "results/documents.hpp"

namespace harness::reporters {

std::string markdown_page(const results::Results& results);

// Short enough for a pull-request comment.
std::string markdown_page(const results::Comparison& comparison);

std::string markdown_page(const results::Bisection& bisection);
std::string markdown_page(const results::History& history);

}  // namespace harness::reporters
