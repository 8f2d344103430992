#include "stage.hpp"

#include <harness/detail/onednn_log.hpp>

#include <algorithm>
#include <tuple>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "facts.hpp"
#include "libtorch/annotation.hpp"
#include "memory/memory.hpp"
#include "modules.hpp"
#include "overview/report.hpp"
#include "profile_report.hpp"

namespace torch_train {
namespace {

using harness::State;

bool is_python(State& state) {
  const std::string name = state.path("model").filename();
  return name.ends_with(".py") || name.find(".py:") != std::string::npos;
}

void check_device_name(const std::string& name) {
  const std::string kind = name.substr(0, name.find(':'));
  const auto index = harness::base::parse_int(name.substr(std::min(name.size(), kind.size() + 1)));
  const bool is_numbered =
      index && *index >= 0 && *index < 100 && name == kind + ':' + std::to_string(*index);
  if ((kind == "cuda" || kind == "xpu") && (name == kind || is_numbered)) return;
  if (name == "auto" || name == "cpu" || name == "mps") return;
  throw harness::Error("'device' must be auto, cpu, cuda, cuda:N, xpu, xpu:N or mps, not '" + name +
                       "'");
}

Facts facts_in(const std::string& json) {
  return harness::value::decode_json<Facts>(harness::base::only_utf8(json));
}

Facts run_in_python(State& state, const std::string& stage) {
  const harness::detail::OneDnnLog onednn;
  return facts_in(state.call_python(
      "training.stages:run",
      harness::Fields{{"stage", stage}, {"usable_memory", harness::memory::usable()}}));
}

Facts run_in_libtorch(State& state, const std::string& stage) {
  std::ignore = state.path("cwd");  // a suite may set it for whichever model it is given
  const Front front{
      .images =
          [](harness_context* handle) {
            harness::Context context(handle);
            const ImagesModule* images = nullptr;
            harness::detail::guard(handle, [&] { images = &module<ImagesModule>(context); });
            return images;
          },
      .require_memory =
          [](harness_context* context, double bytes, const char* what, const char* way_out) {
            return harness::detail::guard(context,
                                          [&] { harness::memory::require(bytes, what, way_out); });
          }};
  Facts facts = facts_in(harness::detail::require(
      module<LibTorchModule>(state).run(state.handle(), &front, stage.c_str())));
  if (stage == "dataload" && state.param<bool>("profile"))
    facts.loading =
        facts_in(harness::detail::require(module<ImagesModule>(state).profile(state.handle())))
            .loading;
  return facts;
}

}  // namespace

void run_stage(State& state, const std::string& stage) {
  check_device_name(state.param<std::string>("device"));
  for (const char* name : {"tf32", "cudnn_benchmark"}) {
    // A suite may set them for whichever device there is.
    if (state.has(name)) std::ignore = state.param<bool>(name);
  }
  read_annotation(state.param("annotate"));  // for its mistakes, before any model loads

  Facts facts = is_python(state) ? run_in_python(state, stage) : run_in_libtorch(state, stage);
  if (facts.gpu_use) report_gpu_use(state, *facts.gpu_use);
  report_profile(state, facts);
  if (const auto overview = std::exchange(facts.overview, std::nullopt))
    report_overview(state, *overview);
  state.data(Facts::name, harness::value::encode_json(facts));
}

}  // namespace torch_train
