#include "cli/sharding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "execute/job_folder.hpp"
#include "suite/components.hpp"

namespace harness::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t usual_jobs = 16;

// 0 for anything but a count.
std::uint64_t count_in(const std::string& text) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(base::parse_int(text).value_or(0), 0));
}

std::string mark_of(const results::Shard& shard) {
  return '.' + execute::shard_stem(shard.index, shard.count);
}

}  // namespace

std::optional<execute::Split> split_of(const Options& options) {
  const ClusterOptions& given = options.cluster;
  execute::Split split{.together = given.together};
  if (const auto& text = given.job ? given.job : given.shard) {
    const std::vector<std::string> numbers = base::split(*text, '/');
    split.index = numbers.size() == 2 ? count_in(numbers[0]) : 0;
    if (split.index == 0 || split.index > count_in(numbers[1])) {
      throw std::invalid_argument(
          fmt::format("--shard must be I/N, with I from 1 to N, such as 1/4, not '{}'", *text));
    }
    split.count = count_in(numbers[1]);
  } else if (given.slurm) {
    split.count = given.shards ? count_in(*given.shards) : usual_jobs;
    if (split.count == 0) {
      throw std::invalid_argument(
          fmt::format("--shards must be a count, such as 4, not '{}'", given.shards.value_or("")));
    }
  } else if (!given.together.empty()) {
    throw std::invalid_argument("--together needs --shard or --slurm");
  } else {
    return std::nullopt;
  }
  return split;
}

std::string stem_of(const std::string& name, const std::optional<results::Shard>& shard) {
  constexpr std::size_t longest = 150;  // so that default_file() doesn't cut the mark off
  return shard ? name.substr(0, longest) + mark_of(*shard) : name;
}

void mark_report_paths(std::vector<suite::Reporter>& reporters, const Options& options,
                       const results::Shard& shard) {
  for (auto& [reporter, path] : reporters) {
    if (!path || *path == "-" || *path == "/dev/stderr" || fs::is_other(*path)) continue;
    const auto names_it = [&file = *path](const suite::ReportRequest& request) {
      return request.path && suite::report_path(*request.path, fs::current_path()) == file;
    };
    if (std::ranges::none_of(options.overrides.reports, names_it))
      path->replace_extension(mark_of(shard) + path->extension().string());
  }
}

}  // namespace harness::cli
