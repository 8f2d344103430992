#include "source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dataset/sample_dataset.hpp"
#include "memory/memory.hpp"
#include "sample_cache/sample_cache.hpp"

namespace taco {
namespace {

namespace fs = std::filesystem;
using harness::Severity;

constexpr const char* usual_csv = "taco_info.csv";

Location sample_location(harness::State& state) {
  state.mark_sample("a generated dataset of three short sequences; set 'root' to profile your own");
  const fs::path root = harness::samples::cached("taco-1", write_sample_dataset);
  return {root, root / usual_csv};
}

Shape shape_of(harness::State& state) {
  return {.context_views = state.param<std::size_t>("context_views"),
          .target_views = state.param<std::size_t>("target_views"),
          .past = state.param<std::size_t>("past"),
          .future = state.param<std::size_t>("future")};
}

Calibrated calibrated_of(harness::State& state) {
  const auto word = state.param<std::string>("calib_status");
  if (word == "good") return Calibrated::good;
  return word == "any" ? Calibrated::any : Calibrated::not_bad;
}

}  // namespace

void declare_location(harness::Declaration& declared) {
  declared.optional<fs::path>("root", "The dataset's folder; by default that of 'csv'")
      .optional<fs::path>("csv", "Its table of sequences; by default taco_info.csv in 'root'");
}

void declare_dataset(harness::Declaration& declared) {
  const Loading usual;
  const auto count = [&](const char* name, std::size_t fallback, int least, const char* help) {
    declared.param(name, static_cast<int>(fallback), help).at_least(least).at_most(10'000);
  };
  declared.with(declare_location);
  count("context_views", usual.shape.context_views, 1, "Cameras that give the past frames");
  count("target_views", usual.shape.target_views, 0, "Others, which give past and future frames");
  count("past", usual.shape.past, 1, "Frames from the start of a snippet");
  count("future", usual.shape.future, 0, "Frames after those");
  count("stride", 1, 1, "Frames from one snippet's start to the next one's");
  declared.param("resolution", std::vector{usual.size.height, usual.size.width}, "[height, width]")
      .at_least(1)
      .at_most(16'384)
      .param("calib_status", "not-bad", "The rows to use, by their calib_status")
      .choices({"good", "not-bad", "any"})
      .param("seed", 0U, "For the order of the snippets, and their cameras");
}

void declare_draws(harness::Declaration& declared) {
  declared.with(declare_dataset)
      .param("samples", 30, "How many to load, in all of the case's processes")
      .at_least(1)
      .at_most(1'000'000)
      .param("evict", true, "Drop the files from the page cache before they are loaded")
      .optional<fs::path>("save", "A folder to write the samples to, untimed")
      .type("output")
      .measure("warmup", "0");
}

std::optional<Location> location_of(harness::State& state) {
  Location location{state.path("root"), state.path("csv")};
  if (location.root.empty() && location.csv.empty()) return std::nullopt;
  if (location.root.empty()) location.root = location.csv.parent_path();
  if (!fs::is_directory(location.root)) {
    throw harness::Error(fmt::format("'root' is {}, which isn't a folder; a table goes in 'csv'",
                                     location.root.string()));
  }
  if (location.csv.empty()) location.csv = location.root / usual_csv;
  if (!fs::exists(location.csv)) {
    throw harness::Error(
        fmt::format("{} has no {}; set 'root' to the folder that has, or set 'csv'",
                    location.root.string(), usual_csv));
  }
  return location;
}

Size resolution_of(harness::State& state) {
  const auto sides = state.param<std::vector<int>>("resolution");
  if (sides.size() != 2) throw harness::Error("'resolution' must be [height, width]");
  return {sides[1], sides[0]};
}

void require_rows(const Dataset& dataset, const Location& location) {
  if (dataset.rows == 0) throw harness::Error(location.csv.string() + " has no rows");
  if (!dataset.sequences.empty()) return;
  throw harness::Error(fmt::format("no row of {} can be loaded from {}: {}", location.csv.string(),
                                   location.root.string(), dataset.why_left_out()));
}

fs::path outside(const fs::path& root, const fs::path& path, const char* parameter) {
  const fs::path folder = fs::canonical(root);
  const fs::path real = fs::weakly_canonical(path);
  if (std::ranges::mismatch(folder, real).in1 != folder.end()) return path;
  throw harness::Error(
      fmt::format("'{}' is {}, but the dataset is never written to; choose a place outside {}",
                  parameter, path.string(), root.string()));
}

Source::Source(harness::State& state, bool wants_masks, WithoutMasks otherwise)
    : loading{
          .shape = shape_of(state),
          .size = resolution_of(state),
          .threads = state.serial() ? 1 : static_cast<std::size_t>(std::max(state.threads(), 1))},
      stride_(state.param<std::size_t>("stride")) {
  av_log_set_level(AV_LOG_ERROR);
  const std::optional<Location> given = location_of(state);
  const Location location = given ? *given : sample_location(state);
  const auto index = [&](bool has_masks) {
    loading.shape.has_masks = has_masks;
    dataset = index_dataset(location.root, location.csv, loading.shape, calibrated_of(state));
  };
  index(wants_masks);
  if (wants_masks && dataset.sequences.empty()) {
    const std::string why = dataset.why_left_out();
    index(false);
    require_rows(dataset, location);
    if (otherwise == WithoutMasks::skip) state.skip("no row has masks to load. Left out: " + why);
    state.finding(Severity::warning, "no row has masks to load, so this is without them", "masks");
  }
  require_rows(dataset, location);
  require_room(1);
  if (given && !dataset.left_out.empty()) {
    state.finding(
        Severity::info,
        fmt::format("{} of {} rows are left out: {}", dataset.rows - dataset.sequences.size(),
                    dataset.rows, dataset.why_left_out()),
        "left-out");
  }
}

void Source::require_room(std::size_t samples) const {
  const auto bytes = static_cast<double>(loading.shape.frames() * loading.size.rgb_bytes());
  harness::memory::require(bytes * static_cast<double>(samples),
                           samples == 1 ? "a sample" : fmt::format("{} samples at once", samples),
                           samples == 1 ? "lower 'resolution', or the numbers of views and frames"
                                        : "lower 'workers', 'prefetch' or 'resolution'");
}

std::uint64_t samples_to_draw(harness::State& state, const Sampler& sampler) {
  const auto asked = state.param<std::uint64_t>("samples");
  if (asked <= sampler.size()) return asked;
  state.finding(
      Severity::info,
      fmt::format("{} samples were asked for, but the dataset has only {}, so all of them "
                  "are used",
                  asked, sampler.size()),
      "samples");
  return sampler.size();
}

}  // namespace taco
