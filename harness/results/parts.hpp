// How a process's samples divide, in the order that they were taken.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/codec.hpp"

namespace harness::results {

struct PartsOverTime {
  std::vector<std::string> names;            // of the case's outermost ranges
  std::uint64_t samples_each = 1;            // that a row is the mean of
  std::vector<std::vector<double>> seconds;  // a row has a time for each name

  static void fields(auto& self, auto&& field) {
    field("names", self.names, value::required);
    field("samples_each", self.samples_each);
    field("seconds", self.seconds, value::required);
  }
};

}  // namespace harness::results
