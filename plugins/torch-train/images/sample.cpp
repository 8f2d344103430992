#include "sample.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <fstream>
#include <stdexcept>

#include "../libtorch/interface.hpp"
#include "transforms.hpp"

namespace torch_train {
namespace {

constexpr int sample_pictures = 64;
constexpr int width = 640;
constexpr int height = 480;

Picture draw(cv::RNG& random) {
  Picture picture{cv::Mat::zeros(height, width, CV_8UC3), cv::Mat::zeros(height, width, CV_8UC1)};
  for (int shape = 0; shape < 12; ++shape) {
    const int label = random.uniform(1, sample_classes);
    const cv::Point centre{random.uniform(0, width), random.uniform(0, height)};
    const cv::Size axes{random.uniform(20, 160), random.uniform(20, 160)};
    const double angle = random.uniform(0, 180);
    const cv::Scalar colour(label * 53 % 216, label * 97 % 216, label * 151 % 216);
    cv::ellipse(picture.image, centre, axes, angle, 0, 360, colour, cv::FILLED);
    cv::ellipse(picture.mask, centre, axes, angle, 0, 360, label, cv::FILLED);
  }
  cv::Mat grain(height, width, CV_8UC3);  // flat colours would decode far faster than a photograph
  random.fill(grain, cv::RNG::UNIFORM, 0, 24);
  picture.image += grain;
  return picture;
}

}  // namespace

void write_sample_images(const std::filesystem::path& folder) {
  create_directories(folder / "images/train");
  create_directories(folder / "masks/train");
  cv::RNG random(1);
  for (int index = 0; index < sample_pictures; ++index) {
    const Picture picture = draw(random);
    const std::string name = std::to_string(index);
    if (!cv::imwrite((folder / "images/train" / (name + ".jpg")).string(), picture.image) ||
        !cv::imwrite((folder / "masks/train" / (name + ".png")).string(), picture.mask)) {
      throw std::runtime_error("an image couldn't be written");
    }
  }
  std::ofstream description(folder / "data.yaml");
  description << "train: images/train\nval: images/train\nmasks_dir: masks\nnames:\n";
  for (int label = 0; label < sample_classes; ++label)
    description << "  " << label << ": class " << label << '\n';
  if (!description.flush()) throw std::runtime_error("data.yaml couldn't be written");
}

}  // namespace torch_train
