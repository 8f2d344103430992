// What either engine finds out in one process, besides times and counters. The results keep it as
// the process's data, which the diagnosis reads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/codec.hpp"
#include "overview/overview.hpp"

namespace torch_train {

// One op in one phase, for one step.
struct OpCost {
  std::string name;  // empty for the time outside any op
  std::string phase;
  double seconds = 0;  // its own, without that of the ops that it calls
  double calls = 0;
  std::string module, shapes;  // where it cost the most

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("phase", self.phase);
    field("seconds", self.seconds);
    field("calls", self.calls);
    field("module", self.module);
    field("shapes", self.shapes);
  }
};

// The phase of the backward ops that belong to the loss.
inline constexpr const char* loss_backward = "loss backward";

// A function or a transform, for one batch.
struct LoadingShare {
  std::string name;
  double seconds = 0;
  double share = 0;  // of loading

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("seconds", self.seconds);
    field("share", self.share);
  }
};

// Where a step that took far longer than the others spent its time.
struct StallPlace {
  std::string line;       // FILE.py:LINE
  bool in_model = false;  // in its forward or backward pass, or the optimizer

  static void fields(auto& self, auto&& field) {
    field("line", self.line);
    field("in_model", self.in_model);
  }
};

// A place where the host waits for the GPU: FILE.py:LINE, or an op and its module.
struct Sync {
  std::string place;
  double calls = 0;  // per step

  static void fields(auto& self, auto&& field) {
    field("place", self.place);
    field("calls", self.calls);
  }
};

// By a CUDA device's own timestamps.
struct GpuUse {
  double seconds = 0;         // that it is busy, per iteration
  double share_in_trace = 0;  // that it was busy; without the profiler that is no less
  double kernels = 0;         // per step, with the copies and fills
  std::vector<Sync> syncs;    // the most frequent first

  static void fields(auto& self, auto&& field) {
    field("seconds", self.seconds);
    field("share_in_trace", self.share_in_trace);
    field("kernels", self.kernels);
    field("syncs", self.syncs);
  }
};

struct Facts {
  static constexpr const char* name = "torch-train";

  std::string device;
  bool has_own_optimizer = false;
  bool has_real_batches = false;
  std::optional<int> own_workers;  // those of the user's DataLoader
  std::vector<double> waits;  // for data, in each timed sample, per step; LibTorch's only on CUDA
  std::optional<StallPlace> stall;
  std::optional<GpuUse> gpu_use;
  std::vector<OpCost> ops;
  std::vector<LoadingShare> loading, transforms;
  std::optional<Overview> overview;

  static void fields(auto& self, auto&& field) {
    field("device", self.device);
    field("has_own_optimizer", self.has_own_optimizer);
    field("has_real_batches", self.has_real_batches);
    field("own_workers", self.own_workers);
    field("waits", self.waits);
    field("stall", self.stall);
    field("gpu_use", self.gpu_use);
    field("ops", self.ops);
    field("loading", self.loading);
    field("transforms", self.transforms);
    field("overview", self.overview);
  }
};

}  // namespace torch_train
