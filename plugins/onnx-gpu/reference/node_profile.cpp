#include "reference/node_profile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/codec.hpp"
#include "base/encoding.hpp"

namespace onnx_gpu {
namespace {

using harness::Seconds;

struct ProfileEvent {
  std::string name;
  double microseconds = 0;
  harness::value::Value arguments;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("dur", self.microseconds);
    field("args", self.arguments);
  }
};

}  // namespace

std::vector<NodeTime> read_node_profile(const std::string& json) {
  constexpr std::string_view suffix = "_kernel_time";
  std::map<std::pair<std::string, std::string>, NodeTime> by_name_and_op;
  for (const auto& [name, microseconds, arguments] :
       harness::value::decode_json<std::vector<ProfileEvent>>(harness::base::only_utf8(json))) {
    const harness::value::Value* op = arguments.find("op_name");
    const harness::value::Value* provider = arguments.find("provider");
    if (!name.ends_with(suffix) || op == nullptr || provider == nullptr) continue;
    const std::string place = to_text(*provider);
    const NodeTime run{name.substr(0, name.size() - suffix.size()), to_text(*op),
                       place.substr(0, place.rfind("ExecutionProvider")),
                       Seconds(microseconds * 1e-6)};
    NodeTime& node = by_name_and_op.try_emplace({run.name, run.op}, run).first->second;
    node.time = std::min(node.time, run.time);
  }
  std::vector<NodeTime> nodes;
  nodes.reserve(by_name_and_op.size());
  for (const auto& [key, node] : by_name_and_op) nodes.push_back(node);
  std::ranges::stable_sort(nodes, std::greater{}, &NodeTime::time);
  return nodes;
}

std::string report_placement(harness::State& state, const std::vector<NodeTime>& nodes,
                             const std::string& provider) {
  harness::Table table("Nodes that " + provider + " didn't take", {"Node", "Op", "Ran on"});
  std::size_t left = 0, on_cpu = 0;
  std::set<std::string> cpu_ops;
  for (const NodeTime& node : nodes) {
    if (node.provider == provider) continue;
    table.row({node.name, node.op, node.provider});
    ++left;
    if (node.provider != "CPU") continue;
    ++on_cpu;
    cpu_ops.insert(node.op);
  }
  if (left > 0) state.section(table);
  state.counter("cpu_nodes", on_cpu, "", harness::Better::lower);
  std::set<std::string> used;
  for (const NodeTime& node : nodes)
    used.insert(node.provider == "CPU" ? "the CPU" : node.provider);
  if (left == nodes.size() && on_cpu < left)
    state.finding(harness::Severity::warning, provider + " took none of the nodes", "fallback");
  std::string place = fmt::format("on {}", fmt::join(used, " and "));
  if (on_cpu == 0) return place;
  state.finding(harness::Severity::warning,
                fmt::format("{} of {} nodes fell back from {} to the CPU ({}). That is meant for "
                            "small sums on shapes; any other costs copies to and from the device",
                            on_cpu, nodes.size(), provider, fmt::join(cpu_ops, ", ")),
                "fallback");
  return place;
}

void report_node_times(harness::State& state, const std::vector<NodeTime>& nodes) {
  Seconds total{0};
  std::map<std::string, std::pair<Seconds, int>> by_op;
  std::vector<harness::Stack> stacks;
  for (const NodeTime& node : nodes) {
    total += node.time;
    by_op[node.op].first += node.time;
    ++by_op[node.op].second;
    stacks.push_back({{node.op, fmt::format("{} ({})", node.name, node.op)}, node.time});
  }
  if (state.purpose() == harness::Purpose::profile) state.report_profile("node", stacks);
  if (total <= Seconds(0)) return;

  std::vector<std::pair<std::string, std::pair<Seconds, int>>> ops(by_op.begin(), by_op.end());
  std::ranges::stable_sort(ops, std::greater{}, [](const auto& one) { return one.second; });
  harness::Table op_table("Profile by op type", {"Op", "Nodes", {"Time", "s"}, {"Share", "ratio"}});
  for (const auto& [op, cost] : ops)
    op_table.row({op, cost.second, cost.first.count(), cost.first / total});
  state.section(op_table);
  harness::Table node_table("Profile by node",
                            {"Node", "Op", "Provider", {"Time", "s"}, {"Share", "ratio"}});
  for (const NodeTime& node : nodes)
    node_table.row({node.name, node.op, node.provider, node.time.count(), node.time / total});
  state.section(node_table);

  const auto queues = [](const NodeTime& node) {
    return node.provider != "CPU" && node.provider != "Dnnl" && node.provider != "Xnnpack";
  };
  if (std::ranges::any_of(nodes, queues)) {
    return state.finding(harness::Severity::warning,
                         "ONNX Runtime's profile has the host's time for each node, which on a GPU "
                         "is that of launching it, or of waiting for those before",
                         "profile");
  }
  state.finding(
      harness::Severity::info,
      fmt::format("{} takes {:.0f}% of the nodes' time. The slowest node is '{}' ({}), at "
                  "{:.0f}%.",
                  ops[0].first, 100 * (ops[0].second.first / total), nodes[0].name, nodes[0].op,
                  100 * (nodes[0].time / total)),
      "bottleneck");
}

}  // namespace onnx_gpu
