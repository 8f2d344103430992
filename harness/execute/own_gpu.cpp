#include "execute/own_gpu.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/log.hpp"
#include "base/paths.hpp"
#include "platform/gpus.hpp"
#include "platform/signals.hpp"

namespace harness::execute {

OwnGpu::OwnGpu(const supervisor::Workers& workers) {
  // In a worker, since starting CUDA would leave its threads in this process.
  std::vector<std::string> visible =
      run_task(workers, {.job = protocol::Job::list_gpus}, {.label = "GPUs"}).gpus;
  if (visible.empty()) {
    throw std::runtime_error(
        "--own-gpu: CUDA finds no GPU here; see `harness doctor`, and CUDA_VISIBLE_DEVICES");
  }
  const std::filesystem::path folder = base::cache_folder("gpus");
  if (folder.empty())
    throw std::runtime_error("--own-gpu needs a cache folder for its locks; set HARNESS_CACHE_DIR");
  std::filesystem::create_directories(folder);
  for (bool has_waited = false;; has_waited = true) {
    platform::GpuActivity activity;
    platform::add_gpu_processes(activity);
    std::ranges::stable_partition(visible,
                                  [&](const std::string& one) { return !activity.contains(one); });
    for (const std::string& one : visible) {
      if (!claim_.emplace(folder / one).is_held()) continue;
      if (visible.size() > 1) uuid_ = one;
      return;
    }
    if (!has_waited) base::log(base::Level::info, "waiting for another run to leave its GPU");
    if (platform::await_interrupt(Seconds(1))) throw supervisor::Interrupted();
  }
}

}  // namespace harness::execute
