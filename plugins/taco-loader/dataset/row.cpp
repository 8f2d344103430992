#include "row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "csv.hpp"

namespace taco {
namespace {

namespace base = harness::base;

constexpr std::size_t most_rows = 1'000'000;
constexpr std::size_t most_cameras = 1'000;

// Also 198.0, 198,0 and 1.98E+02. Not 1,000 or 1.000, which may be one or a thousand.
std::optional<std::size_t> parse_count(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  if (const std::size_t point = text.find('.'); point <= 3 && text.size() == point + 4)
    return std::nullopt;
  const auto number = base::parse_float(text);
  if (!number || *number < 0 || *number > 1e9 || std::floor(*number) != *number)
    return std::nullopt;
  return static_cast<std::size_t>(*number);
}

// Only a plain no counts. Otherwise the files decide.
bool says_no(std::string_view cell) {
  return base::parse_bool(cell) == false || parse_count(cell) == 0U;
}

bool is_blank(std::string_view cell) {
  if (cell.size() > 4) return false;
  const std::string word = base::lower_case(cell);
  return word.empty() || word == "nan" || word == "n/a" || word == "#n/a" || word == "null";
}

std::string path_in(std::string_view cell) {
  std::string path(is_blank(cell) ? "" : cell);
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::vector<std::string> cameras_in(const Csv& csv, std::optional<std::size_t> column) {
  const std::string_view cell = csv.cell(column);
  std::vector<std::string> names;
  if (is_blank(cell)) return names;
  for (const std::string& part : base::split(cell, ';')) {
    const std::string_view name = base::trim(part);
    if (!name.empty() && std::ranges::count(names, name) == 0) names.emplace_back(name);
    if (names.size() > most_cameras)
      csv.fail(fmt::format("the row lists more than {} cameras", most_cameras));
  }
  return names;
}

class RowReader {
 public:
  RowReader(const std::filesystem::path& file, const Shape& shape, Calibrated calibrated)
      : csv_(file, {"sequence_id", "marker_removed_dir", "alloc_camera_params_path", "camera_ids",
                    "n_frames"}),
        shape_(shape),
        calibrated_(calibrated) {}

  std::vector<Row> read_all() {
    std::vector<Row> rows;
    while (csv_.next()) {
      if (rows.size() == most_rows)
        csv_.fail(fmt::format("the table has more than {} rows; profile a part of it", most_rows));
      Row& row = rows.emplace_back();
      row.sequence = {.id = std::string(csv_.cell(id_)),
                      .line = csv_.line(),
                      .frames = parse_count(csv_.cell(frames_)).value_or(0),
                      .cameras = cameras_in(csv_, cameras_),
                      .video_folder = path_in(csv_.cell(videos_)),
                      .mask_folder = path_in(csv_.cell(masks_)),
                      .calibration = path_in(csv_.cell(calibration_))};
      if (calibrated_ != Calibrated::any) {
        for (const std::string& bad : cameras_in(csv_, bad_cameras_))
          std::erase(row.sequence.cameras, bad);
      }
      row.objection = objection_to_paths(row.sequence);
      if (!row.objection) row.objection = objection_to_content(row.sequence);
    }
    return rows;
  }

 private:
  using Column = std::optional<std::size_t>;

  [[nodiscard]] std::optional<Objection> objection_to_paths(const Sequence& sequence) const {
    if (sequence.video_folder.empty()) return Objection{"no videos are listed"};
    if (sequence.calibration.empty() || says_no(csv_.cell(has_calibration_)))
      return Objection{"no calibration is listed"};
    if (shape_.has_masks && (sequence.mask_folder.empty() || says_no(csv_.cell(has_masks_))))
      return Objection{"no masks are listed"};
    for (const std::string* path : {&sequence.video_folder, &sequence.calibration}) {
      if (path->find("://") != std::string::npos)
        return Objection{"a path is a URL, and only local files are read", *path};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Objection> objection_to_content(const Sequence& sequence) const {
    const std::string status = base::lower_case(csv_.cell(status_));
    if (calibrated_ != Calibrated::any && status == "bad") return Objection{"calib_status is bad"};
    if (calibrated_ == Calibrated::good && status != "good")
      return Objection{"calib_status isn't good", fmt::format("'{}'", csv_.cell(status_))};
    if (!parse_count(csv_.cell(frames_)))
      return Objection{"n_frames isn't a plain count", fmt::format("'{}'", csv_.cell(frames_))};
    if (sequence.frames < shape_.span()) {
      return Objection{fmt::format("there are fewer frames than a sample's {}", shape_.span()),
                       std::to_string(sequence.frames)};
    }
    if (sequence.cameras.size() < shape_.views()) {
      return Objection{
          fmt::format("there are fewer cameras than a sample's {}", shape_.views()),
          fmt::format("{} usable in '{}'", sequence.cameras.size(), csv_.cell(cameras_))};
    }
    return std::nullopt;
  }

  Csv csv_;
  Shape shape_;
  Calibrated calibrated_;
  Column id_ = csv_.column("sequence_id");
  Column videos_ = csv_.column("marker_removed_dir");
  Column masks_ = csv_.column("segmentation_dir");
  Column calibration_ = csv_.column("alloc_camera_params_path");
  Column cameras_ = csv_.column("camera_ids");
  Column frames_ = csv_.column("n_frames");
  Column has_masks_ = csv_.column("has_segmentation");
  Column has_calibration_ = csv_.column("has_alloc_cam_params");
  Column status_ = csv_.column("calib_status");
  Column bad_cameras_ = csv_.column("calib_bad_cams");
};

}  // namespace

std::vector<Row> read_rows(const std::filesystem::path& csv, const Shape& shape,
                           Calibrated calibrated) {
  return RowReader(csv, shape, calibrated).read_all();
}

}  // namespace taco
