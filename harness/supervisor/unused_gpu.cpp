#include "supervisor/unused_gpu.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "platform/gpus.hpp"

namespace harness::supervisor {

void settle_unused_gpu(results::Outcome& outcome, const platform::Guardian& guardian) {
  const auto is_about_it = [](const results::Finding& one) { return one.check == "unused-gpu"; };
  if (std::ranges::none_of(outcome.findings, is_about_it)) return;
  const auto& gpu = platform::compute_gpu(guardian);
  if (!gpu || outcome.process.gpus) {
    std::erase_if(outcome.findings, is_about_it);
    return;
  }
  for (results::Finding& finding : outcome.findings) {
    if (!is_about_it(finding)) continue;
    finding.message =
        fmt::format("it ran on the CPU, and not on {}: {}{}", gpu->name,
                    gpu->problem.empty() ? "" : gpu->problem + ". Also, ", finding.message);
  }
}

}  // namespace harness::supervisor
