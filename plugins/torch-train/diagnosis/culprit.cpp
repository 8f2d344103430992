#include "culprit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace torch_train {
namespace {

using Ops = std::vector<OpCost>;

Ops ops_in(const Case* result, std::initializer_list<std::string_view> phases) {
  Ops ops = facts_of(result).ops;
  std::erase_if(ops, [&](const OpCost& op) { return std::ranges::count(phases, op.phase) == 0; });
  return ops;
}

std::optional<std::string> costliest(const Ops& ops) {
  const auto op = std::ranges::max_element(ops, {}, &OpCost::seconds);
  if (op == ops.end() || op->seconds <= 0) return std::nullopt;
  const std::string time = harness::results::format(harness::Seconds(op->seconds));
  if (op->name.empty())
    return fmt::format("code outside any op, such as Python's ({}), at {}", op->phase, time);
  return fmt::format("{} ({}{}{}), at {}", op->name, op->phase,
                     op->module.empty() ? "" : ", such as in " + op->module,
                     op->shapes.empty() ? "" : ", shapes " + op->shapes, time);
}

// What each op takes beyond its time in `before`. The user's own step is one phase for them all.
Ops added_ops(const Case* after, const Case* before) {
  Ops ops = facts_of(after).ops;
  const Ops earlier = facts_of(before).ops;
  for (OpCost& op : ops) {
    for (const OpCost& was : earlier) {
      const bool is_same_place =
          was.phase == op.phase || (op.phase == "step" && was.phase != "backward");
      if (was.name == op.name && is_same_place) op.seconds -= was.seconds;
    }
  }
  std::erase_if(ops,
                [](const OpCost& op) { return op.phase == "data wait" || op.phase == "transfer"; });
  return ops;
}

// By its share, since its time is no part of the stall: workers share that out.
std::optional<std::string> loading_culprit(const Facts& facts) {
  const auto text = [](const LoadingShare& one) {
    return fmt::format("{}, at {:.0f}% of loading", one.name, 100 * one.share);
  };
  if (facts.loading.empty()) return std::nullopt;
  if (facts.transforms.empty()) return text(facts.loading.front());
  double outside_transforms = 1;
  for (const LoadingShare& transform : facts.transforms) outside_transforms -= transform.share;
  // The costliest function may itself be inside a transform.
  const LoadingShare& transform = facts.transforms.front();
  if (transform.share >= std::min(outside_transforms, facts.loading.front().share))
    return "the transform " + text(transform);
  return fmt::format("{}. The costliest transform is {}", text(facts.loading.front()),
                     text(transform));
}

std::optional<std::string> input_culprit(const StageCases& cases, const Split& split) {
  if (split.waiting.value() < split.time_of(Part::input) / 2)
    return costliest(ops_in(cases.iteration, {"transfer"}));
  for (const Case* dataload : cases.dataloads) {
    if (auto found = loading_culprit(facts_of(dataload))) return found;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_culprit(const StageCases& cases, const Split& split, Part part) {
  const Case* const loss = cases.loss != nullptr ? cases.loss : cases.deterministic_loss;
  switch (part) {
    case Part::compute:
      return costliest(ops_in(cases.compute, {"forward", "backward", "step"}));
    case Part::optimizer:
      return costliest(ops_in(cases.compute, {"optimizer"}));
    case Part::loss:
      return costliest(ops_in(loss, {"loss", loss_backward}));
    case Part::determinism:
      return costliest(added_ops(cases.deterministic_loss, cases.loss));
    case Part::input:
      return input_culprit(cases, split);
    case Part::stalls:
      if (const auto place = facts_of(cases.iteration).stall) return place->line;
      return std::nullopt;
    case Part::unexplained:
      break;
  }
  return costliest(added_ops(cases.iteration, loss != nullptr ? loss : cases.compute));
}

}  // namespace torch_train
