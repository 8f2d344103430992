#include "formulas.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <regex>
#include <string_view>

namespace torch_train {
namespace {

using Arguments = c10::ArrayRef<const c10::IValue>;

double product(c10::IntArrayRef sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 1.0, [](double all, std::int64_t size) {
    return all * static_cast<double>(size);
  });
}

c10::IntArrayRef shape(const c10::IValue& tensor) { return tensor.toTensor().sizes(); }

// Each element of the left factor meets each column of the right.
double matrix_product(Arguments factors) {
  const c10::IntArrayRef right = shape(factors[1]);
  return product(shape(factors[0])) * (right.size() < 2 ? 1 : static_cast<double>(right.back()));
}

// Each weight is used once at each place of the output, or of the input if it is transposed.
double convolution(c10::IntArrayRef places, const c10::IValue& weight) {
  return static_cast<double>(places[0]) * product(places.slice(2)) * product(shape(weight));
}

// The two products, with no saving for a causal mask.
double attention(Arguments query_key_value) {
  const c10::IntArrayRef query = shape(query_key_value[0]), value = shape(query_key_value[2]);
  return product(query.slice(0, query.size() - 1)) * static_cast<double>(value[value.size() - 2]) *
         static_cast<double>(query.back() + value.back());
}

// "aten::addmm_" gives "addmm".
std::string_view bare(std::string_view name) {
  if (!name.starts_with("aten::") && !name.starts_with("prims::")) return {};
  name.remove_prefix(name.find("::") + 2);
  if (name.ends_with('_')) name.remove_suffix(1);
  return name;
}

}  // namespace

std::vector<std::int64_t> convolved_shape(Arguments arguments) {
  const c10::IntArrayRef input = shape(arguments[0]), weight = shape(arguments[1]);
  const bool is_transposed = arguments[6].toBool();
  std::vector<std::int64_t> output{input[0],
                                   is_transposed ? weight[1] * arguments[8].toInt() : weight[0]};
  for (std::size_t axis = 2; axis < input.size(); ++axis) {
    const auto along = [&](std::size_t argument) {
      const std::vector<std::int64_t> each = arguments[argument].toIntVector();
      return each.at(std::min(axis - 2, each.size() - 1));
    };
    const std::int64_t stride = along(3), padding = 2 * along(4);
    const std::int64_t reach = (along(5) * (weight[axis] - 1)) + 1;
    output.push_back(is_transposed ? ((input[axis] - 1) * stride) + reach - padding + along(7)
                                   : ((input[axis] + padding - reach) / stride) + 1);
  }
  return output;
}

std::optional<double> multiply_adds(const at::RecordFunction& op) {
  static const std::map<std::string_view, std::size_t> first_factor{
      {"mm", 0},    {"bmm", 0},     {"mv", 0},         {"dot", 0},
      {"vdot", 0},  {"_int_mm", 0}, {"_scaled_mm", 0}, {"addmm", 1},
      {"addmv", 1}, {"baddbmm", 1}, {"addbmm", 1},     {"_addmm_activation", 1}};
  const std::string_view name = bare(op.name());
  const Arguments arguments = op.inputs();
  if (std::ranges::any_of(arguments, [](const c10::IValue& one) {
        return one.isTensor() && one.toTensor().defined() &&
               (one.toTensor().is_nested() || one.toTensor().layout() != at::kStrided);
      })) {
    return std::nullopt;
  }
  if (const auto found = first_factor.find(name); found != first_factor.end())
    return matrix_product(arguments.slice(found->second));
  if (name == "convolution" || name == "_convolution") {
    if (arguments[6].toBool()) return convolution(shape(arguments[0]), arguments[1]);
    return convolution(convolved_shape(arguments), arguments[1]);
  }
  if (name == "convolution_backward") {
    const c10::List<bool> wanted = arguments[10].toBoolList();
    const int passes = (wanted.get(0) ? 1 : 0) + (wanted.get(1) ? 1 : 0);
    return passes * convolution(shape(arguments[arguments[7].toBool() ? 1 : 0]), arguments[2]);
  }
  if (name.starts_with("_scaled_dot_product_") && !name.ends_with("_math")) {
    // Two gradients for each product, as in plain attention. What it recomputes isn't counted.
    return name.ends_with("_backward") ? 2 * attention(arguments.slice(1)) : attention(arguments);
  }
  return std::nullopt;
}

Uncounted why_uncounted(const at::RecordFunction& op) {
  static const std::regex moving(
      "copy|clone|empty|zero|ones|full|fill|^cat$|stack|rand|arange|resize|view|^(un)?slice|select|"
      "pad|repeat|flip|roll|tri[lu]|index|gather|scatter|embedding|shuffle|_scalar|^set|^eye|"
      "linspace|im2col|col2im|unfold|split|as_strided|_choice|_assert");
  static const std::regex linear(
      "norm|pool|softmax|upsample|interpolat|grid_sampler|dropout|bernoulli|uniform|loss|entropy|"
      "^(sum|mean|var|std|prod|a?m(ax|in)|arg|cum|a(ll|ny)$|logsumexp|where|masked)|"
      "elu|glu|silu|mish|sigmoid|tanh|hard|soft|threshold|_foreach");
  const auto handle =
      c10::Dispatcher::singleton().findOp(op.operator_name().value_or(c10::OperatorName("", "")));
  if (!handle || !handle->hasSchema()) return Uncounted::no_formula;
  const std::string name(bare(op.name()));
  const auto& results = handle->schema().returns();
  const bool is_view =
      !results.empty() && results[0].alias_info() != nullptr && !results[0].alias_info()->isWrite();
  if (is_view || handle->hasTag(at::Tag::inplace_view) ||
      handle->hasKernelForDispatchKey(c10::DispatchKey::CompositeImplicitAutograd) ||
      std::regex_search(name, moving)) {
    return Uncounted::no_arithmetic;
  }
  return handle->hasTag(at::Tag::pointwise) || std::regex_search(name, linear)
             ? Uncounted::by_convention
             : Uncounted::no_formula;
}

}  // namespace torch_train
