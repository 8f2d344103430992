// What a suite says about making a checkout ready to run.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "suite/diagnostics.hpp"

namespace harness::suite {

struct Recipe {
  std::string command;  // for the shell; empty if there is nothing to build
  std::string shown;    // the same, with nothing from the environment
  std::vector<std::filesystem::path> shared;
  std::map<std::string, std::string> secrets;
};

// It loads no plugin, since none is built yet. Throws SuiteError.
Recipe read_recipe(const std::filesystem::path& file, const Names& vars);

}  // namespace harness::suite
