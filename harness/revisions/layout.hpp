// One way to place a program's functions, drawn from a seed, in the terms of a linker.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace harness::revisions {

// The sections of code that a linker's map file names, but for those that seldom run.
std::vector<std::string> code_sections(std::string_view map);

// A section's place follows from its name and the seed alone. So two sides with one seed have the
// functions that they share in the same order, and at the same offsets in a cache line.
std::vector<std::string> in_drawn_order(std::vector<std::string> sections, std::uint32_t seed);

// For GNU ld and lld, as an addition to their own script.
std::string linker_script(const std::vector<std::string>& sections, std::uint32_t seed);

}  // namespace harness::revisions
