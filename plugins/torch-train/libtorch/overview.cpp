#include "overview.hpp"

#include <harness/detail/torch_tensors.hpp>

#include "op_count.hpp"
#include "stages.hpp"

namespace torch_train {
namespace {

using harness::Severity;
using harness::State;

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::vector<harness::Fields> describe_parameters(const Model& model, bool with_statistics) {
  const c10::AutoGradMode gradients(false);
  std::vector<harness::Fields> all;
  for (const auto& [name, tensor] : model.parameters()) {
    all.push_back({{"name", name},
                   {"shape", tensor.sizes().vec()},
                   {"dtype", harness::detail::dtype_name(tensor.scalar_type())},
                   {"count", tensor.numel()},
                   {"is_trained", tensor.requires_grad()}});
    if (!with_statistics || tensor.numel() == 0 || tensor.is_complex() ||
        !harness::detail::is_ordinary(tensor)) {
      continue;
    }
    const at::Tensor numbers = tensor.cpu().to(at::kDouble);
    all.back()["mean"] = numbers.mean().item<double>();
    all.back()["deviation"] = numbers.std(/*unbiased=*/false).item<double>();
  }
  return all;
}

class Counting {
 public:
  Counting(State& state, Trainer& trainer) : state_(state), trainer_(trainer) {
    trainer.stop_annotating_modules();
  }

  OpCount forward() {
    trainer_.get_ready_to_infer();
    const auto pass = [&](const Batch& batch) { trainer_.infer(batch); };
    try {
      return count(pass, 1);
    } catch (const harness::Error& error) {
      OpCount whole = count(pass, std::nullopt);
      const std::int64_t size = trainer_.model().batch_size();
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

  [[nodiscard]] bool has_run() const { return has_run_; }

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

}  // namespace

void overview(State& state, Trainer& trainer) {
  harness::Fields counted{
      {"parameters", describe_parameters(trainer.model(), state.param<bool>("statistics"))}};
  const auto timing = state.param<std::string>("timing");
  if (timing == "forward") time_inference(state, trainer, example_of(trainer));
  if (timing == "step") time_compute(state, trainer, example_of(trainer), 1);

  Counting counting(state, trainer);
  counted["forward"] = counting.forward().datum();
  if (const auto step = counting.step()) counted["step"] = step->datum();
  counted["batch"] = trainer.model().batch_size();
  counted["has_run"] = counting.has_run();
  trainer.facts()["overview"] = counted;
}

}  // namespace torch_train
