// Reads what a run's jobs have left, and stands in for what they haven't.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "results/comparison.hpp"

namespace harness::execute {

// A Document is Results or a Comparison.
template <class Document>
class ShardResults {
 public:
  // `blank` is the whole as it is before anything has run, with the record of its first shard.
  ShardResults(const Document& blank, const std::filesystem::path& folder);

  // The shards that have no complete results.
  [[nodiscard]] std::vector<std::uint64_t> unfinished() const;

  // Fails the cases that the shard didn't finish.
  void give_up(std::uint64_t index, const std::string& why, const std::string& log);

  [[nodiscard]] std::vector<Document> take_parts() { return std::move(parts_); }

 private:
  std::vector<Document> parts_;  // one for each shard
  std::map<std::uint64_t, std::string> refusals_;
};

}  // namespace harness::execute
