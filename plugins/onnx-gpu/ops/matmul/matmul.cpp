// MatMul and Gemm.
#include <algorithm>

#include "ops/elementwise.hpp"
#include "ops/matmul/attention.hpp"
#include "ops/op.hpp"
#include "ops/split_sum.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

using vulkan::DeviceKind;

// alpha * A B + beta * C, for each of a batch.
struct Product {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  Walk batch{{}, {{}, {}}};  // through A and B
  bool transposes_a = false;
  bool transposes_b = false;
  float alpha = 1;
  float beta = 1;
};

struct Tiling {
  std::string variant;
  std::int64_t group_size;
  // Of a workgroup's tile.
  std::int64_t rows;
  std::int64_t columns;
};

Tiling choose_tiling(const Planner& planner, const Product& product, const std::string& wanted) {
  const vulkan::DeviceInfo& device = planner.options().device;
  const bool is_half = planner.element(planner.step_type()) == Element::f16;
  if (wanted == "cooperative" && is_half && device.matrix_unit)
    return {wanted, device.matrix_unit->group_size(), 64, 64};
  if (wanted == "shared_fp16" && is_half && device.has_fp16_arithmetic)
    return {wanted, 128, 64, 64};
  const bool is_large = product.m >= 32 && product.n >= 32;
  if (wanted == "shared" ||
      (wanted != "tiled" && is_large && planner.tunes_for(DeviceKind::discrete))) {
    return {"shared", 128, 64, 64};
  }
  // On a CPU a load that all lanes share is far cheaper than one for each, so tiles are tall.
  const bool is_software = planner.tunes_for(DeviceKind::software);
  const std::int64_t width = is_software ? 8 : 64;
  const std::int64_t rows = divide_up(product.m, divide_up(product.m, is_software ? 32 : 8));
  const std::int64_t most_columns = is_software ? 2 : std::min<std::int64_t>(rows, 4);
  return {"tiled", width, rows, width * std::min(most_columns, divide_up(product.n, width))};
}

const Value& transposed(Planner& planner, const Value& matrix) {
  Tensor result({matrix.type, {matrix.shape[1], matrix.shape[0]}});
  copy_on_host(dense_walk(result.shape, {{1, matrix.shape[1]}}), *matrix.constant, result);
  return planner.constant(std::move(result));
}

// Makes `parts` of each sum the batch's outermost axis. Each part adds its share of C.
void split_product(Product& product, std::int64_t parts) {
  product.k /= parts;
  product.beta /= static_cast<float>(parts);
  Walk& batch = product.batch;
  batch.extents.insert(batch.extents.begin(), parts);
  Shape& through_a = batch.paths[0].strides;
  Shape& through_b = batch.paths[1].strides;
  through_a.insert(through_a.begin(), product.k * (product.transposes_a ? product.m : 1));
  through_b.insert(through_b.begin(), product.k * (product.transposes_b ? 1 : product.n));
}

void lower_product(Planner& planner, const Step& step, Product product) {
  if (step.attention) return lower_attention(planner, step, *step.attention);
  const Value* b = &step.input(1);
  // Neighbouring invocations read neighbouring columns.
  if (product.transposes_b && b->constant) {
    b = &transposed(planner, *b);
    product.transposes_b = false;
  }
  const Words strides = words(product.transposes_a ? words(1, product.m) : words(product.k, 1),
                              product.transposes_b ? words(1, product.k) : words(product.n, 1));
  const std::string& wanted = planner.options().wanted(step.head(), planner.options().matmul);
  const std::int64_t results = step.output().count();
  const std::int64_t parts =
      wanted == "split" && is_real(b->type) ? split_parts(results, product.k, 32) : 1;
  if (parts > 1) split_product(product, parts);
  const auto [m, n, k, batch, transposes_a, transposes_b, alpha, beta] = product;
  const Value* c = step.has_input(2) ? &step.input(2) : step.epilogue.bias;
  Shape c_strides{0, 0};
  if (c != nullptr)
    c_strides = broadcast_strides(step.has_input(2) ? c->shape : Shape{c->count()}, {m, n});
  const Region a_region = planner.read(step.input(0));
  const Region b_region = planner.read(*b);
  const auto read_or_b = [&](const Value* value) {
    return value == nullptr ? b_region : planner.read(*value);
  };
  Operands operands{.reads = {read_or_b(step.epilogue.residual), b_region, read_or_b(c)},
                    .addressed = {a_region}};
  const Region result = planner.write(step.output());
  operands.writes = {parts > 1 ? planner.write(planner.temporary({b->type, {parts, results}}))
                               : result};

  const Tiling tiling = choose_tiling(planner, product, wanted);
  const auto& unit = planner.options().device.matrix_unit;
  const Words own = tiling.variant == "cooperative" && unit
                        ? words(unit->m, unit->n, unit->k)
                        : words(tiling.columns / tiling.group_size);
  const std::int64_t batches = element_count(batch.extents);
  planner.name_variant(parts > 1 ? "split" : tiling.variant);
  planner.dispatch(
      {{planner.shader("matmul_" + tiling.variant, b->type),
        words(tiling.group_size, tiling.rows, constants_of(parts > 1 ? Epilogue{} : step.epilogue),
              m, n, k, strides, c_strides[0], c_strides[1], alpha, c == nullptr ? 0.0F : beta,
              batches, batch.constants(), own)},
       operands,
       batches * divide_up(m, tiling.rows) * divide_up(n, tiling.columns)});
  if (parts > 1)
    emit_split_sum(planner, {operands.writes[0], 1, parts, results, operands.reads[0], result},
                   step.epilogue);
}

