// Decides where each report goes, and makes sure before the run that it can.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "report/reporting.hpp"
#include "suite/suite.hpp"

namespace harness::report {

// FOLDER/SUITE.EXTENSION, whatever characters the suite's name has.
std::filesystem::path default_file(const std::string& folder, const std::string& suite_name,
                                   const std::string& extension);

// Its extension is FOLDER/EXTENSION, and its path is a folder, in which each report is a new file.
bool keeps_every_report(const suite::Invocation& reporter);

// Creates the folders. Throws if a file can't be written, is wanted twice, or is an input or the
// journal.
std::vector<Output> plan_outputs(const std::vector<suite::Reporter>& reporters,
                                 const std::string& folder, const std::string& suite_name,
                                 const std::vector<std::filesystem::path>& inputs);

}  // namespace harness::report
