// Einsum, as transposes, sums and matrix products, taking its operands from the left.
#include <algorithm>
#include <cctype>
#include <ranges>

#include "ops/walk.hpp"
#include "rewrites/term.hpp"

namespace onnx_gpu {
namespace {

// A letter for each axis. Those that an ellipsis stands for get characters that sort before the
// letters, and that count back from this one, so that they line up as broadcasting does.
using Labels = std::string;
constexpr char last_unnamed = '@';

struct Labelled {
  Term term;
  Labels labels;

  [[nodiscard]] bool has(char label) const { return labels.find(label) != Labels::npos; }

  // With its axes in this order.
  [[nodiscard]] Term ordered(const Labels& order) const {
    Shape axes;
    for (const char label : order) axes.push_back(static_cast<std::int64_t>(labels.find(label)));
    return term.transpose(axes);
  }

  [[nodiscard]] Shape sizes(const Labels& of) const {
    Shape shape;
    for (const char label : of) shape.push_back(term.shape()[labels.find(label)]);
    return shape;
  }
};

Labels labels_where(const Labels& labels, const auto& holds) {
  Labels kept;
  std::ranges::copy_if(labels, std::back_inserter(kept), holds);
  return kept;
}

bool is_in(const Labels& labels, char label) { return labels.find(label) != Labels::npos; }

Labels with_ellipsis(std::string text, std::int64_t axes) {
  const std::size_t at = text.find("...");
  if (at != std::string::npos) text.erase(at, 3);
  require(std::ranges::all_of(text, [](unsigned char one) { return std::isalpha(one) != 0; }),
          "its equation has other labels than letters");
  for (std::int64_t i = 0; at != std::string::npos && i < axes; ++i)
    text.insert(at, 1, static_cast<char>(last_unnamed - i));
  return text;
}

// A label that comes twice asks for a diagonal.
Labelled without_repeats(Labelled x) {
  for (std::size_t first = 0; first < x.labels.size(); ++first) {
    const std::size_t second = x.labels.find(x.labels[first], first + 1);
    if (second == Labels::npos) continue;
    const std::int64_t size = x.term.shape()[first];
    require(x.term.shape()[second] == size, "the axes of a diagonal differ in length");
    Shape order = all_axes(x.term.rank());
    std::erase_if(order, [&](std::size_t axis) { return axis == first || axis == second; });
    Labels labels;
    Shape shape;
    for (const std::int64_t axis : order) {
      labels += x.labels[axis];
      shape.push_back(x.term.shape()[axis]);
    }
    order.insert(order.end(),
                 {static_cast<std::int64_t>(first), static_cast<std::int64_t>(second)});
    shape.push_back(size * size);
    return without_repeats(
        {x.term.transpose(order).reshape(shape).slice(-1, 0, size * size, size + 1),
         labels + x.labels[first]});
  }
  return x;
}

Labelled summed_to(const Labelled& x, const Labels& needed) {
  Shape axes;
  for (const std::int64_t axis : all_axes(x.term.rank())) {
    if (!is_in(needed, x.labels[axis])) axes.push_back(axis);
  }
  return {x.term.reduce("ReduceSum", axes, false),
          labels_where(x.labels, [&](char label) { return is_in(needed, label); })};
}

// Sums over the labels that aren't `needed` later.
Labelled contracted(const Labelled& left, const Labelled& right, const Labels& needed) {
  const Labelled a = summed_to(left, needed + right.labels);
  const Labelled b = summed_to(right, needed + a.labels);
  const Labels batch =
      labels_where(a.labels, [&](char one) { return b.has(one) && is_in(needed, one); });
  const Labels inner = labels_where(a.labels, [&](char one) { return !is_in(needed, one); });
  const Labels rows = labels_where(a.labels, [&](char one) { return !b.has(one); });
  const Labels columns = labels_where(b.labels, [&](char one) { return !a.has(one); });
  const auto matrices = [&](const Labelled& x, const Labels& down, const Labels& across) {
    Shape shape = x.sizes(batch);
    shape.insert(shape.end(), {element_count(x.sizes(down)), element_count(x.sizes(across))});
    return x.ordered(batch + down + across).reshape(shape);
  };
  Shape shape = broadcast(a.sizes(batch), b.sizes(batch));
  for (const Shape& more : {a.sizes(rows), b.sizes(columns)})
    shape.insert(shape.end(), more.begin(), more.end());
  return {matrices(a, rows, inner).op("MatMul", {matrices(b, inner, columns)}).reshape(shape),
          batch + rows + columns};
}

Terms einsum(const Rewrite& node) {
  std::string equation = node.attribute<std::string>("equation");
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const std::string sources = equation.substr(0, arrow) + ',';
  std::vector<Labelled> operands;
  Labels all;
  std::int64_t unnamed = 0;
  for (std::size_t start = 0; start < sources.size(); start = sources.find(',', start) + 1) {
    const std::string text = sources.substr(start, sources.find(',', start) - start);
    const Term x = node.at(operands.size());
    const std::int64_t rest = x.rank() - std::ssize(with_ellipsis(text, 0));
    const Labels labels = with_ellipsis(text, rest);
    require(std::ssize(labels) == x.rank(), "'{}' doesn't fit the shape {}", text, x.shape());
    unnamed = std::max(unnamed, rest);
    all += labels;
    operands.push_back(without_repeats({x, labels}));
  }
  require(operands.size() == node.inputs.size(), "its equation is for {} inputs", operands.size());

  std::ranges::sort(all);
  const Labels lone = labels_where(
      all, [&](char one) { return one > last_unnamed && std::ranges::count(all, one) == 1; });
  const Labels result = with_ellipsis(
      arrow == std::string::npos ? "..." + lone : equation.substr(arrow + 2), unnamed);
  require(std::ranges::all_of(result, [&](char one) { return is_in(all, one); }),
          "its result has a label that no input has");

  Labelled total = operands[0];
  for (std::size_t i = 1; i < operands.size(); ++i) {
    Labels needed = result;
    for (const Labelled& later : operands | std::views::drop(i + 1)) needed += later.labels;
    total = contracted(total, operands[i], needed);
  }
  return {summed_to(total, result).ordered(result)};
}

}  // namespace

std::vector<Op> einsum_ops() { return {rewritten("Einsum", einsum, any_number, {"equation"})}; }

}  // namespace onnx_gpu