Operation multiply(const Call& call, const Product& product, const Shape& shape, Takes takes) {
  return {
      .results = {{call.input().type, shape}},
      .lower = [=](Planner& planner, const Step& step) { lower_product(planner, step, product); },
      .flops = 2 * static_cast<double>(element_count(shape)) * static_cast<double>(product.k),
      .takes = takes};
}

Operation matmul(const Call& call) {
  call.require_one_type();
  Shape a = call.input(0).shape;
  Shape b = call.input(1).shape;
  const bool a_is_vector = a.size() == 1;
  const bool b_is_vector = b.size() == 1;
  if (a_is_vector) a.insert(a.begin(), 1);
  if (b_is_vector) b.push_back(1);
  require(!a.empty() && !b.empty() && a.back() == b.end()[-2],
          "the shapes {} and {} can't be multiplied", call.input(0).shape, call.input(1).shape);
  Product product{a.end()[-2], b.back(), a.back()};
  a.resize(a.size() - 2);
  b.resize(b.size() - 2);
  Shape shape = broadcast(a, b);
  if (element_count(b) > 1) {
    product.batch = {shape, {{broadcast_strides(a, shape)}, {broadcast_strides(b, shape)}}};
    for (std::int64_t& stride : product.batch.paths[0].strides) stride *= product.m * product.k;
    for (std::int64_t& stride : product.batch.paths[1].strides) stride *= product.k * product.n;
    product.batch.simplify();
  }
  if (!a_is_vector) shape.push_back(product.m);
  if (!b_is_vector) shape.push_back(product.n);
  if (element_count(b) == 1) product.m *= element_count(a);  // the batch is only more rows
  return multiply(call, product, shape, b_is_vector ? Takes::residual : Takes::bias);
}

Operation gemm(const Call& call) {
  call.require_one_type();
  Shape a = call.input(0).shape;
  Shape b = call.input(1).shape;
  if (call.flag("transA")) std::ranges::reverse(a);
  if (call.flag("transB")) std::ranges::reverse(b);
  require(a.size() == 2 && b.size() == 2 && a[1] == b[0],
          "the shapes {} and {} can't be multiplied", a, b);
  const Product product{.m = a[0],
                        .n = b[1],
                        .k = a[1],
                        .transposes_a = call.flag("transA"),
                        .transposes_b = call.flag("transB"),
                        .alpha = call.real("alpha", 1),
                        .beta = call.real("beta", 1)};
  if (!is_real(call.input().type) && (product.alpha != 1 || product.beta != 1)) {
    throw Unsupported("that scales integers");
  }
  return multiply(call, product, {product.m, product.n}, Takes::residual);
}

}  // namespace

std::vector<Op> matmul_ops() {
  return {{"MatMul", matmul, Types::numbers, 2, {}, {}, false},
          {"Gemm", gemm, Types::numbers, 3, {"alpha", "beta", "transA", "transB"}, {}, false}};
}

}  // namespace onnx_gpu
