// Running another program from a plugin.
#pragma once

#include <harness/plugin.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace harness::programs {

struct Program {
  std::vector<std::string> words;  // the first is looked for on PATH
  std::filesystem::path output;    // a file for its standard output
  std::vector<std::string> unset;  // variables that it doesn't inherit
  bool is_quiet = false;           // its standard error is dropped
};

// Waits for it. It keeps the worker's other streams, so the end of its stderr is in a failure's
// result. Throws harness::Error unless it exits with 0.
//
// With `exact_peak` it always gives the program's peak memory. Otherwise it starts it more quickly,
// and gives that only if it is well above the worker's own.
Usage run(const Program& program, bool exact_peak = false);

}  // namespace harness::programs
