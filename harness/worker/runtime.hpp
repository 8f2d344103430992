// What differs between the two kinds of worker: the program, and the library that Python loads.
#pragma once

#include <harness/abi.h>

#include <cstdint>
#include <functional>

#include "results/machine.hpp"
#include "worker/sampler.hpp"

namespace harness::worker {

using OnSample = std::function<void(const Sample&)>;

// Returns the function's result as JSON text, or null once it has failed or skipped the component.
using CallPython = const char* (*)(const harness_host* host, harness_context* context,
                                   const char* function, const char* argument_json);

struct Runtime {
  // Does any slow first-time work, which mustn't come between the warm-up and the first sample.
  void (*prepare_blocks)() = [] {};

  // Takes `samples` samples of `calls` calls each, and hands each to `on_sample`. Returns the CPU
  // time that they took, in this process and its descendants, without that of the body's reset.
  Seconds (*run_block)(Sampler& sampler, std::uint64_t samples, std::uint64_t calls,
                       const OnSample& on_sample) = nullptr;

  results::Machine (*survey_machine)() = nullptr;  // only the program has it
  CallPython call_python = nullptr;                // only the library has it
};

// Does the one task that the supervisor sends, and returns the process's exit status.
int serve(const Runtime& runtime);

}  // namespace harness::worker
