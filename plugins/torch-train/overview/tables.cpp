#include "tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/text.hpp"

namespace torch_train {
namespace {

using harness::Datum;
using Path = std::vector<std::string>;

// Nodes by their dotted paths, which keep the order in which they were first named.
template <class Content>
struct Tree {
  std::string name;
  Content content{};
  std::vector<Tree> children;

  Tree& child(const std::string& called) {
    // From the back, where the one wanted nearly always is.
    const auto found = std::ranges::find(children.rbegin(), children.rend(), called, &Tree::name);
    return found != children.rend() ? *found : children.emplace_back(Tree{called});
  }

  // Visits this node and each on the way down, and returns the last.
  Tree& descend(std::span<const std::string> path, const auto& visit) {
    visit(content);
    return path.empty() ? *this : child(path.front()).descend(path.subspan(1), visit);
  }

  void each_below(const auto& visit, const Path& above = {}) const {
    for (const Tree& node : children) {
      Path path = above;
      path.push_back(node.name);
      visit(path, node.content);
      node.each_below(visit, path);
    }
  }
};

Path path_of(const std::string& dotted, std::size_t depth = -1) {
  Path path = dotted.empty() ? Path{} : harness::base::split(dotted, '.');
  path.resize(std::min(path.size(), depth));
  return path;
}

Datum optional(const std::optional<double>& number) { return number ? Datum(*number) : Datum(); }

struct Cost {
  double forward = 0;
  double step = 0;
};

harness::Table cost_table(const std::string& title, const std::string& of) {
  return {title, {of, {"Forward", "GFLOP"}, {"Share", "ratio"}, {"Training step", "GFLOP"}}};
}

void add_row(harness::Table& table, const std::string& name, Cost cost, const Passes& passes) {
  if (cost.forward == 0 && cost.step == 0) return;
  table.row({name, cost.forward / 1e9, cost.forward > 0 ? cost.forward / passes.forward.total() : 0,
             passes.step ? Datum(cost.step / 1e9) : Datum()});
}

}  // namespace

harness::Table parameter_table(const std::vector<ParameterFacts>& parameters,
                               bool with_statistics) {
  std::vector<harness::Column> columns{"Name", "Shape", "Dtype", "Count"};
  if (with_statistics) columns.insert(columns.end(), {"Mean", "Deviation"});
  harness::Table table("Parameters", columns);
  for (const ParameterFacts& one : parameters) {
    std::vector<Datum> row{one.name,  fmt::to_string(one.shape), one.dtype,
                           one.count, optional(one.mean),        optional(one.deviation)};
    row.resize(columns.size());
    table.row(row);
  }
  return table;
}

harness::Table shape_tree(const std::vector<ParameterFacts>& parameters) {
  struct Held {
    std::int64_t count = 0;
    std::vector<std::string> shapes;
  };
  Tree<Held> top;
  for (const ParameterFacts& one : parameters) {
    const Path path = path_of(one.name);
    top.descend(std::span(path).first(path.size() - 1),
                [&](Held& held) { held.count += one.count; })
        .content.shapes.push_back(fmt::format("{} {}", path.back(), one.shape));
  }
  harness::Table table("Shapes", {"Module", "Count", "Its own parameters"});
  const auto add = [&](const Path& path, const Held& held) {
    std::string label;
    for (std::size_t level = 1; level < path.size(); ++level) label += "· ";
    table.row({label + path.back(), held.count, fmt::to_string(fmt::join(held.shapes, ", "))});
  };
  if (!top.content.shapes.empty()) add({"(the model)"}, top.content);
  top.each_below(add);
  return table;
}

harness::Table flops_by_module(const Passes& passes, std::size_t depth,
                               const std::vector<ParameterFacts>& order) {
  Tree<Cost> top;
  for (const ParameterFacts& one : order) top.descend(path_of(one.name, depth), [](Cost&) {});
  const auto add = [&](const PassCount& count, double Cost::* pass) {
    for (const auto& [path, flops] : count.by_module) {
      top.descend(path.empty() ? Path{"(the model itself)"} : path_of(path, depth),
                  [&, more = flops](Cost& cost) { cost.*pass += more; });
    }
  };
  add(passes.forward, &Cost::forward);
  if (passes.step) add(*passes.step, &Cost::step);
  harness::Table table = cost_table("FLOPs by module", "Module");
  top.each_below([&](const Path& path, Cost cost) {
    add_row(table, fmt::to_string(fmt::join(path, ".")), cost, passes);
  });
  return table;
}

harness::Table flops_by_op(const Passes& passes) {
  std::map<std::string, Cost> costs;
  for (const auto& [op, flops] : passes.forward.by_op) costs[op].forward = flops;
  if (passes.step) {
    for (const auto& [op, flops] : passes.step->by_op) costs[op].step = flops;
  }
  std::vector<std::pair<std::string, Cost>> rows(costs.begin(), costs.end());
  std::ranges::stable_sort(rows, std::greater{}, [](const auto& row) {
    return std::pair(row.second.forward, row.second.step);
  });
  harness::Table table = cost_table("FLOPs by op", "Op");
  for (const auto& [op, cost] : rows) add_row(table, op, cost, passes);
  return table;
}

}  // namespace torch_train
