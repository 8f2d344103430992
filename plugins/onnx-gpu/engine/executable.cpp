#include "engine/executable.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <numeric>

#include "stats/summary.hpp"

namespace onnx_gpu {
namespace {

using Clock = std::chrono::steady_clock;
using vulkan::Buffer;
using vulkan::Commands;
using vulkan::Use;

void write_input(const Tensor& tensor, const Placement& placement, const Buffer& to) {
  if (placement.region.size == 0) return;
  if (size_of(tensor.type) != size_of(placement.element)) {
    std::ranges::copy(to_storage(tensor, placement.element, placement.layout), to.data());
  } else {
    std::ranges::copy(tensor.data, to.data());
  }
  to.finish_writing();
}

void read_into(Tensor& tensor, const Placement& placement, const Buffer& from) {
  from.begin_reading();
  const std::span<const std::byte> stored(from.data(), placement.region.size);
  if (placement.layout == Layout::plain && size_of(placement.element) == size_of(tensor.type)) {
    std::ranges::copy(stored, tensor.data.begin());
  } else {
    tensor = from_storage(stored, tensor, placement.element, placement.layout);
  }
}

}  // namespace

Executable::Executable(const vulkan::Device& device, vulkan::Pipelines& pipelines, Plan plan,
                       bool reuse)
    : device_(device),
      pipelines_(pipelines),
      plan_(std::move(plan)),
      pool_(assign_buffers(plan_, reuse)),
      nothing_(device, 16, Use::compute),
      commands_(device, plan_.dispatch_count(), 4) {
  const std::size_t needed = std::reduce(pool_.sizes.begin(), pool_.sizes.end());
  if (needed > device.info().memory) {
    throw harness::Error(fmt::format("it needs {}, which is too much for {}, with {}",
                                     bytes_text(needed), device.info().name,
                                     bytes_text(device.info().memory)));
  }
  const std::size_t others = vulkan::allocated_bytes(device);
  for (const std::size_t size : pool_.sizes) buffers_.emplace_back(device, size, Use::compute);
  device_bytes_ = vulkan::allocated_bytes(device) - others;
  for (const auto& [block, buffer] : pool_.buffer_of) {
    if (plan_.blocks[block].is_weights) absent_weights_.push_back(block);
  }
  weight_count_ = static_cast<int>(absent_weights_.size());
  for (const Placement& input : plan_.inputs)
    uploads_.emplace_back(device, input.region.size, Use::upload);

  commands_.mark();
  record_upload(commands_);
  commands_.mark();
  for (const Task& task : plan_.tasks) record(commands_, task);
  commands_.mark();
  for (const Placement& output : plan_.outputs) {
    const std::size_t size = output.region.size;
    const Buffer& download = downloads_.emplace_back(device, size, Use::download);
    if (size > 0) commands_.copy(span(output.region), download.span(0, size));
    outputs_.emplace_back(static_cast<const TensorType&>(*output.value));
  }
  commands_.mark();
}

vulkan::Span Executable::span(const Region& region) const {
  if (region.size == 0) return nothing_.span(0, 16);
  return buffers_[pool_.buffer_of.at(region.block)].span(region.offset, region.size);
}

void Executable::record_upload(Commands& commands) const {
  for (std::size_t i = 0; i < uploads_.size(); ++i) {
    const Region& region = plan_.inputs[i].region;
    if (region.size > 0) commands.copy(uploads_[i].span(0, region.size), span(region));
  }
}

void Executable::record(Commands& commands, const Task& task) const {
  const auto spans = [&](const std::vector<Region>& regions) {
    std::vector<vulkan::Span> all(regions.size());
    std::ranges::transform(regions, all.begin(), [&](const Region& one) { return span(one); });
    return all;
  };
  const auto describe = [&] {
    harness::Event event{.scope = task.name};
    if (task.nodes.empty()) return event;
    for (const Value* input : task.nodes.front()->inputs) {
      if (input != nullptr) event.inputs.push_back({.shape = input->shape});
    }
    return event;
  };
  for (const Dispatch& dispatch : task.dispatches) {
    const auto& [writes, reads, addressed, arguments] = dispatch.operands;
    commands.dispatch(pipelines_.get(dispatch.kernel, writes.size() + reads.size(), describe),
                      {spans(writes), spans(reads), spans(addressed), arguments}, dispatch.groups);
  }
}

void Executable::upload_weights() {
  constexpr std::size_t batch = 32U << 20U;  // bounds the host memory that it takes
  while (!absent_weights_.empty()) {
    Commands commands(device_, 0, 0);
    std::vector<Buffer> staged;
    for (std::size_t size = 0; size < batch && !absent_weights_.empty();
         absent_weights_.pop_back()) {
      const std::size_t block = absent_weights_.back();
      const std::vector<std::byte> weights = std::move(plan_.blocks[block].weights);
      const Buffer& upload = staged.emplace_back(device_, weights.size(), Use::upload);
      std::ranges::copy(weights, upload.data());
      upload.finish_writing();
      commands.copy(upload.span(0, weights.size()), span({block, 0, weights.size()}));
      size += weights.size();
    }
    commands.run();
  }
}

RunTimes Executable::run(const std::vector<Tensor>& inputs) {
  weight_hits_ = weight_count_ - static_cast<int>(absent_weights_.size());
  const auto start = Clock::now();
  upload_weights();
  for (std::size_t i = 0; i < inputs.size(); ++i)
    write_input(inputs[i], plan_.inputs[i], uploads_[i]);
  const auto submitted = Clock::now();
  commands_.run();
  const auto finished = Clock::now();
  for (std::size_t i = 0; i < outputs_.size(); ++i)
    read_into(outputs_[i], plan_.outputs[i], downloads_[i]);
  RunTimes times{submitted - start, finished - submitted, Clock::now() - finished};
  if (const std::vector<Seconds> parts = commands_.intervals(); !parts.empty()) {
    times = {times.upload + parts[0], parts[1], times.download + parts[2]};
  }
  return times;
}

Tensor Executable::read(const Value& value) const {
  if (value.constant) return *value.constant;
  const Placement& placement = plan_.placements.at(&value);
  Tensor tensor(static_cast<const TensorType&>(value));
  if (placement.region.size == 0) return tensor;
  if (!pool_.buffer_of.contains(placement.region.block)) {  // weights that no dispatch reads
    const auto stored = std::span(plan_.blocks[placement.region.block].weights);
    return from_storage(stored.subspan(placement.region.offset, placement.region.size), value,
                        placement.element, placement.layout);
  }
  const Buffer download(device_, placement.region.size, Use::download);
  Commands commands(device_, 0, 0);
  commands.copy(span(placement.region), download.span(0, placement.region.size));
  commands.run();
  read_into(tensor, placement, download);
  return tensor;
}

std::vector<Seconds> Executable::profile(int runs) {
  Commands commands(device_, plan_.dispatch_count(), plan_.tasks.size() + 1);
  record_upload(commands);
  commands.mark();
  for (const Task& task : plan_.tasks) {
    record(commands, task);
    commands.mark();
  }
  std::vector<std::vector<double>> by_task;
  for (int i = 0; i < runs; ++i) {
    commands.run();
    const std::vector<Seconds> times = commands.intervals();
    by_task.resize(times.size());
    for (std::size_t task = 0; task < times.size(); ++task)
      by_task[task].push_back(times[task].count());
  }
  std::vector<Seconds> medians;
  medians.reserve(by_task.size());
  for (const std::vector<double>& times : by_task)
    medians.emplace_back(harness::stats::median(times));
  return medians;
}

}  // namespace onnx_gpu
