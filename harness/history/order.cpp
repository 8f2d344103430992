#include "history/order.hpp"

#include <boost/date_time/posix_time/posix_time.hpp>

#include <algorithm>
#include <map>
#include <numeric>

namespace harness::history {
namespace {

// Google Benchmark writes the local time, with its offset from UTC. Empty text comes first.
boost::posix_time::ptime moment_of(std::string date) try {
  using namespace boost::posix_time;
  constexpr std::size_t day = 10, day_and_time = 19;
  date.at(day) = ' ';
  const std::size_t zone = std::min(date.find_first_of("Z+-", day_and_time), date.size());
  const bool has_offset = zone + 1 < date.size();
  return time_from_string(date.substr(0, zone)) -
         (has_offset ? duration_from_string(date.substr(zone)) : time_duration(0, 0, 0));
} catch (const std::exception&) {
  return {boost::posix_time::min_date_time};
}

std::string commit_of(const StoredRun& run) {
  const std::string commit = run.header.git.value_or(results::Git{}).commit;
  return commit.find_first_not_of("0123456789abcdef") == std::string::npos ? commit : "";
}

// Parents come before their children, and otherwise the commits go by their dates.
std::map<std::string, std::size_t> places_in(const revisions::Repository& repository,
                                             const std::vector<StoredRun>& runs) {
  std::map<std::string, std::size_t>
      places;  // by the hashes as the runs have them, maybe shortened
  std::string wanted;
  for (const StoredRun& run : runs) {
    const std::string commit = commit_of(run);
    if (!commit.empty() && places.emplace(commit, 0).second) wanted += commit + '\n';
  }
  std::map<std::string, std::size_t> found;
  for (const std::string& commit :
       repository.list({"rev-list", "--date-order", "--reverse", "--ignore-missing", "--stdin"},
                       '\n', wanted)) {
    constexpr std::size_t shortest = 4;
    const std::size_t place = found.size();
    const std::string start = commit.substr(0, shortest);
    for (auto named = places.lower_bound(start);
         named != places.end() && named->first.starts_with(start); ++named) {
      if (commit.starts_with(named->first)) found.emplace(named->first, place);
    }
  }
  return found;
}

}  // namespace

Order order_of(const std::vector<StoredRun>& runs,
               const std::vector<revisions::Repository>& repositories) {
  Order order{.runs = std::vector<std::size_t>(runs.size())};
  std::iota(order.runs.begin(), order.runs.end(), 0);
  std::vector<boost::posix_time::ptime> moments;
  moments.reserve(runs.size());
  for (const StoredRun& run : runs) moments.push_back(moment_of(run.header.date));
  std::ranges::stable_sort(order.runs, {}, [&](std::size_t run) { return moments[run]; });

  std::map<std::string, std::size_t> places;
  for (const revisions::Repository& repository : repositories) {
    if (auto own = places_in(repository, runs); own.size() > places.size()) places = std::move(own);
  }
  const auto is_placed = [&](std::size_t run) { return places.contains(commit_of(runs[run])); };
  std::vector<std::size_t> placed;
  std::ranges::copy_if(order.runs, std::back_inserter(placed), is_placed);
  std::ranges::stable_sort(placed, {},
                           [&](std::size_t run) { return places.at(commit_of(runs[run])); });
  for (std::size_t& run : order.runs) {
    if (is_placed(run)) run = placed[order.by_commit++];
  }
  return order;
}

}  // namespace harness::history
