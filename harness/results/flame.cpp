#include "results/flame.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace harness::results {

std::vector<FlameNode> flame_nodes(const Profile& before, const Profile& after) {
  constexpr double thinnest = 0.004;
  constexpr std::size_t max_depth = 48;
  const std::array profiles{&before, &after};
  // In a map of paths, each one's extensions follow it.
  std::map<std::vector<std::string>, std::array<double, 2>> times;
  for (const std::size_t side : {0U, 1U}) {
    for (const auto& [frames, seconds] : profiles.at(side)->stacks) {
      std::vector<std::string> path;
      times[path].at(side) += seconds;
      for (const std::string& frame : frames) {
        if (path.size() == max_depth) break;
        path.push_back(frame);
        times[path].at(side) += seconds;
      }
    }
  }
  const auto label_of = [&](const std::string& frame) {
    const auto& known = after.frames.contains(frame) ? after.frames : before.frames;
    const auto info = known.find(frame);
    return info == known.end() || info->second.label.empty() ? frame : info->second.label;
  };
  std::vector<FlameNode> nodes;
  for (const auto& [path, time] : times) {
    if (std::max(time[0], time[1]) < thinnest * times.begin()->second[1]) continue;
    nodes.push_back({path.empty() ? "all" : label_of(path.back()), path.size(), time[0], time[1]});
  }
  return nodes;
}

}  // namespace harness::results
