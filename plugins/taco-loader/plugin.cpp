#include <harness/plugin.hpp>

#include "profile/benchmarks.hpp"
#include "profile/source.hpp"

HARNESS_PLUGIN("taco-loader", HARNESS_VERSION);
HARNESS_LIBRARY("ffmpeg", av_version_info());

namespace taco {

using std::filesystem::path;

constexpr const char* masks_help = "Load the context views' masks too";

HARNESS_BENCHMARK(info)
    .help("Says what a multi-view video dataset holds, and how much decoding a sample takes")
    .with(declare_dataset)
    .param("masks", false, "Leave out the rows that have no masks")
    .param("probe", 8, "How many sequences to look into, and samples to try")
    .at_least(1)
    .param("scan_limit", 10.0, "The longest that adding up the files' sizes may take")
    .type("duration")
    .param("reencode", false, "Try one sequence at the output size, with close keyframes")
    .param("keyframe_spacing", 8, "In frames, for that trial")
    .at_least(1)
    .optional<path>("scratch", "Where that trial's folder goes; by default the temporary folder")
    .type("output");

HARNESS_BENCHMARK(sample)
    .help("Loads one sample at a time, from cold")
    .with(declare_draws)
    .param("masks", false, masks_help);

HARNESS_BENCHMARK(throughput)
    .help("Takes samples from worker threads, from a cold start and then steadily")
    .with(declare_draws)
    .param("masks", false, masks_help)
    .param("workers", 0, "Threads that load ahead; with 0, each sample is loaded when it is wanted")
    .at_least(0)
    .at_most(1024)
    .param("prefetch", 2, "Samples that each worker may be ahead")
    .at_least(1)
    .param("shuffle", true, "Otherwise the snippets come in the CSV's order")
    .measure("processes", "1")
    // Side by side, one case would load the other's files into the page cache.
    .measure("one_at_a_time", "true");

HARNESS_BENCHMARK(components)
    .help("Splits a cold load into opening, decoding, resizing, calibration and masks")
    .with(declare_draws)
    .param("masks", true, masks_help);

HARNESS_BENCHMARK(clip)
    .help("Seeks to a frame of a video, and decodes a run of frames to RGB")
    .optional<path>("video",
                    "Any file that FFmpeg reads; without one, a dataset's first, or a generated "
                    "sample")
    .param("start", 0U, "The first frame, from 0")
    .optional<int>("frames", "How many; by default 12, or those that are left")
    .at_least(1)
    .optional<std::vector<int>>("resolution", "[height, width]; by default the video's own")
    .at_least(1)
    .at_most(16'384)
    .optional<path>("save", "An .npy file to write the frames to, untimed")
    .type("output")
    .optional<int>("samples", "How often to time it, in all of the case's processes")
    .at_least(1)
    .at_most(1'000'000)
    .with(declare_location);

HARNESS_ANALYZER(summary).help("Sets a loader's cases side by side, in three tables");

}  // namespace taco
