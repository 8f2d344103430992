#include "culprit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

#include "../profile_tables.hpp"

namespace torch_train {
namespace {

using harness::Seconds;
using harness::value::to_text;
using Row = std::vector<harness::value::Value>;

struct Op {
  std::string name, phase, module, shapes;
  Seconds time{0};
};

std::span<const Row> rows_of(const Case* result, const char* title) {
  if (result == nullptr) return {};
  const auto section =
      std::ranges::find(result->sections, title, &harness::results::Section::title);
  return section == result->sections.end() ? std::span<const Row>() : std::span(section->rows);
}

std::vector<Op> ops_of(const Case* result) {
  std::vector<Op> ops;
  for (const Row& row : rows_of(result, ops_title)) {
    ops.push_back({to_text(row.at(0)), to_text(row.at(1)), to_text(row.at(5)), to_text(row.at(6)),
                   Seconds(row.at(2).number().value_or(0))});
  }
  return ops;
}

std::optional<std::string> costliest(const std::vector<Op>& ops) {
  const auto op = std::ranges::max_element(ops, {}, &Op::time);
  if (op == ops.end() || op->time <= Seconds(0)) return std::nullopt;
  const std::string time = harness::results::format(op->time);
  if (op->name == no_op)
    return fmt::format("code outside any op, such as Python's ({}), at {}", op->phase, time);
  return fmt::format("{} ({}{}{}), at {}", op->name, op->phase,
                     op->module.empty() ? "" : ", such as in " + op->module,
                     op->shapes.empty() ? "" : ", shapes " + op->shapes, time);
}

// What each op takes beyond its time in `before`. The user's own step is one phase for them all.
std::vector<Op> added_ops(const Case* after, const Case* before) {
  std::vector<Op> ops = ops_of(after);
  const std::vector<Op> earlier = ops_of(before);
  for (Op& op : ops) {
    for (const Op& was : earlier) {
      const bool is_same_place =
          was.phase == op.phase || (op.phase == "step" && was.phase != "backward");
      if (was.name == op.name && is_same_place) op.time -= was.time;
    }
  }
  std::erase_if(ops,
                [](const Op& op) { return op.phase == "data wait" || op.phase == "transfer"; });
  return ops;
}

std::optional<std::string> input_culprit(const StageCases& cases) {
  // Not by the profile, whose few steps may fall between the workers' bursts.
  const auto time_in = [&](const char* name) {
    const auto& all = cases.iteration->ranges;
    const auto found = std::ranges::find(all, name, &harness::results::Range::name);
    return found == all.end() ? Seconds(0) : found->times.mean;
  };
  if (time_in("transfer") > time_in("data wait")) {
    std::vector<Op> ops = ops_of(cases.iteration);
    std::erase_if(ops, [](const Op& op) { return op.phase != "transfer"; });
    return costliest(ops);
  }
  for (const Case* dataload : cases.dataloads) {
    const auto rows = rows_of(dataload, loading_title);
    if (rows.empty()) continue;
    // Its time is no part of the stall: the profiler lengthens it, and workers share it out.
    return fmt::format("{}, at {:.0f}% of loading", to_text(rows[0].at(0)),
                       100 * rows[0].at(2).number().value_or(0));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_culprit(const StageCases& cases, Part part) {
  const Case* const loss = cases.loss != nullptr ? cases.loss : cases.deterministic_loss;
  switch (part) {
    case Part::compute:
      return costliest(ops_of(cases.compute));
    case Part::loss: {
      std::vector<Op> ops = ops_of(loss);
      std::erase_if(ops,
                    [](const Op& op) { return op.phase != "loss" && op.phase != loss_backward; });
      return costliest(ops);
    }
    case Part::determinism:
      return costliest(added_ops(cases.deterministic_loss, cases.loss));
    case Part::input:
      return input_culprit(cases);
    case Part::unexplained:
      break;
  }
  return costliest(added_ops(cases.iteration, loss != nullptr ? loss : cases.compute));
}

}  // namespace torch_train
