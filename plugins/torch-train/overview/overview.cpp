#include "overview.hpp"

#include <harness/detail/torch_tensors.hpp>

#include <set>

#include "../stages.hpp"
#include "../trainer.hpp"
#include "tables.hpp"

namespace torch_train {
namespace {

using harness::Severity;
using harness::State;

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::vector<ParameterFacts> describe_parameters(State& state, Model& model,
                                                harness::KeyValues& summary) {
  const bool with_statistics = state.param<bool>("statistics");
  const c10::AutoGradMode gradients(false);
  std::vector<ParameterFacts> all;
  std::int64_t total = 0, trainable = 0;
  for (const auto& [name, tensor] : distinct(model.parameters())) {
    ParameterFacts& facts = all.emplace_back(
        ParameterFacts{name, tensor.sizes().vec(),
                       harness::detail::dtype_name(tensor.scalar_type()), tensor.numel()});
    total += facts.count;
    if (tensor.requires_grad()) trainable += facts.count;
    if (!with_statistics || facts.count == 0 || tensor.is_complex() ||
        !harness::detail::is_ordinary(tensor)) {
      continue;
    }
    const at::Tensor numbers = tensor.cpu().to(at::kDouble);
    facts.mean = numbers.mean().item<double>();
    facts.deviation = numbers.std(/*unbiased=*/false).item<double>();
  }
  state.counter("params", total);
  state.counter("trainable_params", trainable);
  summary.add("parameters", total).add("trainable", trainable);
  return all;
}

class Counting {
 public:
  Counting(State& state, Trainer& trainer) : state_(state), trainer_(trainer) {
    trainer.stop_annotating_modules();
    trainer.model().name_modules();
  }

  OpCount forward() {
    trainer_.get_ready_to_infer();
    const auto pass = [&](const Batch& batch) { trainer_.infer(batch); };
    try {
      return count(pass, 1);
    } catch (const harness::Error& error) {
      OpCount whole = count(pass, std::nullopt);
      const std::int64_t size = trainer_.model().example_size();
      whole.scale(1.0 / static_cast<double>(size));
      state_.finding(Severity::info,
                     c10::str("the forward pass is that of a batch of ", size,
                              ", divided, since one of 1 failed: ", first_line(error.what())));
      return whole;
    }
  }

  std::optional<OpCount> step() try {
    trainer_.get_ready_to_find_gradients();
    return count([&](const Batch& batch) { trainer_.find_gradients(batch); }, std::nullopt);
  } catch (const harness::Error& error) {
    state_.finding(Severity::info, "a training step isn't counted: " + first_line(error.what()));
    return std::nullopt;
  }

  [[nodiscard]] const char* method() const {
    return has_run_ ? "by running it" : "from the shapes alone";
  }

 private:
  OpCount count(const std::function<void(const Batch&)>& pass, std::optional<std::int64_t> size) {
    const auto attempt = [&](bool is_weightless) {
      OpCount result;
      trainer_.phase("counting", [&] {
        trainer_.model().for_counting(is_weightless, [&] {
          const Batch batch = trainer_.model().example(size);
          result = count_ops([&] { pass(batch); });
        });
      });
      return result;
    };
    try {
      return attempt(true);
    } catch (const std::exception& error) {
      OpCount result = attempt(false);
      if (!std::exchange(has_run_, true)) {
        state_.finding(Severity::info, "the model was really run, since with shapes alone: " +
                                           first_line(error.what()).substr(0, 200));
      }
      return result;
    }
  }

  State& state_;
  Trainer& trainer_;
  bool has_run_ = false;
};

void report_uncounted(State& state, const Passes& passes) {
  std::set<std::string> by_convention;
  std::set<std::string> without_formula;
  for (const OpCount& count : {passes.forward, passes.step.value_or(OpCount{})}) {
    for (const std::string& op : count.by_convention)
      by_convention.insert(op.substr(op.rfind(':') + 1));
    without_formula.insert(count.without_formula.begin(), count.without_formula.end());
  }
  harness::KeyValues ops("Ops that aren't counted");
  if (!by_convention.empty()) ops.add("0 by convention", c10::Join(", ", by_convention));
  if (!without_formula.empty()) ops.add("no formula", c10::Join(", ", without_formula));
  if (by_convention.size() + without_formula.size() > 0) state.section(ops);
  if (without_formula.empty()) return;
  state.finding(Severity::warning,
                "the FLOPs leave out ops that have no formula: " + c10::Join(", ", without_formula),
                "uncounted-ops");
}

}  // namespace

void overview(State& state) {
  Trainer trainer(state, false);
  harness::KeyValues summary("Model");
  if (state.has("description")) summary.add("description", state.param<std::string>("description"));
  const std::vector<ParameterFacts> parameters =
      describe_parameters(state, trainer.model(), summary);

  // Before the counting, whose hooks stay on the model.
  const auto timing = state.param<std::string>("timing");
  if (timing == "forward") time_inference(state, trainer);
  if (timing == "step") time_compute(state, trainer);

  Counting counting(state, trainer);
  Passes passes{counting.forward(), counting.step()};
  const bool is_fused = state.param<bool>("fuse_multiply_add");
  passes.forward.scale(is_fused ? 1 : 2);
  state.counter("flops", passes.forward.total, "", harness::Better::lower);
  summary.add("forward pass, batch 1", passes.forward.total / 1e9, "GFLOP");
  if (passes.step) {
    passes.step->scale(is_fused ? 1 : 2);
    state.counter("step_flops", passes.step->total, "", harness::Better::lower);
    summary.add(c10::str("training step, batch ", trainer.model().example_size()),
                passes.step->total / 1e9, "GFLOP");
  }
  if (timing == "forward") state.throughput("achieved_flops", passes.forward.total);
  if (timing == "step" && passes.step) state.throughput("achieved_flops", passes.step->total);
  summary.add("a multiply-add", is_fused ? "counts as 1 FLOP" : "counts as 2 FLOPs")
      .add("counted", counting.method());

  state.section(summary);
  state.section(flops_by_op(passes));
  state.section(flops_by_module(passes, state.param<unsigned>("depth"), parameters));
  report_uncounted(state, passes);
  state.section(shape_tree(parameters));
  state.section(parameter_table(parameters, state.param<bool>("statistics")));
}

}  // namespace torch_train
