#include "execute/gather.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/files.hpp"
#include "execute/job_folder.hpp"
#include "execute/parts.hpp"
#include "experiment/paired_case.hpp"

namespace harness::execute {
namespace {

using results::Case;
using results::Compared;
using results::Shard;

void fill_in(const std::string& id, std::vector<Case>& cases) {
  cases.push_back(
      {.id = id, .status = results::Status::skipped, .message = experiment::unfinished_case});
}

void fill_in(const std::string& id, std::vector<Compared>& rows) {
  rows.push_back(experiment::unfinished_row(id));
}

void fail_if_unfinished(Case& result, const std::string& why, const std::string& log) {
  if (result.status != results::Status::skipped || result.message != experiment::unfinished_case)
    return;
  result.status = results::Status::failed;
  result.message = why;
  result.stderr_tail = log;
}

void fail_if_unfinished(Compared& row, const std::string& why, const std::string& log) {
  if (row.reason != experiment::unfinished_row(row.id).reason) return;
  row.verdict = results::Verdict::failed;
  row.reason = log.empty() ? why : why + '\n' + log;
}

// Throws std::runtime_error, which says what is wrong with it.
template <class Document>
Document read_part(const std::filesystem::path& file, std::uint64_t index) {
  auto document = results::read_document(base::read_file(file));
  auto* part = std::get_if<Document>(&document);
  if (part == nullptr || !part->shard || part->shard->index != index)
    throw std::runtime_error("it is another run's");
  if (const auto damage = find_damage(*part)) throw std::runtime_error("it " + *damage);
  return std::move(*part);
}

template <class Document>
Document placeholder(const Document& blank, Shard shard, std::uint64_t index) {
  Document part = blank;
  part.complete = false;
  shard.index = index;
  shard.unmeasured.clear();
  std::set<std::string> ids = shard.own_ids();
  std::erase_if(part.cases, [&](const auto& one) { return ids.erase(one.id) == 0; });
  for (const std::string& id : ids) fill_in(id, part.cases);
  part.shard = std::move(shard);
  return part;
}

}  // namespace

template <class Document>
ShardResults<Document>::ShardResults(const Document& blank, const std::filesystem::path& folder) {
  const std::uint64_t count = blank.shard.value_or(Shard{}).count;
  std::map<std::uint64_t, Document> found;
  for (std::uint64_t index = 1; index <= count; ++index) {
    const std::filesystem::path file = shard_file(folder, index, count, "json");
    try {
      if (exists(file)) found.emplace(index, read_part<Document>(file, index));
    } catch (const std::runtime_error& error) {
      refusals_[index] = fmt::format("'{}' can't be used: {}", file.string(), error.what());
    }
  }

  // A plugin may list other cases on the nodes than here, or load only there.
  const bool is_seen_alike = std::ranges::any_of(
      found, [&](const auto& entry) { return !find_mismatch(blank, entry.second); });
  const Document model = is_seen_alike || found.empty() ? blank : found.begin()->second;
  for (std::uint64_t index = 1; index <= count; ++index) {
    const auto part = found.find(index);
    const auto mismatch = part == found.end() ? std::nullopt : find_mismatch(model, part->second);
    if (mismatch) refusals_[index] = "its results don't go with the other shards': " + *mismatch;
    parts_.push_back(part == found.end() || mismatch
                         ? placeholder(blank, model.shard.value_or(Shard{}), index)
                         : std::move(part->second));
  }
}

template <class Document>
std::vector<std::uint64_t> ShardResults<Document>::unfinished() const {
  std::vector<std::uint64_t> indices;
  for (std::uint64_t index = 1; index <= parts_.size(); ++index) {
    if (!parts_[index - 1].complete) indices.push_back(index);
  }
  return indices;
}

template <class Document>
void ShardResults<Document>::give_up(std::uint64_t index, const std::string& why,
                                     const std::string& log) {
  Document& part = parts_.at(index - 1);
  const std::string message = fmt::format("{}; --resume submits it again",
                                          refusals_.contains(index) ? refusals_.at(index) : why);
  for (auto& one : part.cases) fail_if_unfinished(one, message, log);
  part.complete = true;
}

template class ShardResults<results::Results>;
template class ShardResults<results::Comparison>;

}  // namespace harness::execute
