// The options that split a suite, checked, and where a shard's files go.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "execute/split.hpp"

namespace harness::cli {

// For --shard, --slurm and its jobs. Under --slurm the count is the most that is wanted.
std::optional<execute::Split> split_of(const Options& options);

// "NAME.shard-1-of-4", or NAME itself if there is no shard.
std::string stem_of(const std::string& name, const std::optional<results::Shard>& shard);

// Puts the shard in the paths that a suite gives its reports, or the shards would overwrite each
// other's. Those from the command line stay.
void mark_report_paths(std::vector<suite::Reporter>& reporters, const Options& options,
                       const results::Shard& shard);

}  // namespace harness::cli
