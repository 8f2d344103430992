#include "dataset.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/descriptor.hpp"
#include "executor/parallel_for.hpp"
#include "row.hpp"

namespace taco {
namespace {

using harness::base::Descriptor;

constexpr int folder_flags = O_RDONLY | O_CLOEXEC | O_DIRECTORY;

namespace fs = std::filesystem;

constexpr const char* video_suffix = ".mp4";
constexpr const char* masks_suffix = "_masks.npy";

// More than there may be cores, since on a network file system they mostly wait.
constexpr std::size_t lookup_threads = 8;
constexpr std::size_t rows_per_thread = 64;

std::string state_from_errno() {
  return errno == ENOENT || errno == ENOTDIR
             ? "missing"
             : "unreadable (" + std::generic_category().message(errno) + ')';
}

// Empty for a file with content.
std::string fault_of(const Descriptor& folder, const std::string& name) {
  struct stat status{};
  if (::fstatat(folder.number(), name.c_str(), &status, 0) != 0) return state_from_errno();
  if (!S_ISREG(status.st_mode)) return "not a file";
  return status.st_size == 0 ? "empty" : "";
}

std::optional<Objection> look_for_each_camera(const Descriptor& root, const std::string& folder,
                                              const Sequence& sequence, const char* suffix,
                                              const char* what) {
  const Descriptor inside(::openat(root.number(), folder.c_str(), folder_flags));
  if (!inside.is_open())
    return Objection{fmt::format("the {} folder is {}", what, state_from_errno()), folder};
  for (const std::string& camera : sequence.cameras) {
    if (const std::string fault = fault_of(inside, camera + suffix); !fault.empty()) {
      return Objection{fmt::format("a camera's {} file is {}", what, fault),
                       fmt::format("{}/{}{}", folder, camera, suffix)};
    }
  }
  return std::nullopt;
}

std::optional<Objection> look_for_files(const Descriptor& root, const Sequence& sequence,
                                        bool has_masks) {
  if (auto lack =
          look_for_each_camera(root, sequence.video_folder, sequence, video_suffix, "video"))
    return lack;
  if (const std::string fault = fault_of(root, sequence.calibration); !fault.empty())
    return Objection{"the calibration file is " + fault, sequence.calibration};
  if (!has_masks) return std::nullopt;
  return look_for_each_camera(root, sequence.mask_folder, sequence, masks_suffix, "mask");
}

void count(std::vector<LeftOut>& left_out, const Sequence& sequence, const Objection& objection) {
  const auto known = std::ranges::find(left_out, objection.reason, &LeftOut::reason);
  if (known != left_out.end()) {
    ++known->rows;
    return;
  }
  left_out.push_back({objection.reason, 1,
                      fmt::format("line {}: {}", sequence.line,
                                  objection.detail.empty() ? sequence.id : objection.detail)});
}

}  // namespace

fs::path Dataset::video(const Sequence& sequence, std::size_t camera) const {
  return root / sequence.video_folder / (sequence.cameras[camera] + video_suffix);
}

fs::path Dataset::masks(const Sequence& sequence, std::size_t camera) const {
  return root / sequence.mask_folder / (sequence.cameras[camera] + masks_suffix);
}

std::string Dataset::why_left_out() const {
  std::string text;
  for (const LeftOut& group : left_out) {
    text += fmt::format("{}{} because {} ({})", text.empty() ? "" : "; ", group.rows, group.reason,
                        group.example);
  }
  return text;
}

Dataset index_dataset(const fs::path& root, const fs::path& csv, const Shape& shape,
                      Calibrated calibrated) {
  const Descriptor folder(::open(root.c_str(), folder_flags));
  if (!folder.is_open()) {
    throw harness::Error(fmt::format("can't open the dataset's folder {}: {}", root.string(),
                                     std::generic_category().message(errno)));
  }
  std::vector<Row> rows = read_rows(csv, shape, calibrated);
  const std::size_t threads = std::min(lookup_threads, 1 + (rows.size() / rows_per_thread));
  harness::parallel_for(rows.size(), threads, [&](std::size_t i) {
    Row& row = rows[i];
    if (!row.objection) row.objection = look_for_files(folder, row.sequence, shape.has_masks);
  });

  Dataset dataset{.root = root, .rows = rows.size()};
  dataset.sequences.reserve(rows.size());
  for (Row& row : rows) {
    if (row.objection) {
      count(dataset.left_out, row.sequence, *row.objection);
    } else {
      dataset.sequences.push_back(std::move(row.sequence));
    }
  }
  return dataset;
}

}  // namespace taco
