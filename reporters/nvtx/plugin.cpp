#include <harness/plugin.hpp>
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

HARNESS_PLUGIN("nvtx", HARNESS_VERSION);

namespace {

using harness::Event;
using harness::EventKind;

class Domain {
 public:
  explicit Domain(const std::string& name) : handle_(nvtxDomainCreateA(name.c_str())) {}
  Domain(const Domain&) = delete;
  Domain& operator=(const Domain&) = delete;
  ~Domain() { nvtxDomainDestroy(handle_); }

  // With no tool loaded, every NVTX call does nothing and returns zero.
  [[nodiscard]] bool has_tool() const { return handle_ != nullptr; }

  void push(const std::string& name, std::optional<std::int64_t> number = std::nullopt) const {
    const std::string text = number ? name + ' ' + std::to_string(*number) : name;
    nvtxEventAttributes_t attributes = saying(text);
    if (number) {
      attributes.payloadType = NVTX_PAYLOAD_TYPE_INT64;
      attributes.payload.llValue = *number;
    }
    nvtxDomainRangePushEx(handle_, &attributes);
  }

  void pop() const { nvtxDomainRangePop(handle_); }

  void mark(const std::string& text) const {
    const nvtxEventAttributes_t attributes = saying(text);
    nvtxDomainMarkEx(handle_, &attributes);
  }

 private:
  static nvtxEventAttributes_t saying(const std::string& text) {
    return {.version = NVTX_VERSION,
            .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
            .messageType = NVTX_MESSAGE_TYPE_ASCII,
            .message = {.ascii = text.c_str()}};
  }

  nvtxDomainHandle_t handle_;
};

void emit(harness::Check& tracer) {
  const Domain domain(tracer.param<std::string>("domain"));
  if (!domain.has_tool()) return tracer.watch();  // so that it costs nothing
  std::filesystem::create_directories(tracer.spool());
  // A process that the benchmark starts may then emit ranges too, through ranges.c.
  ::setenv("HARNESS_NVTX_DOMAIN", tracer.param<std::string>("domain").c_str(), 1);
  for (const EventKind begin : {EventKind::stage_begin, EventKind::range_begin})
    tracer.on(begin, [&](const Event& event) { domain.push(event.name, event.number); });
  for (const EventKind end : {EventKind::stage_end, EventKind::range_end})
    tracer.on(end, [&](const Event& /*event*/) { domain.pop(); });
  tracer.on(EventKind::compile, [&](const Event& event) { domain.mark("compiled " + event.name); });
  domain.push(tracer.case_id());
  tracer.watch();
  domain.pop();
}

void nvtx(harness::Report& report) {
  if (report.spool().empty()) report.skip("ranges are emitted only while `harness run` measures");
  if (!std::filesystem::exists(report.spool()))
    report.skip("no profiler was listening; start the run with `nsys profile -t nvtx,cuda`");
}
HARNESS_REPORTER(nvtx)
    .help("NVTX ranges from each worker, for Nsight Systems")
    .param("domain", "harness", "The NVTX domain that they stand in")
    .trace(emit);

}  // namespace
