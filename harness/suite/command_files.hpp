// The programs and scripts that a case's commands name.
#pragma once

#include <filesystem>
#include <set>

#include "suite/suite.hpp"

namespace harness::suite {

// Data files are left out, since a command may write them. `folder` is the suite's.
std::set<std::filesystem::path> command_files(const Case& spec,
                                              const std::filesystem::path& folder);

}  // namespace harness::suite
