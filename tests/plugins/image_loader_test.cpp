#include <gtest/gtest.h>
#include <opencv2/imgcodecs.hpp>
#include <png.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

#include "images/loader.hpp"

namespace torch_train {
namespace {

namespace fs = std::filesystem;

constexpr int side = 32;
constexpr Augmentation none{0, 0, 0, 0, 0, 0, 0, 0};

std::string repeated(const std::string& text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string as_utf16(const std::string& ascii) {
  std::string bytes = "\xff\xfe";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

// Three pictures. The left half of picture n has the label n and as much red as 50 n, and the right
// half has the label 3 and 150.
class ImageLoader : public testing::Test {
 protected:
  ImageLoader() {
    create_directories(folder / "images/train");
    create_directories(folder / "masks/train");
    for (int n = 0; n < 3; ++n) {
      cv::Mat mask(side, side, CV_8UC1, cv::Scalar(3));
      mask.colRange(0, side / 2) = n;
      const cv::Mat black = cv::Mat::zeros(side, side, CV_8UC1);
      cv::Mat image;
      cv::merge(std::vector<cv::Mat>{black, black, mask * 50}, image);
      cv::imwrite(file("images", n), image);
      cv::imwrite(file("masks", n), mask);
    }
    describe("");
  }
  ~ImageLoader() override {
    std::error_code gone;
    remove_all(folder, gone);
  }

  [[nodiscard]] std::string file(const char* kind, int n) const {
    return folder / kind / "train" / (std::to_string(n) + ".png");
  }

  void save(const std::string& text) const { std::ofstream(folder / "data.yaml") << text; }

  void describe(const std::string& more) const {
    save("train: images/train\nnames: [a, b, c, d]\n" + more);
  }

  [[nodiscard]] std::function<ImageBatch()> start(const Augmentation& augmentation, int workers = 0,
                                                  std::uint32_t seed = 0) const {
    return start_images({read_image_set(folder / "data.yaml"), 3, side, seed, augmentation},
                        {workers, 2});
  }

  [[nodiscard]] std::set<int> labels() const {
    const ImageBatch batch = start(none)();
    return {batch.masks.begin(), batch.masks.end()};
  }

  void expect_refusal(const std::string& words) const {
    try {
      start(none, 2)();
      ADD_FAILURE() << "it loaded";
    } catch (const harness::Error& error) {
      EXPECT_TRUE(std::string(error.what()).find(words) != std::string::npos) << error.what();
    }
  }

  fs::path folder = fs::path(testing::TempDir()) / ("loader-" + std::to_string(::getpid()));
};

TEST_F(ImageLoader, AnEpochHasEachPictureOnceWithRedFirst) {
  const auto next = start(none);
  for (int epoch = 0; epoch < 5; ++epoch) {
    const ImageBatch batch = next();
    constexpr auto area = std::size_t{side} * side;
    std::set<int> seen;
    for (std::size_t i = 0; i < batch.masks.size(); ++i) {
      ASSERT_EQ(batch.images[(i / area * 3 * area) + (i % area)], 50 * batch.masks[i]);
      seen.insert(batch.masks[i]);
    }
    EXPECT_EQ(seen.size(), 4U);
  }
}

TEST_F(ImageLoader, MasksMoveWithTheirImagesAndArePaddedWithIgnored) {
  const auto next = start({.degrees = 45, .hsv_h = 0, .hsv_s = 0, .hsv_v = 0});
  constexpr auto area = std::size_t{side} * side;
  double alike = 0, padded = 0, all = 0;
  for (int count = 0; count < 30; ++count) {
    const ImageBatch batch = next();
    for (std::size_t i = 0; i < batch.masks.size(); ++i, ++all) {
      const int label = batch.masks[i];
      ASSERT_TRUE(label <= 3 || label == ignored_label);
      const int red = batch.images[(i / area * 3 * area) + (i % area)];
      padded += label == ignored_label ? 1 : 0;
      alike += red == (label == ignored_label ? 114 : 50 * label) ? 1 : 0;
    }
  }
  EXPECT_GT(padded, 0);
  EXPECT_GT(alike / all, 0.8);  // the rest are on edges, where the image is blended
}

TEST_F(ImageLoader, TheSeedDecidesTheBatchesAndTheWorkersDoNot) {
  const auto alone = start({}), together = start({}, 3), reseeded = start({}, 0, 1);
  for (int count = 0; count < 30; ++count) {
    const ImageBatch one = alone(), other = together();
    ASSERT_EQ(one.images, other.images);
    ASSERT_EQ(one.masks, other.masks);
    ASSERT_NE(one.images, reseeded().images);
  }
}

TEST_F(ImageLoader, APaletteGivesItsIndices) {
  const std::vector<std::uint8_t> indices(std::size_t{side} * side, 2);
  const std::vector<std::uint8_t> colours{0, 0, 0, 128, 0, 0, 0, 128, 0};
  for (int n = 0; n < 3; ++n) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = side,
                    .height = side,
                    .format = PNG_FORMAT_RGB_COLORMAP,
                    .colormap_entries = 3};
    ASSERT_NE(png_image_write_to_file(&image, file("masks", n).c_str(), 0, indices.data(), 0,
                                      colours.data()),
              0);
  }
  EXPECT_EQ(labels(), std::set{2});
}

TEST_F(ImageLoader, LabelsAreMapped) {
  cv::imwrite(file("masks", 0), cv::Mat(side, side, CV_16UC1, cv::Scalar(33)));
  describe("label_mapping: {-1: ignore_label, 33: 0, 3: ignore_label, 2: 1}");
  EXPECT_EQ(labels(), (std::set{0, 1, 255}));
  describe("label_mapping: {33: 4}");
  expect_refusal("data.yaml:3");
}

TEST_F(ImageLoader, NamesWhatIsWrong) {
  cv::imwrite(file("masks", 1), cv::Mat(side, side, CV_8UC1, cv::Scalar(4)));
  expect_refusal(file("masks", 1) + " has the label 4");
  cv::imwrite(file("masks", 1), cv::Mat(side, side, CV_8UC3, cv::Scalar(1, 2, 3)));
  expect_refusal(file("masks", 1) + " has colours");
  fs::resize_file(file("masks", 1), 50);
  expect_refusal("can't read the mask " + file("masks", 1));
  fs::resize_file(file("images", 1), 0);
  expect_refusal("can't read the image " + file("images", 1));
  fs::remove(file("masks", 1));
  expect_refusal("the mask " + file("masks", 1));
  remove_all(folder / "images");
  expect_refusal("doesn't exist");
}

TEST_F(ImageLoader, TheDescriptionAsPeopleSaveIt) {
  fs::rename(folder / "masks", folder / "my étiquettes");
  fs::create_directory_symlink(folder, folder / "données (2)");
  const std::string rest = "masks_dir: my étiquettes\nnames: [a, b, c, d]\nlabel_mapping: {3: ~}\n";
  const std::string windows =
      "train: images\\train\r\nmasks_dir: \"my \\u00e9tiquettes\"\r\n"
      "names: [a, b, c, d]\r\nlabel_mapping:\r\n  3: ignore_label\r\n";
  std::string carriage_returns = "train: images/train\n" + rest;
  std::ranges::replace(carriage_returns, '\n', '\r');
  std::ofstream(folder / "list.txt")
      << as_utf16("images\\train\\0.png \r\n\r\n./images/train/1.png\r\nimages/train/2.png");
  const std::string other_case =
      "Train: images/train\nMASKS_DIR: my étiquettes\nNames: [a, b, c, d]\n"
      "Label_Mapping: {3: Ignore_Label}";
  for (const std::string& text : std::vector<std::string>{
           windows, "\ufeff" + windows, as_utf16(windows), carriage_returns,
           "train:\timages/train \t\n" + rest, "path: données (2)\ntrain: images/train\n" + rest,
           "train: [list.txt]\n" + rest, other_case}) {
    SCOPED_TRACE(text);
    save(text);
    EXPECT_EQ(labels(), (std::set{0, 1, 2, 255}));
  }
}

TEST_F(ImageLoader, ATildeIsTheHomeFolder) {
  const char* const home = std::getenv("HOME");
  if (home == nullptr) GTEST_SKIP() << "there is no home folder";
  save("path: '~'\ntrain: [images, ~/b]\nmasks_dir: ~/masks\nnames: [a]");
  const ImageSet set = read_image_set(folder / "data.yaml");
  EXPECT_EQ(set.train, (std::vector{fs::path(home) / "images", fs::path(home) / "b"}));
  EXPECT_EQ(set.masks_dir, fs::path(home) / "masks");
}

TEST_F(ImageLoader, FilesInCapitals) {
  fs::rename(file("images", 0), folder / "images/train/0.PNG");
  fs::rename(file("masks", 1), folder / "masks/train/1.PNG");
  fs::rename(folder / "images", folder / "Images");
  save("train: Images/train\nnames: [a, b, c, d]");
  EXPECT_EQ(labels(), (std::set{0, 1, 2, 3}));
}

TEST_F(ImageLoader, NamesWhatIsWrongWithTheDescription) {
  const std::string long_path = "a: &a " + repeated("x/", 100'000) + "\ntrain: [*a]";
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"train: images/train\nnames:\n\t0: a\n\t1: b\n", "not tabs"},
           {"```yaml\ntrain: a\n```", "remove the Markdown fence"},
           {"path: .\ntrain:\u00a0a\nnames: [a]", "no-break space"},
           {"train: donne\u0301es\nnames: [a]", "may encode an accent differently"},
           {"train: a\nnames: [a]\nTrain: b", "data.yaml:3: 'train' is given twice"},
           {"train: donn\xe9"
            "es\nnames: [a]",
            "save the file that names it as UTF-8"},
           {"train: images/train/0.png\nnames: [a]", "0.png isn't a text file"},
           {repeated("#", (1U << 20U) + 1), "larger than the 1 MiB"},
           {"names: " + repeated("[", 5000) + repeated("]", 5000), "nested too deeply"},
           {"a: &a images\ntrain: [" + repeated("*a, ", 1001) + "]", "may have 1000 paths"},
           {long_path, "at most 4096 bytes"},
           {"train: &a [*a]\nnames: [a]", "'train' must be a path"}}) {
    save(text);
    expect_refusal(words);
  }
}

TEST_F(ImageLoader, AliasesAreNotExpanded) {
  std::string bomb = "a0: &a0 [x]\n";
  for (int level = 1; level < 30; ++level) {
    const std::string name = "a" + std::to_string(level);
    bomb.append(name).append(": &").append(name).append(" [");
    bomb += repeated("*a" + std::to_string(level - 1) + ", ", 4) + "]\n";
  }
  save(bomb + "train: images/train\nnames: *a29");
  EXPECT_EQ(labels(), (std::set{0, 1, 2, 3}));
}

}  // namespace
}  // namespace torch_train
