// A first, untimed process of a case, which shows whether it runs and which code it loads.
#pragma once

#include <filesystem>

#include "platform/load_record.hpp"
#include "supervisor/case_process.hpp"

namespace harness::revisions {

struct DryRun {
  results::Outcome outcome;  // of one call
  platform::Files loaded;
  std::string unrecorded;  // why `loaded` has no more than the plugin, if so
};

// Throws Interrupted.
DryRun dry_run(const supervisor::CaseLaunch& launch, const std::filesystem::path& recorder);

}  // namespace harness::revisions
