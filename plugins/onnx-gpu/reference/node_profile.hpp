// What ONNX Runtime's own profile says of a model's nodes, as it has optimized them.
#pragma once

#include <harness/plugin.hpp>

#include <string>
#include <vector>

namespace onnx_gpu {

struct NodeTime {
  std::string name, op;
  std::string provider;  // without "ExecutionProvider"
  harness::Seconds time{0};
};

// The slowest first. A node's time is that of its fastest run.
std::vector<NodeTime> read_node_profile(const std::string& json);

// Says which of them the chosen provider left to others. Returns where the model ran.
std::string report_placement(harness::State& state, const std::vector<NodeTime>& nodes,
                             const std::string& provider);

void report_node_times(harness::State& state, const std::vector<NodeTime>& nodes);

}  // namespace onnx_gpu
