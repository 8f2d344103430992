// Counting the elements of a tensor that aren't numbers.
#pragma once

#include <harness/plugin.hpp>

#include <cstdint>

namespace debug_nans {

struct Tally {
  std::int64_t nans = 0;
  std::int64_t infinities = 0;
};

// None for a tensor that holds no floats, or can't be read. A complex number's parts count apart.
Tally scan(const harness::Tensor& tensor);

}  // namespace debug_nans
