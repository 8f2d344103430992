#include "stages.hpp"

#include <chrono>
#include <optional>

#include "overlapped_loop.hpp"

namespace torch_train {
namespace {

using harness::State;

// Every loaded batch has the same shape, so one stands for them all.
Batch batch_of(State& state, Trainer& trainer) {
  Model& model = trainer.model();
  if (!state.param<bool>("real_batches") || state.has("input") || !model.has_own_data())
    return example_of(trainer);
  if (!model.can_load()) {
    state.finding(harness::Severity::warning,
                  "this build can't load images, so this ran on a synthetic batch", "replaced");
    return example_of(trainer);
  }
  Batch batch;
  trainer.phase("making the input", [&] { batch = model.transfer(model.start_loader({})()); });
  trainer.facts()["has_real_batches"] = true;
  return batch;
}

// `backpropagate` takes one batch through the forward and backward passes.
void measure_steps(State& state, Trainer& trainer, int accumulate,
                   const std::function<void()>& backpropagate, OverlappedLoop* loop = nullptr) {
  const std::int64_t size = trainer.model().batch_size();
  state.throughput("items", size * accumulate);
  trainer.measure(
      [&] {
        for (int i = 0; i < accumulate; ++i) backpropagate();
        trainer.optimize();
      },
      size, loop);
}

// A started loader, whose workers deliver a batch each and then fall silent together.
class Pipeline {
 public:
  Pipeline(State& state, Model& model)
      : loading_{state.param<int>("workers"), state.param<int>("prefetch")} {
    if (state.serial()) loading_.workers = 0;
    next_ = model.start_loader(loading_);  // listing the data is set-up
    const auto start = std::chrono::steady_clock::now();
    next_();
    state.counter("first_batch", harness::Seconds(std::chrono::steady_clock::now() - start).count(),
                  "s", harness::Better::lower);
    state.cycle(loading_.workers);
  }

  [[nodiscard]] int workers() const { return loading_.workers; }
  [[nodiscard]] ImageBatchView next() const { return next_(); }

  // Takes what was loaded ahead, which would come faster than the loader can keep up.
  void empty_queue() const {
    for (int i = 0; i < loading_.workers * (loading_.prefetch + 1); ++i) next_();
  }

 private:
  Loading loading_;
  Loader next_;
};

}  // namespace

Batch example_of(Trainer& trainer) {
  Batch batch;
  trainer.phase("making the input", [&] { batch = trainer.model().example(std::nullopt); });
  return batch;
}

void time_inference(State& state, Trainer& trainer, const Batch& batch) {
  trainer.get_ready_to_infer();
  state.throughput("items", 1);
  trainer.measure([&] { trainer.infer(batch); }, trainer.model().batch_size());
}

void time_compute(State& state, Trainer& trainer, const Batch& batch, int accumulate) {
  trainer.get_ready_to_train();
  measure_steps(state, trainer, accumulate, [&] { trainer.backpropagate_surrogate(batch); });
}

void infer(State& state, Trainer& trainer) {
  time_inference(state, trainer, batch_of(state, trainer));
}

void compute(State& state, Trainer& trainer) {
  time_compute(state, trainer, batch_of(state, trainer), state.param<int>("accumulate"));
}

void loss(State& state, Trainer& trainer) {
  if (!trainer.model().has_data())
    state.skip("the model has no criterion: a TorchScript segmenter gets one with 'data'");
  trainer.get_ready_to_train();
  const Batch batch = batch_of(state, trainer);
  measure_steps(state, trainer, state.param<int>("accumulate"),
                [&] { trainer.backpropagate(batch); });
}

void dataload(State& state, Trainer& trainer) {
  if (!trainer.model().has_data())
    state.skip("the model has no data: a TorchScript file needs 'data'");
  const Pipeline pipeline(state, trainer.model());
  state.counter("batch", trainer.model().batch_size());
  state.throughput("items", trainer.model().batch_size());
  pipeline.empty_queue();
  state.measure([&] { return pipeline.next(); });
}

void iteration(State& state, Trainer& trainer) {
  Model& model = trainer.model();
  const int accumulate = state.param<int>("accumulate");
  trainer.get_ready_to_train();
  if (!model.has_data()) {
    state.finding(harness::Severity::info,
                  "the model has no criterion, so this has the surrogate loss");
    state.finding(harness::Severity::info, "the model has no data, so this repeats one batch");
    const Batch batch = example_of(trainer);
    return measure_steps(state, trainer, accumulate, [&] { trainer.backpropagate(batch); });
  }

  const Pipeline pipeline(state, model);
  std::optional<OverlappedLoop> loop;
  if (trainer.device().is_cuda()) loop.emplace(state, trainer.device(), pipeline.workers());
  const auto load_and_backpropagate = [&] {
    ImageBatchView loaded{};
    Batch batch;
    const auto fetch = [&] { loaded = pipeline.next(); };
    trainer.phase("data wait", [&] { loop ? loop->wait_for_data(fetch) : fetch(); });
    trainer.phase("transfer", [&] { batch = model.transfer(loaded); });
    trainer.backpropagate(batch);
  };
  // The first steps are slow, and let the loader get ahead.
  for (int i = 0; i < 2; ++i) {
    load_and_backpropagate();
    trainer.optimize();
  }
  pipeline.empty_queue();
  measure_steps(state, trainer, accumulate, load_and_backpropagate, loop ? &*loop : nullptr);
}

}  // namespace torch_train
