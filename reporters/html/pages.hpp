// What each kind of page shows, and in what order.
#pragma once

#include "html/document.hpp"
#include "results/documents.hpp"

namespace harness::reporters::html {

// Of a case's row, by its place in the document.
inline std::string anchor_of(std::size_t index) { return "case-" + std::to_string(index + 1); }

Document document_of(const results::Results& run);
Document document_of(const results::Comparison& comparison);
Document document_of(const results::Bisection& bisection);
Document document_of(const results::History& history);

}  // namespace harness::reporters::html
