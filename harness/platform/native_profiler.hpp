// Samples a process's native stacks, and its children's, with Linux's `perf`. It goes by the
// software clock, which virtual machines have too.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.hpp"
#include "platform/guardian.hpp"
#include "results/profile.hpp"
#include "results/units.hpp"

namespace harness::platform {

// Its functions throw std::runtime_error, which says why there is no profile.
class NativeProfiler {
 public:
  // `length` is about how long it will be switched on.
  NativeProfiler(const Guardian& guardian, Seconds length);
  NativeProfiler(const NativeProfiler&) = delete;
  NativeProfiler& operator=(const NativeProfiler&) = delete;
  ~NativeProfiler();

  // What goes before the command to sample. It starts switched off.
  [[nodiscard]] std::vector<std::string> command() const;

  void switch_on() { base::write_all(control_.number(), "enable\n"); }
  void switch_off() { base::write_all(control_.number(), "disable\n"); }

  // Once the command has ended.
  [[nodiscard]] results::Profile read() const;

 private:
  const Guardian& guardian_;
  int frequency_;
  std::filesystem::path folder_;
  base::Descriptor control_;
};

// Reads the output of `perf script -F ip,sym,dso`. It leaves out the worker's own frames.
results::Profile parse_perf_script(std::string_view text);

}  // namespace harness::platform
