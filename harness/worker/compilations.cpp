#include "worker/compilations.hpp"

#include <vector>

#include "base/encoding.hpp"
#include "host/abi_structs.hpp"
#include "worker/event_bus.hpp"

namespace harness::worker {

results::Compilation to_compilation(const harness_event& event, std::uint64_t sample) {
  const auto text = [](const char* theirs) { return base::only_utf8(host::text(theirs)); };
  results::Compilation compilation{.name = text(event.name),
                                   .scope = text(event.scope),
                                   .cause = text(event.cause),
                                   .time = Seconds(event.seconds),
                                   .sample = sample};
  for (std::size_t i = 0; i < event.input_count; ++i) {
    const harness_tensor input = host::widen(event.inputs[i]);
    compilation.inputs.push_back({text(input.dtype), {input.shape, input.shape + input.rank}});
  }
  return compilation;
}

void replay(const results::Compilation& compilation, EventBus& bus) {
  std::vector<harness_tensor> tensors;
  std::vector<const harness_tensor*> inputs;
  tensors.reserve(compilation.inputs.size());
  for (const auto& [dtype, shape] : compilation.inputs) {
    tensors.push_back({sizeof(harness_tensor), dtype.c_str(), shape.data(), shape.size()});
    inputs.push_back(&tensors.back());
  }
  bus.enter(HARNESS_STAGE_TIMED, compilation.sample);
  bus.publish({.size = sizeof(harness_event),
               .kind = HARNESS_EVENT_COMPILE,
               .name = compilation.name.c_str(),
               .scope = compilation.scope.c_str(),
               .cause = compilation.cause.c_str(),
               .seconds = compilation.time.count(),
               .inputs = inputs.data(),
               .input_count = inputs.size()});
}

}  // namespace harness::worker
