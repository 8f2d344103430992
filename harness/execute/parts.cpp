#include "execute/parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

namespace harness::execute {
namespace {

using results::Comparison;
using results::Results;
using results::Shard;
using Reason = std::optional<std::string>;

std::string metric_of(const results::Case& /*result*/) { return "time"; }
std::string metric_of(const results::Compared& row) { return row.metric; }

Reason other_commit(const std::optional<results::Git>& one,
                    const std::optional<results::Git>& other, const char* whose) {
  if (!one || !other || one->commit == other->commit) return std::nullopt;
  return fmt::format("{} from the commits {:.12} and {:.12}", whose, one->commit, other->commit);
}

Reason other_origin(const Results& one, const Results& other) {
  if (one.suite != other.suite)
    return fmt::format("they are of the suites '{}' and '{}'", one.suite, other.suite);
  return other_commit(one.git, other.git, "they are");
}

Reason other_origin(const Comparison& one, const Comparison& other) {
  if (Reason reason = other_commit(one.before.git, other.before.git, "their bases are"))
    return reason;
  return other_commit(one.after.git, other.after.git, "their new sides are");
}

Reason other_plan(const Shard& one, const Shard& other) {
  if (one.count != other.count)
    return fmt::format("they are from splits into {} and {} shards", one.count, other.count);
  if (one.plan == other.plan) return std::nullopt;
  std::map<std::string, int> seen;
  for (const Shard* shard : {&one, &other}) {
    for (const results::Placement& placed : shard->plan) ++seen[placed.id];
  }
  for (const auto& [id, times] : seen) {
    if (times == 1) return fmt::format("only one of their suites has the case '{}'", id);
  }
  return "they divide the cases differently, for their order, baselines, analyzers or --together";
}

Reason other_settings(const Shard& one, const Shard& other) {
  std::vector<std::string> names;
  for (const auto& [name, digest] : one.settings) {
    if (other.settings.contains(name) && other.settings.at(name) != digest) names.push_back(name);
  }
  if (names.empty()) return std::nullopt;
  return fmt::format("they differ in {}", fmt::join(names, ", "));
}

void expect_no_gap(const std::map<std::uint64_t, std::string>& given, std::uint64_t count) {
  constexpr std::size_t max_named = 10;
  std::vector<std::uint64_t> named;
  for (std::uint64_t index = 1; index <= count && named.size() < max_named; ++index) {
    if (!given.contains(index)) named.push_back(index);
  }
  if (named.empty()) return;
  const std::uint64_t unnamed = count - given.size() - named.size();
  throw std::invalid_argument(fmt::format("{} {}{} of {} {} missing; give every shard's JSON file",
                                          named.size() == 1 ? "shard" : "shards",
                                          fmt::join(named, ", "),
                                          unnamed > 0 ? fmt::format(" and {} more", unnamed) : "",
                                          count, named.size() == 1 ? "is" : "are"));
}

}  // namespace

template <class Document>
Reason find_damage(const Document& part) {
  if (!part.shard) return "isn't a shard; only what `--shard I/N` wrote can be merged";
  const Shard& shard = *part.shard;
  const auto is_shard = [&](std::uint64_t index) { return index >= 1 && index <= shard.count; };
  std::set<std::string> planned;
  const auto is_sound = [&](const results::Placement& placed) {
    return is_shard(placed.shard) && planned.insert(placed.id).second;
  };
  if (!is_shard(shard.index) || !std::ranges::all_of(shard.plan, is_sound))
    return "has a damaged \"shard\"";

  const std::set<std::string> own = shard.own_ids();
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& one : part.cases) {
    if (!own.contains(one.id))
      return fmt::format("has the case '{}', which isn't {}'s", one.id, shard.name());
    if (!seen.emplace(one.id, metric_of(one)).second)
      return fmt::format("has the case '{}' twice", one.id);
  }
  for (const std::string& id : own) {
    if (!seen.contains({id, "time"})) return fmt::format("lacks the case '{}'", id);
  }
  return std::nullopt;
}

template <class Document>
Reason find_mismatch(const Document& one, const Document& other) {
  if (!one.shard || !other.shard) return "they aren't both shards";
  if (Reason reason = other_origin(one, other)) return reason;
  if (Reason reason = other_plan(*one.shard, *other.shard)) return reason;
  return other_settings(*one.shard, *other.shard);
}

template <class Document>
void expect_whole(const std::vector<Part<Document>>& parts) {
  std::map<std::uint64_t, std::string> given;
  std::uint64_t count = 0;
  for (const auto& [name, part] : parts) {
    if (const Reason damage = find_damage(part))
      throw std::invalid_argument(fmt::format("'{}' {}", name, *damage));
    if (const Reason mismatch = find_mismatch(parts.front().document, part)) {
      throw std::invalid_argument(
          fmt::format("'{}' and '{}' aren't parts of one run: {}. Run every shard with the same "
                      "suite and options",
                      parts.front().name, name, *mismatch));
    }
    const Shard shard = part.shard.value_or(Shard{});
    if (const auto [earlier, is_new] = given.emplace(shard.index, name); !is_new) {
      throw std::invalid_argument(fmt::format("'{}' and '{}' overlap: both are {}; give just one",
                                              earlier->second, name, shard.name()));
    }
    if (!part.complete) {
      throw std::invalid_argument(
          fmt::format("'{}' is incomplete, since {} was interrupted; finish it with --resume", name,
                      shard.name()));
    }
    count = shard.count;
  }
  expect_no_gap(given, count);
}

template Reason find_damage(const Results&);
template Reason find_damage(const Comparison&);
template Reason find_mismatch(const Results&, const Results&);
template Reason find_mismatch(const Comparison&, const Comparison&);
template void expect_whole(const std::vector<Part<Results>>&);
template void expect_whole(const std::vector<Part<Comparison>>&);

}  // namespace harness::execute
