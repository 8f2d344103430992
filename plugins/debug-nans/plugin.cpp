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

// Nothing if the op is sound.
std::optional<std::string> fault_of(const harness::Event& op, bool minds_infinity) {
  const bool is_whole_op = op.kind == harness::EventKind::op;
  if (!is_whole_op && !op.cause.empty()) {  // its runtime found the fault, and showed no tensor
    if (op.cause != "NaN" && !minds_infinity) return std::nullopt;
    return fmt::format("{} gave {}",
                       harness::checking::place_of({.name = op.name, .scope = op.scope}), op.cause);
  }
  for (const harness::Tensor& output : op.outputs) {
    const Tally tally = scan(output);
    if (tally.nans == 0 && (tally.infinities == 0 || !minds_infinity)) continue;
    const Count counted = tally.nans > 0 ? &Tally::nans : &Tally::infinities;
    return fmt::format("{} gave {} in {} of {} elements; {}", harness::checking::place_of(op),
                       tally.nans > 0 ? "NaN" : "Inf", tally.*counted, output.elements(),
                       is_whole_op ? account_of_inputs(op, counted)
                                   : "no watched op made it, so look at the data too");
  }
  return std::nullopt;
}

void check_ops(harness::Check& check) {
  const bool minds_infinity = check.param<bool>("inf");
  const auto inspect = [&](const harness::Event& op) {
    const auto fault = fault_of(op, minds_infinity);
    if (fault) check.finding(harness::Severity::error, *fault);
    return !fault;
  };
  harness::checking::watch_ops(check, "Checked by debug-nans", inspect,
                               {harness::EventKind::op, harness::EventKind::numbers});
}

}  // namespace

HARNESS_CHECKER(check_ops)
    .name("debug-nans")
    .help("Stops at the first op that gives a NaN, forward or backward")
    .with(harness::checking::declare_steps)
    .param("inf", false, "Stop at an infinity too, even one that a mask means");

}  // namespace debug_nans
