#include "sample_dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>

#include "base/files.hpp"
#include "executor/parallel_for.hpp"
#include "npy/npy.hpp"
#include "video/video_writer.hpp"

namespace taco {
namespace {

namespace fs = std::filesystem;

constexpr int frames = 48;
constexpr std::size_t camera_count = 12;
constexpr std::size_t first_serial = 22139901;
constexpr std::array sizes{Size{512, 376}, Size{512, 376}, Size{640, 470}};  // by camera, in turn

struct Scene {
  const char* action;
  const char* tool;
  const char* object;
  int number;
  bool has_videos;
};

constexpr std::array scenes{
    Scene{"pour in some", "bowl", "plate", 17, true}, Scene{"brush", "brush", "teapot", 3, true},
    Scene{"cut", "knife", "plate", 41, true}, Scene{"stir", "spoon", "cup", 8, false}};

constexpr const char* header =
    "sequence_id,action,tool,object,triplet,date,seq_num,marker_removed_dir,egocentric_rgb_path,"
    "egocentric_depth_dir,hand_poses_dir,object_poses_dir,segmentation_dir,"
    "alloc_camera_params_path,ego_camera_params_dir,n_allocentric_cameras,camera_ids,"
    "has_egocentric_rgb,has_egocentric_depth,has_hand_poses,has_object_poses,has_segmentation,"
    "has_alloc_cam_params,has_ego_cam_params,n_frames,duration_s,fps,all_modalities_complete,"
    "calib_status,calib_bad_cams,calib_reviewed\n";

// A window that pans over grainy waves, which gives the codec detail and motion.
void write_video(const fs::path& file, Size size, std::size_t seed) {
  std::mt19937 random(static_cast<unsigned>(seed));
  const Owned<AVFrame> scene =
      make_frame(AV_PIX_FMT_YUV444P, size.width + (2 * frames), size.height);
  for (int plane = 0; plane < 3; ++plane) {
    for (int y = 0; y < scene->height; ++y) {
      std::uint8_t* const row = scene->data[plane] + (std::ptrdiff_t{y} * scene->linesize[plane]);
      for (int x = 0; x < scene->width; ++x) {
        const double wave =
            std::sin((x * (plane + 1) * 0.02) + (y * 0.03) + static_cast<double>(seed));
        const auto grain = static_cast<double>(plane == 0 ? random() % 32 : 16);
        row[x] = static_cast<std::uint8_t>(112 + (60 * wave) + grain);
      }
    }
  }
  VideoWriter writer(file, size,
                     {.keyframe_spacing = frames / 2, .bit_rate = 1'000'000, .preset = "veryfast"});
  for (std::ptrdiff_t index = 0; index < frames; ++index) {
    const Owned<AVFrame> frame = make_frame(AV_PIX_FMT_YUV420P, size.width, size.height);
    for (int plane = 0; plane < 3; ++plane) {
      const int shrink = plane == 0 ? 1 : 2;
      for (std::ptrdiff_t y = 0; y < size.height / shrink; ++y) {
        std::memcpy(frame->data[plane] + (y * frame->linesize[plane]),
                    scene->data[plane] + (y * scene->linesize[plane]) + (2 * index / shrink),
                    size.width / shrink);
      }
    }
    writer.write(*frame);
  }
  writer.finish();
}

// A tool and an object that move apart.
void write_masks(const fs::path& file) {
  constexpr std::int64_t count = (frames + 4) / 5;
  constexpr std::int64_t height = 750;
  constexpr std::int64_t width = 1024;
  constexpr std::int64_t side = 200;
  std::vector<std::byte> labels(count * height * width);
  for (std::int64_t mask = 0; mask < count; ++mask) {
    for (std::int64_t y = 300; y < 300 + side; ++y) {
      std::byte* const middle = &labels[(((mask * height) + y) * width) + (width / 2)];
      std::memset(middle - side - (10 * mask), 1, side);
      std::memset(middle + (10 * mask), 2, side);
    }
  }
  harness::npy::write(file, {'u', 1}, {count, height, width}, labels);
}

// Cameras in a ring, a metre from its centre and facing it.
void write_calibration(const fs::path& file) {
  std::vector<std::string> entries;
  for (std::size_t camera = 0; camera < camera_count; ++camera) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(camera) / camera_count;
    const auto [width, height] = sizes.at(camera % sizes.size());
    entries.push_back(
        fmt::format(R"(  "{0}": {{"K": [{1}, 0, {2}, 0, {1}, {3}, 0, 0, 1], )"
                    R"("R": [{4:.6f}, 0, {5:.6f}, 0, 1, 0, {6:.6f}, 0, {4:.6f}], "T": [0, 0, 1], )"
                    R"("imgSize": [{1}, {7}], "distCoeff": [0, 0, 0, 0, 0]}})",
                    first_serial + camera, width, width / 2, height / 2, std::cos(angle),
                    std::sin(angle), -std::sin(angle), height));
  }
  harness::base::write_file(file, fmt::format("{{\n{}\n}}\n", fmt::join(entries, ",\n")));
}

// Returns its row of the CSV. Its files are copies of the `parts`, or for the large masks, links.
std::string write_sequence(const fs::path& root, const fs::path& parts, const Scene& scene) {
  const std::string triplet = fmt::format("({}, {}, {})", scene.action, scene.tool, scene.object);
  const std::string id = fmt::format("{}/20230927_{:03}", triplet, scene.number);
  const std::string videos = scene.has_videos ? "Marker_Removed_Allocentric_RGB_Videos/" + id : "";
  const std::string masks = "2D_Segmentation/" + id;
  const std::string calibration = "Allocentric_Camera_Parameters/" + id + "/calibration.json";
  fs::create_directories((root / calibration).parent_path());
  write_calibration(root / calibration);

  std::vector<std::size_t> serials;
  for (std::size_t camera = 0; camera < camera_count; ++camera) {
    const std::size_t serial = serials.emplace_back(first_serial + camera);
    if (!scene.has_videos) continue;
    fs::create_directories(root / videos);
    fs::create_directories(root / masks);
    fs::copy_file(parts / std::to_string(camera % sizes.size()),
                  root / videos / fmt::format("{}.mp4", serial));
    const fs::path own_masks = root / masks / fmt::format("{}_masks.npy", serial);
    std::error_code cannot_link;
    fs::create_hard_link(parts / "masks", own_masks, cannot_link);
    if (cannot_link) fs::copy_file(parts / "masks", own_masks);
  }
  return fmt::format(
      R"("{0}",{1},{2},{3},"{4}",20230927,{5},"{6}","Egocentric_RGB_Videos/{0}/color.mp4",)"
      R"("Egocentric_Depth_Videos/{0}","Hand_Poses/{0}","Object_Poses/{0}","{7}","{8}",)"
      R"("Egocentric_Camera_Parameters/{0}",{9},{10},False,False,False,False,{11},True,False,)"
      "{12},{13:.1f},30.0,False,good,,True\n",
      id, scene.action, scene.tool, scene.object, triplet, scene.number, videos, masks, calibration,
      camera_count, fmt::join(serials, ";"), scene.has_videos ? "True" : "False", frames,
      frames / 30.0);
}

}  // namespace

void write_sample_dataset(const fs::path& root) {
  const fs::path parts = root / "parts";
  fs::create_directories(parts);
  harness::parallel_for(sizes.size(), sizes.size(), [&](std::size_t i) {
    write_video(parts / std::to_string(i), sizes.at(i), i);
  });
  write_masks(parts / "masks");
  std::string csv = header;
  for (const Scene& scene : scenes) csv += write_sequence(root, parts, scene);
  harness::base::write_file(root / "taco_info.csv", csv);
  fs::remove_all(parts);
}

}  // namespace taco
