// Where one process spent its time, and what two such profiles say of a slower case.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/codec.hpp"

namespace harness::results {

struct Stack {
  std::vector<std::string> frames;  // from the outermost inwards; names that both sides share
  double seconds = 0;

  static void fields(auto& self, auto&& field) {
    field("frames", self.frames, value::required);
    field("seconds", self.seconds, value::required);
  }
};

struct FrameInfo {
  std::string label;        // to show in place of its name
  bool is_library = false;  // its time is blamed on its caller
  bool is_line = false;     // of the function in the frame before it

  static void fields(auto& self, auto&& field) {
    field("label", self.label);
    field("library", self.is_library);
    field("line", self.is_line);
  }
};

struct Profile {
  std::string kind;  // of its frames: "function", "line", "op", "node"...
  std::vector<Stack> stacks;
  std::map<std::string, FrameInfo> frames;  // of those that have more to say than their names
  std::optional<std::uint64_t> samples;     // if it was sampled

  static void fields(auto& self, auto&& field) {
    field("kind", self.kind, value::required);
    field("stacks", self.stacks, value::required);
    field("frames", self.frames);
    field("samples", self.samples);
  }
};

// Times are seconds per iteration, callees included.
struct Culprit {
  std::string name;
  std::string kind;
  double before = 0, after = 0;
  std::optional<std::string> within;  // the library code under it that has most of the change

  static void fields(auto& self, auto&& field) {
    field("name", self.name, value::required);
    field("kind", self.kind);
    field("base", self.before);
    field("new", self.after);
    field("within", self.within);
  }
};

// One box of a differential flame graph. In a list, its callees follow it.
struct FlameNode {
  std::string name;
  std::uint64_t depth = 0;
  double before = 0, after = 0;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, value::required);
    field("depth", self.depth);
    field("base", self.before);
    field("new", self.after);
  }
};

}  // namespace harness::results
