#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "checking/checking.hpp"

HARNESS_PLUGIN("rank-promotion", HARNESS_VERSION);

namespace {

// By PyTorch's and ONNX's names: aten::add_, aten::__and__ and Add are add, and and add.
bool broadcasts(std::string op) {
  static const std::vector<std::string> names = harness::base::split(
      "add sub subtract rsub mul multiply div divide true_divide floor_divide fmod mod remainder "
      "pow float_power addcdiv addcmul atan2 arctan2 copysign hypot lerp logaddexp xlogy sum "
      "eq equal ne not_equal ge greater_equal greaterorequal gt greater le less_equal lessorequal "
      "lt less isclose and or xor logical_and logical_or logical_xor bitwise_and bitwise_or "
      "max maximum fmax min minimum fmin clamp clip clamp_min clamp_max where masked_fill "
      "broadcast_tensors dist pairwise_distance cosine_similarity huber_loss kl_div l1_loss "
      "mse_loss smooth_l1_loss poisson_nll_loss hinge_embedding_loss",
      ' ');
  op.erase(0, op.rfind(':') + 1);
  op.erase(0, op.find_first_not_of('_'));
  op.erase(op.find_last_not_of('_') + 1);
  return std::ranges::count(names, harness::base::lower_case(op)) > 0;
}

// A number has no shape to get wrong, and a layer means to broadcast its own weights.
bool is_data(const harness::Tensor& tensor) {
  return tensor.elements() != 1 && !tensor.is_parameter;
}

void check_ops(harness::Check& check) {
  std::set<std::tuple<std::string, std::string, std::string, std::size_t, std::size_t>> reported;
  harness::checking::watch_ops(check, "Checked by rank-promotion", [&](const harness::Event& op) {
    const auto first = std::ranges::find_if(op.inputs, is_data);
    const auto other = std::find_if(first, op.inputs.end(), [&](const harness::Tensor& input) {
      return is_data(input) && input.shape.size() != first->shape.size();
    });
    if (other != op.inputs.end() && broadcasts(op.name) &&
        reported.emplace(op.name, op.scope, op.phase, first->shape.size(), other->shape.size())
            .second) {
      check.finding(
          harness::Severity::warning,
          fmt::format("{} broadcasts {} against {}, which differ in rank; if that is meant, "
                      "give both the same rank",
                      harness::checking::place_of(op), first->shape, other->shape));
    }
    return true;
  });
}

}  // namespace

HARNESS_CHECKER(check_ops)
    .name("rank-promotion")
    .help("Reports broadcasts between tensors of different rank, such as (N, 1) against (N)")
    .with(harness::checking::declare_steps);
