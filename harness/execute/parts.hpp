// Whether documents are the parts of one whole. A Document is Results or a Comparison.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/comparison.hpp"

namespace harness::execute {

template <class Document>
struct Part {
  std::string name;  // for messages
  Document document;
};

// Why it isn't a shard with just the cases that its own plan gives it, as in "lacks the case 'a'".
template <class Document>
std::optional<std::string> find_damage(const Document& part);

// Why two shards aren't of one whole, as in "they differ in parameters".
template <class Document>
std::optional<std::string> find_mismatch(const Document& one, const Document& other);

// Throws std::invalid_argument unless each shard of one whole is there once, and complete.
template <class Document>
void expect_whole(const std::vector<Part<Document>>& parts);

}  // namespace harness::execute
