#include <fmt/format.h>

#include <chrono>

#include "benchmarks.hpp"
#include "disk_usage.hpp"
#include "reencode.hpp"
#include "source.hpp"
#include "survey.hpp"

namespace taco {
namespace {

using harness::Severity;

void report_index(harness::State& state, const Source& source, const Sampler& sampler) {
  const Dataset& dataset = source.dataset;
  const Shape& shape = source.loading.shape;
  state.counter("sequences", dataset.sequences.size());
  state.counter("samples", sampler.size());
  state.counter("frames_per_sample", shape.frames());
  state.counter("rows_left_out", dataset.rows - dataset.sequences.size());
  state.section(
      harness::KeyValues("Dataset")
          .add("rows", dataset.rows)
          .add("sequences", dataset.sequences.size())
          .add("samples", sampler.size())
          .add("context views", fmt::format("{} of {} frames", shape.context_views, shape.past))
          .add("target views", fmt::format("{} of {} frames", shape.target_views, shape.span()))
          .add("frames per sample", shape.frames())
          .add("output size", source.loading.size.text()));
  if (dataset.left_out.empty()) return;
  harness::Table table("Rows left out", {"Because", "Rows", "The first"});
  for (const auto& [reason, rows, example] : dataset.left_out) table.row({reason, rows, example});
  state.section(table);
}

void report_disk_usage(harness::State& state, const std::filesystem::path& root) {
  const harness::Seconds limit(state.param<double>("scan_limit"));
  harness::Table table("Size on disk", {"Folder", {"Size", "B"}, "Files", "Scanned"});
  const auto add = [&](const FolderUsage& usage) {
    table.row({usage.name, usage.bytes, usage.files, usage.is_whole ? "fully" : "in part"});
  };
  FolderUsage total{"total"};
  for (const FolderUsage& usage : scan_disk_usage(root, limit)) {
    add(usage);
    total.bytes += usage.bytes;
    total.files += usage.files;
    total.is_whole = total.is_whole && usage.is_whole;
  }
  add(total);
  state.section(table);
  if (total.is_whole) return state.counter("disk_size", total.bytes, "B");
  state.finding(Severity::warning,
                "the sizes on disk are lower bounds, since the scan reached 'scan_limit' or a "
                "folder that it can't read",
                "disk-scan");
}

void report_decoding(harness::State& state, const Source& source, const Sampler& sampler,
                     const std::vector<const Sequence*>& sequences) {
  const auto trials = state.param<std::size_t>("probe");
  const Loader loader(source.dataset, source.loading);
  std::size_t decoded = 0;
  for (std::size_t i = 0; i < trials; ++i)
    decoded +=
        loader.load(sampler.spread(*sequences[i % sequences.size()], i, trials)).frames_decoded();
  const double per_sample = static_cast<double>(decoded) / static_cast<double>(trials);
  const double ratio = per_sample / static_cast<double>(source.loading.shape.frames());
  state.counter("frames_decoded_per_sample", per_sample);
  state.counter("decoded_per_delivered", ratio);

  std::string advice = fmt::format(
      "{:.1f} frames are decoded for each one delivered: {:.0f} for a sample's {}, over {} "
      "samples. The rest lead up to them from a keyframe.",
      ratio, per_sample, source.loading.shape.frames(), trials);
  if (!state.param<bool>("reencode"))
    advice += " Set 'reencode' to measure what closer keyframes at the output size would gain.";
  state.finding(Severity::info, advice, "advice");
}

}  // namespace

void info(harness::State& state) {
  const auto start = std::chrono::steady_clock::now();
  const Source source(state, state.param<bool>("masks"));
  const Sampler sampler = source.sampler(state.param<std::uint64_t>("seed"), false);
  const harness::Seconds indexing = std::chrono::steady_clock::now() - start;
  if (location_of(state)) state.counter("index_time", indexing.count(), "s");

  report_index(state, source, sampler);
  const auto sound = survey_videos(state, source, state.param<std::size_t>("probe"));
  report_disk_usage(state, source.dataset.root);
  if (sound.empty()) return;
  report_decoding(state, source, sampler, sound);
  if (state.param<bool>("reencode")) try_reencoding(state, source, sampler, *sound.front());
}

}  // namespace taco
