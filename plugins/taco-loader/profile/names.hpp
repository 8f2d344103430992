// What the benchmarks call the things that the summary reads back from their results.
#pragma once

namespace taco {

inline constexpr const char* cold_title = "Kind of cold";
inline constexpr const char* page_cache_item = "page cache";
inline constexpr const char* whole_counter = "whole";
inline constexpr const char* cold_prefix = "cold_";
inline constexpr const char* samples_counter = "samples";
inline constexpr const char* wall_time_counter = "wall_time";
inline constexpr const char* rate_counter = "samples_per_second";

}  // namespace taco
