// What python/script finds out in one process. The results keep it as the process's data.
#pragma once

#include <string>
#include <vector>

#include "base/codec.hpp"

namespace python_script {

struct Facts {
  static constexpr const char* name = "script";

  std::string verdict;  // if it was profiled
  std::string change;   // if it was an experiment: what the script would have to say
  std::string place;    // of the line to change, as FILE.py:LINE
  std::vector<harness::value::Value> losses;  // of the first steps; null if not finite
  std::vector<std::string> redirected, trackers;

  static void fields(auto& self, auto&& field) {
    field("verdict", self.verdict);
    field("change", self.change);
    field("place", self.place);
    field("losses", self.losses);
    field("redirected", self.redirected);
    field("trackers", self.trackers);
  }
};

}  // namespace python_script
