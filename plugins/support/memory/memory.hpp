// A few parameters can ask for any amount of memory, so it is counted before it is taken.
#pragma once

#include <cstddef>
#include <string>

namespace harness::memory {

// The machine's bytes, or the limit of this process or its container if that is less.
std::size_t usable();

// Throws harness::Error if `bytes` are more than that. They are a double, which a product of sizes
// can't overflow. `what` is such as "the input".
void require(double bytes, const std::string& what, const std::string& way_out);

}  // namespace harness::memory
