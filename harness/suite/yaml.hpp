// YAML text to nodes, with aliases and merge keys resolved.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"

namespace harness::suite {

// Aliases and variables can blow a small file up, so what they expand to is limited.
inline constexpr std::size_t max_nodes = 1'000'000;
inline constexpr std::size_t max_text = std::size_t{64} << 20U;
inline constexpr std::size_t max_depth = 64;

struct Extent {
  std::size_t nodes = 0;
  std::size_t text = 0;
  std::size_t depth = 0;

  // Counts `node` and all under it, as standing at depth `at`. False once past a limit.
  bool add(const Node& node, std::size_t at);
};

// An invalid node if the text isn't YAML.
Node parse_yaml(const std::string& text, const std::shared_ptr<const Source>& source,
                Diagnostics& diagnostics);

std::string yaml_library_version();

}  // namespace harness::suite
