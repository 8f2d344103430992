#include "loader.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>

#include "executor/prefetcher.hpp"
#include "mask.hpp"
#include "pixel_limit.hpp"
#include "transforms.hpp"

namespace torch_train {
namespace {

using Costs = std::map<std::string, harness::Seconds>;

// The endless sequence of samples: one shuffle of the files after another. A sample depends only on
// the seed and its position.
class Samples {
 public:
  // `costs` may be null, and must be if there are threads.
  Samples(ImageRequest request, std::size_t batches_ahead, Costs* costs)
      : request_(std::move(request)),
        files_(list_files(request_.set)),
        window_(std::min<std::size_t>({files_.size(), 8UL * request_.batch, 1000})),
        kept_(window_ + ((batches_ahead + 1) * request_.batch)),
        costs_(costs) {
    cv::setNumThreads(0);  // the workers are the parallelism
    PixelLimit::impose();
  }

  ImageBatch batch(std::uint64_t index) {
    const auto count = static_cast<std::size_t>(request_.batch);
    const int side = request_.side;
    const std::size_t area = static_cast<std::size_t>(side) * side;
    ImageBatch batch{request_.batch, side, std::vector<std::uint8_t>(count * 3 * area),
                     std::vector<std::uint8_t>(count * area)};
    for (std::size_t i = 0; i < count; ++i) {
      const Picture picture = sample((index * count) + i);
      step("collating", [&] {
        const auto plane = [&](std::size_t channel) {
          return cv::Mat(side, side, CV_8UC1, &batch.images[((3 * i) + channel) * area]);
        };
        std::array planes{plane(2), plane(1), plane(0)};
        cv::split(picture.image, planes.data());
        std::copy_n(picture.mask.data, area, &batch.masks[i * area]);
      });
    }
    return batch;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Picture> picture;
  };

  enum class Purpose : std::uint8_t { shuffle, augment };

  [[nodiscard]] Random random_for(Purpose purpose, std::uint64_t index) const {
    std::seed_seq seeds{std::uint64_t{request_.seed}, static_cast<std::uint64_t>(purpose), index};
    return Random(seeds);
  }

  void step(const char* name, const auto& work) {
    std::optional<harness::Range> range;
    if (request_.has_transform_ranges) range.emplace(name);
    const auto start = std::chrono::steady_clock::now();
    work();
    if (costs_ != nullptr) (*costs_)[name] += std::chrono::steady_clock::now() - start;
  }

  Picture sample(std::uint64_t position) {
    std::optional<harness::Range> range;
    if (request_.item_range != nullptr) range.emplace(request_.item_range);
    const Augmentation& limits = request_.augmentation;
    Random random = random_for(Purpose::augment, position);
    Picture picture = loaded(position);
    if (uniform(random, 0, 1) < limits.mosaic) {
      // Its partners are recent samples, so that each sample decodes one file and not four.
      std::array<Picture, 4> four{picture};
      for (std::size_t i = 1; i < four.size(); ++i)
        four.at(i) = loaded(position - (random() % std::min<std::uint64_t>(position + 1, window_)));
      step("mosaic", [&] { picture = mosaic(four, request_.side, random); });
    }
    step("affine", [&] { picture = warp(picture, request_.side, limits, random); });
    step("HSV", [&] { shift_colours(picture.image, limits, random); });
    if (uniform(random, 0, 1) < limits.flip) {
      step("flip", [&] {
        cv::flip(picture.image, picture.image, 1);
        cv::flip(picture.mask, picture.mask, 1);
      });
    }
    return picture;
  }

  Picture loaded(std::uint64_t position) {
    std::unique_lock lock(mutex_);
    const ImageFiles& files = files_[order_of(position / files_.size())[position % files_.size()]];
    std::shared_ptr<Slot>& entry = recent_[position];
    if (!entry) entry = std::make_shared<Slot>();
    const std::shared_ptr<Slot> slot = entry;
    const std::uint64_t newest = recent_.rbegin()->first;
    while (recent_.begin()->first + kept_ < newest) recent_.erase(recent_.begin());
    lock.unlock();

    const std::scoped_lock loading(slot->mutex);
    if (!slot->picture) slot->picture = load(files);
    return *slot->picture;
  }

  const std::vector<std::size_t>& order_of(std::uint64_t epoch) {
    if (!orders_.contains(epoch) && orders_.size() > 2) orders_.erase(orders_.begin());
    std::vector<std::size_t>& order = orders_[epoch];
    if (order.empty()) {
      order.resize(files_.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::shuffle(order, random_for(Purpose::shuffle, epoch));
    }
    return order;
  }

  // With its short side at the size wanted.
  Picture load(const ImageFiles& files) {
    cv::Mat image, mask;
    const auto limited_step = [&](const char* name, const char* doing, const auto& file,
                                  const auto& work) {
      step(name, [&] { within_pixel_limit(doing, file, work); });
    };
    limited_step("decoding images", "read the image", files.image,
                 [&] { image = cv::imread(files.image.string(), cv::IMREAD_COLOR); });
    if (image.empty()) throw harness::Error("can't read the image " + files.image.string());
    limited_step("decoding masks", "read the mask", files.mask,
                 [&] { mask = read_mask(files.mask, request_.set); });
    Picture picture;
    limited_step("resizing", "scale the image", files.image, [&] {
      const double ratio = static_cast<double>(request_.side) / std::min(image.rows, image.cols);
      PixelLimit::check(image.cols * ratio, image.rows * ratio);  // before a side overflows an int
      const cv::Size size(cvRound(image.cols * ratio), cvRound(image.rows * ratio));
      cv::resize(image, picture.image, size, 0, 0, cv::INTER_LINEAR);
      cv::resize(mask, picture.mask, size, 0, 0, cv::INTER_NEAREST_EXACT);
      cv::LUT(picture.mask, request_.set.label_of, picture.mask);
    });
    return picture;
  }

  ImageRequest request_;
  std::vector<ImageFiles> files_;
  std::size_t window_;  // how far back a mosaic's partners may be
  std::size_t kept_;
  Costs* costs_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::shared_ptr<Slot>> recent_;     // by position
  std::map<std::uint64_t, std::vector<std::size_t>> orders_;  // by epoch
};

}  // namespace

std::function<ImageBatch()> start_images(const ImageRequest& request, const Loading& loading) {
  const auto samples =
      std::make_shared<Samples>(request, loading.workers * loading.prefetch, nullptr);
  const auto batches = std::make_shared<harness::Prefetcher<ImageBatch>>(
      loading.workers, loading.prefetch,
      [samples](std::uint64_t index) { return samples->batch(index); });
  return [batches] { return batches->next(); };
}

std::vector<LoadingCost> profile_images(const ImageRequest& request) {
  constexpr int batches = 3;
  Costs costs;
  Samples samples(request, 0, &costs);
  for (int index = 0; index < batches; ++index) samples.batch(index);
  std::vector<LoadingCost> each;
  each.reserve(costs.size());
  for (const auto& [step, time] : costs) each.push_back({step, time / batches});
  return each;
}

}  // namespace torch_train
