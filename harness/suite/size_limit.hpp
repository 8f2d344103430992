// A limit on a sum. Each file, variable and case may be of a fair size, and still be too much for
// the memory when there are thousands of them.
#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"

namespace harness::suite {

class SizeLimit {
 public:
  // `holders` is what is summed, as in "a suite's cases".
  SizeLimit(std::string holders, Diagnostics& diagnostics)
      : holders_(std::move(holders)), diagnostics_(diagnostics) {}

  // Past the limit these throw SuiteError, with the mistakes so far.
  void add(const Place& place, std::size_t values, std::size_t text);
  void add(const Place& place, const Node& node);

 private:
  std::string holders_;
  Diagnostics& diagnostics_;
  std::size_t values_ = 0;
  std::size_t text_ = 0;
};

}  // namespace harness::suite
