// A case's matrix axes, read back from its id, as in sum/size=1024/order=random.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace harness::results {

struct Axis {
  std::string name;
  std::string value;             // as written
  std::optional<double> number;  // in seconds or bytes, if it has such a unit
  std::size_t begin = 0;         // of "/name=value" in the id
  std::size_t end = 0;
};

// A number ends at the next slash. Other values may be paths, so they go on until the next axis.
std::vector<Axis> axes_of(std::string_view id);

}  // namespace harness::results
