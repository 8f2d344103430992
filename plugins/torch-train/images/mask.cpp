// libpng reads masks, since OpenCV turns a palette's indices into its colours.
#include "mask.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>
#include <opencv2/core.hpp>
#include <png.h>

#include <bit>
#include <csetjmp>
#include <cstdio>
#include <memory>
#include <span>

namespace torch_train {
namespace {

class PngReader {
 public:
  explicit PngReader(const std::filesystem::path& file)
      : file_(std::fopen(file.c_str(), "rb")),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, &problem_, fail, ignore)),
        info_(png_create_info_struct(png_)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  // libpng's errors jump back to here, so no local may need destroying.
  bool read(cv::Mat& pixels) {
    if (!file_ || info_ == nullptr) return false;
    if (setjmp(png_jmpbuf(png_)) != 0) return false;  // NOLINT(modernize-avoid-setjmp-longjmp)
    png_init_io(png_, file_.get());
    png_read_info(png_, info_);
    png_set_packing(png_);
    png_set_strip_alpha(png_);
    if constexpr (std::endian::native == std::endian::little) png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    const int depth = png_get_bit_depth(png_, info_) == 16 ? CV_16U : CV_8U;
    pixels.create(static_cast<int>(png_get_image_height(png_, info_)),
                  static_cast<int>(png_get_image_width(png_, info_)),
                  CV_MAKETYPE(depth, png_get_channels(png_, info_)));
    for (int pass = 0; pass < passes; ++pass) {
      for (int row = 0; row < pixels.rows; ++row) png_read_row(png_, pixels.ptr(row), nullptr);
    }
    return true;
  }

  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  static void fail(png_structp png, png_const_charp message) {
    *static_cast<std::string*>(png_get_error_ptr(png)) = message;
    png_longjmp(png, 1);
  }
  static void ignore(png_structp /*png*/, png_const_charp /*message*/) {}

  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string problem_ = "it can't be opened";
  std::unique_ptr<std::FILE, Close> file_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

cv::Mat read_mask(const std::filesystem::path& file, const ImageSet& set) {
  cv::Mat mask;
  if (PngReader reader(file); !reader.read(mask))
    throw harness::Error(
        fmt::format("can't read the mask {}: {}", file.string(), reader.problem()));
  if (mask.channels() > 1) {
    std::vector<cv::Mat> planes;
    cv::split(mask, planes);
    if (cv::norm(planes[0], planes[1], cv::NORM_INF) +
            cv::norm(planes[0], planes[2], cv::NORM_INF) >
        0) {
      throw harness::Error("the mask " + file.string() +
                           " has colours; it must hold class indices, as grey or with a palette");
    }
    mask = planes[0];
  }
  const auto refuse = [&](double label) {
    throw harness::Error(fmt::format(
        "the mask {} has the label {}, but {} names classes 0 to {}; map it under label_mapping",
        file.string(), label, set.file.string(), set.classes - 1));
  };
  if (mask.depth() == CV_16U) {
    if (const double most = cv::norm(mask, cv::NORM_INF); most > ignored_label) refuse(most);
    mask.convertTo(mask, CV_8U);
  }
  std::array<bool, 256> is_used{};
  for (const std::uint8_t value : std::span(mask.data, mask.total())) is_used[value] = true;
  for (int value = 0; value <= ignored_label; ++value) {
    const int label = set.label_of.at(value);
    if (is_used.at(value) && label >= set.classes && label != ignored_label) refuse(value);
  }
  return mask;
}

}  // namespace torch_train
