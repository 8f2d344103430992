// The names in a program's listing of its benchmarks.
#pragma once

#include <string>
#include <vector>

namespace harness::gbench {

// `banner` is what the program prints when it lists nothing. The listing has as many lines of that
// around its names, though their text may differ, as a time or a process id does.
std::vector<std::string> names_in(const std::string& listing, const std::string& banner);

}  // namespace harness::gbench
