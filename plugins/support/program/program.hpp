// Running another program from a plugin.
#pragma once

#include <harness/plugin.hpp>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/spawn.hpp"

namespace harness::programs {

struct Ended {
  int status = 0;
  Usage usage;
};

// Starts it, calls `meanwhile` if there is one, and waits for it. It keeps the worker's other
// streams, so the end of its stderr is in a failure's result. Throws harness::Error if it can't
// start, or if a signal kills it.
//
// With `exact_peak` it always gives the program's peak memory. Otherwise it starts it more quickly,
// and gives that only if it is well above the worker's own.
Ended run_to_end(const base::Launch& launch, bool exact_peak,
                 const std::function<void()>& meanwhile = {});

struct Program {
  std::vector<std::string> words;  // the first is looked for on PATH
  std::filesystem::path output;    // a file for its standard output
  std::vector<std::string> unset;  // variables that it doesn't inherit
  bool is_quiet = false;           // its standard error is dropped
};

// Likewise, but it also throws unless the program exits with 0.
Usage run(const Program& program, bool exact_peak = false);

}  // namespace harness::programs
