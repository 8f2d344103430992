#include "engine/tuning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>

#include "base/files.hpp"
#include "stats/summary.hpp"

namespace onnx_gpu {
namespace {

namespace fs = std::filesystem;

struct Trial {
  const char* conv;
  const char* matmul;
};

// Each trial forces a variant on every layer that it applies to. `direct` isn't among them, as it
// would change the layouts between layers.
constexpr auto trials = std::to_array<Trial>({{"tiled", "tiled"},
                                              {"shared", "shared"},
                                              {"shared_fp16", "shared_fp16"},
                                              {"cooperative", "cooperative"},
                                              {"split", "split"},
                                              {"winograd2", "attention"},
                                              {"winograd4", "auto"}});

constexpr int timed_runs = 5;
constexpr double least_gain = 0.1;  // of a layer's time, below which it may be noise

bool is_variant(const std::string& name) {
  return std::ranges::any_of(
      trials, [&](const Trial& one) { return name == one.conv || name == one.matmul; });
}

// The rule's plan stands for the model, its shapes and the options.
fs::path file_for(const Plan& plan, const PlanOptions& options, const fs::path& folder) {
  std::string text = options.device.name + options.device.driver + options.device.uuid +
                     options.conv + options.matmul;
  for (const Task& task : plan.tasks) {
    for (const auto& [kernel, operands, groups] : task.dispatches)
      text += fmt::format("{} {} {} {} {}", task.name, kernel.shader, kernel.constants,
                          operands.arguments, groups);
  }
  return folder / fmt::format("{:016x}", std::hash<std::string>()(text));
}

// The file has a line for each choice, with the node's number and the variant, and then "end".
std::optional<Choices> load_choices(const fs::path& file, const Program& program) {
  std::ifstream stream(file);
  Choices choices;
  std::string word;
  for (std::size_t node = 0; stream >> node >> word;) {
    if (node >= program.instructions.size() || !is_variant(word)) return std::nullopt;
    choices[&program.instructions[node]] = word;
  }
  stream.clear();
  if (stream >> word && word == "end") return choices;
  return std::nullopt;
}

void save_choices(const fs::path& file, const Program& program, const Choices& choices) {
  std::string text;
  for (const auto& [node, variant] : choices)
    text += fmt::format("{} {}\n", node - program.instructions.data(), variant);
  try {
    harness::base::replace_file(file, text + "end\n");
  } catch (const std::runtime_error&) {
    harness::log(harness::LogLevel::warning, "can't keep the tuned kernels in " + file.string());
  }
}

class Tuner {
 public:
  Tuner(Executable& rule, const std::vector<Tensor>& inputs) : rule_(rule), inputs_(inputs) {
    const std::vector<Seconds> times = profile(rule);
    for (std::size_t i = 0; i < times.size(); ++i) {
      const Task& task = rule.plan().tasks[i];
      if (!task.nodes.empty()) layers_[task.nodes[0]] = {task.variant, times[i]};
    }
  }

  void consider(Executable& trial) {
    const auto is_new = [&](const Task& task) {
      return is_variant(task.variant) && task.variant != layers_[task.nodes[0]].variant;
    };
    if (std::ranges::none_of(trial.plan().tasks, is_new)) return;
    const std::vector<Seconds> times = profile(trial);
    for (std::size_t i = 0; i < times.size(); ++i) {
      const Task& task = trial.plan().tasks[i];
      if (!is_new(task)) continue;
      // A fused attention stands for several of the rule's tasks.
      Seconds before{};
      for (const Instruction* node : task.nodes) before += layers_[node].time;
      Seconds& best_gain = layers_[task.nodes[0]].gain;
      if (before - times[i] <= std::max(best_gain, before * least_gain)) continue;
      best_gain = before - times[i];
      choices_[task.nodes[0]] = task.variant;
    }
  }

  [[nodiscard]] const Choices& choices() const { return choices_; }

  // Layers that win alone may lose together, as in a real run they overlap and share the caches.
  bool beats_rule(Executable& tuned) const {
    constexpr int pairs = 15;
    tuned.run(inputs_);
    std::vector<double> ratios;
    ratios.reserve(pairs);
    for (int pair = 0; pair < pairs; ++pair) {
      const Seconds before = rule_.run(inputs_).compute;
      ratios.push_back(tuned.run(inputs_).compute / before);
    }
    return harness::stats::median(ratios) < 0.99;
  }

 private:
  struct Layer {
    std::string variant;  // the rule's
    Seconds time{};
    Seconds gain{};  // by the best other one so far
  };

  // There are no times on a device without timestamps, and so no choices.
  std::vector<Seconds> profile(Executable& executable) const {
    executable.run(inputs_);
    return executable.profile(timed_runs);
  }

  Executable& rule_;
  const std::vector<Tensor>& inputs_;
  std::map<const Instruction*, Layer> layers_;
  Choices choices_;
};

}  // namespace

Choices tune(const Program& program, const PlanOptions& options, const std::vector<Tensor>& inputs,
             const Prepare& prepare, const fs::path& folder) {
  const std::unique_ptr<Executable> rule = prepare(options);
  const fs::path file = file_for(rule->plan(), options, folder);
  if (auto known = folder.empty() ? std::nullopt : load_choices(file, program)) return *known;

  Tuner tuner(*rule, inputs);
  for (const Trial& trial : trials) {
    PlanOptions forced = options;
    if (forced.conv == "auto") forced.conv = trial.conv;
    if (forced.matmul == "auto") forced.matmul = trial.matmul;
    tuner.consider(*prepare(forced));
  }
  PlanOptions tuned = options;
  tuned.tuned = tuner.choices();
  if (!tuned.tuned.empty() && !tuner.beats_rule(*prepare(tuned))) tuned.tuned.clear();
  if (!folder.empty()) save_choices(file, program, tuned.tuned);
  return tuned.tuned;
}

}  // namespace onnx_gpu
