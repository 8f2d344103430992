#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include "checking/checking.hpp"
#include "scan.hpp"

HARNESS_PLUGIN("debug-nans", HARNESS_VERSION);

namespace debug_nans {
namespace {

using Count = std::int64_t Tally::*;

// "inputs of shape [4, 8], [8]; they had none", or which of them had some.
std::string account_of_inputs(const harness::Event& op, Count counted) {
  if (op.inputs.empty()) return "it has no inputs";
  std::vector<std::vector<std::int64_t>> shapes;
  std::string blame;
  for (const harness::Tensor& input : op.inputs) {
    const std::int64_t count = scan(input).*counted;
    if (count > 0 && blame.empty()) {
      blame = fmt::format("{} already in input {}{}",
                          count == 1 ? "1 was" : fmt::format("{} were", count), shapes.size(),
                          input.is_parameter ? ", a parameter" : "");
    }
    shapes.push_back(input.shape);
  }
  constexpr std::size_t most = 6;  // an optimizer's op may take every parameter
  const bool is_cut = shapes.size() > most;
  if (is_cut) shapes.resize(most);
  return fmt::format("its inputs have the shapes {}{}, and {}", fmt::join(shapes, ", "),
                     is_cut ? "…" : "", blame.empty() ? "there was none in them" : blame);
}

void check_ops(harness::Check& check) {
  const bool minds_infinity = check.param<bool>("inf");
  harness::checking::watch_ops(check, "Checked by debug-nans", [&](const harness::Event& op) {
    for (const harness::Tensor& output : op.outputs) {
      const Tally tally = scan(output);
      if (tally.nans == 0 && (tally.infinities == 0 || !minds_infinity)) continue;
      const Count counted = tally.nans > 0 ? &Tally::nans : &Tally::infinities;
      check.finding(harness::Severity::error,
                    fmt::format("{} gave {} in {} of {} elements; {}",
                                harness::checking::place_of(op), tally.nans > 0 ? "NaN" : "Inf",
                                tally.*counted, output.elements(), account_of_inputs(op, counted)));
      return false;
    }
    return true;
  });
}

}  // namespace

HARNESS_CHECKER(check_ops)
    .name("debug-nans")
    .help("Stops at the first op that gives a NaN, forward or backward")
    .with(harness::checking::declare_steps)
    .param("inf", false, "Stop at an infinity too, even one that a mask means");

}  // namespace debug_nans
