// The user's own options for sbatch.
#pragma once

#include <string>
#include <vector>

namespace harness::execute {

// Splits each text into words at spaces outside quotes. Nothing in it is expanded or run. Throws
// std::invalid_argument for an open quote, or an option that the harness has to set itself.
std::vector<std::string> read_sbatch_options(const std::vector<std::string>& texts);

}  // namespace harness::execute
