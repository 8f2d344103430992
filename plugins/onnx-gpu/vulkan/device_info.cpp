#include "vulkan/device_info.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <tuple>

#include "base/text.hpp"

namespace onnx_gpu::vulkan {

const char* name_of(DeviceKind kind) {
  constexpr std::array names{"discrete GPU", "integrated GPU", "virtual GPU", "software"};
  return names.at(static_cast<std::size_t>(kind));
}

std::vector<std::size_t> preferred_order(const std::vector<DeviceInfo>& devices,
                                         const std::optional<std::vector<std::string>>& visible) {
  const auto place_of = [&](std::size_t i) -> std::size_t {
    if (!visible || !devices[i].uuid.starts_with("GPU-")) return 0;
    return 1 + (std::ranges::find(*visible, devices[i].uuid) - visible->begin());
  };
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (!visible || place_of(i) <= visible->size()) order.push_back(i);
  }
  // Whoever names NVIDIA's GPUs wants those before another maker's.
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::tuple(devices[i].kind, place_of(i) == 0, place_of(i));
  });
  return order;
}

std::size_t choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
  using harness::base::lower_case;
  // A longer number is a model's, as in "4090".
  const bool is_index = wanted.size() <= 2 && std::ranges::all_of(wanted, [](unsigned char letter) {
                          return std::isdigit(letter) != 0;
                        });
  std::string listed;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const std::string& name = devices[i].name;
    if (is_index ? wanted.empty() || wanted == std::to_string(i)
                 : lower_case(name).find(lower_case(wanted)) != std::string::npos) {
      return i;
    }
    listed += fmt::format("{}{}: {} ({})", i == 0 ? "" : "; ", i, name, name_of(devices[i].kind));
  }
  throw harness::Error(fmt::format("no Vulkan device is '{}'; the devices are {}", wanted, listed));
}

}  // namespace onnx_gpu::vulkan
