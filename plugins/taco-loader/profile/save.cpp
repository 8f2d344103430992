#include "save.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include "base/files.hpp"

namespace taco {

void save_sample(const std::filesystem::path& folder, const Sample& sample,
                 const Loading& loading) {
  const Sequence& sequence = *sample.draw.sequence;
  const auto [width, height] = loading.size;
  std::vector<std::string> context;
  std::vector<std::string> target;
  for (std::size_t i = 0; i < sample.views.size(); ++i) {
    const View& view = sample.views[i];
    const bool is_context = i < loading.shape.context_views;
    std::vector<std::string>& cameras = is_context ? context : target;
    const auto file = [&](const char* part) {
      return folder /
             fmt::format("{}{}_{}.npy", is_context ? "context" : "target", cameras.size(), part);
    };
    const auto frames = static_cast<std::int64_t>(view.frames.size() / loading.size.rgb_bytes());
    using harness::npy::write;
    write(file("frames"), {'u', 1}, {frames, height, width, 3}, std::as_bytes(view.frames));
    write(file("K"), {'f', 8}, {3, 3}, std::as_bytes(std::span(view.camera.intrinsics)));
    write(file("RT"), {'f', 8}, {3, 4}, std::as_bytes(std::span(view.camera.extrinsics)));
    if (view.masks)
      write(file("masks"), view.masks->type, {frames, height, width}, view.masks->labels);
    cameras.push_back(sequence.cameras[sample.draw.cameras[i]]);
  }

  const harness::Datum description = harness::Fields{{"sequence", sequence.id},
                                                     {"videos", sequence.video_folder},
                                                     {"start", sample.draw.start},
                                                     {"context", context},
                                                     {"target", target}};
  harness::base::write_file(folder / "sample.json", description.json() + '\n');
}

}  // namespace taco
