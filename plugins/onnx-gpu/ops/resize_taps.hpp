// Which source elements make each result of a Resize along one axis, and with what weights.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace onnx_gpu {

// The node's attributes, with ONNX's names for their values.
struct Resampling {
  std::string mode;
  std::string transform;
  std::string rounding;
  float cubic_a = 0;
  bool excludes_outside = false;
  bool antialiases = false;
};

struct ResizedAxis {
  std::int64_t source = 1;
  std::int64_t result = 1;
  float scale = 1;
  // The part to crop to, as shares of the source.
  float from = 0;
  float to = 1;
};

// As resize.comp has it.
struct Tap {
  std::int32_t index;  // -1 where a crop reaches outside the source
  float weight;
};

// The same number for each result, one result after another.
std::vector<Tap> taps_for(const Resampling& how, const ResizedAxis& axis);

}  // namespace onnx_gpu
