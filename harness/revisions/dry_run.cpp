#include "revisions/dry_run.hpp"

#include <stdexcept>

namespace harness::revisions {

DryRun dry_run(const supervisor::CaseLaunch& launch, const std::filesystem::path& recorder) {
  if (launch.spec.skip_reason) return {.outcome = *launch.spec.skip_reason};
  suite::Case once = launch.spec;
  once.rules.warmup = {.calls = 0};
  once.rules.rate.reset();
  once.rules.iterations = once.rules.samples = {1};
  const supervisor::CaseLaunch brief{launch.workers,  once, launch.folder,
                                     launch.settings, {},   {.purpose = protocol::Purpose::turns}};

  DryRun result;
  try {
    const platform::LoadRecord record(recorder);
    once.env = record.added_to(once.env);
    result.outcome = brief.measure();
    result.loaded = record.read(once.env);
    const results::Status status = result.outcome.status;
    if (status == results::Status::failed || status == results::Status::crashed)
      result.unrecorded = "its first process failed: " + result.outcome.message;
  } catch (const std::runtime_error& error) {
    result.unrecorded = error.what();
  }
  if (!result.unrecorded.empty()) {
    once.env = launch.spec.env;  // a failure may be the recorder's doing
    result.outcome = brief.measure();
    if (result.outcome.status != results::Status::ok) result.unrecorded.clear();
  }
  std::error_code gone;
  result.loaded.insert(std::filesystem::weakly_canonical(once.benchmark.call.library, gone));
  return result;
}

}  // namespace harness::revisions
