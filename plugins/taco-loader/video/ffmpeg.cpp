#include "ffmpeg.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <array>

namespace taco {

void Free::operator()(AVFormatContext* format) const {
  if (format->oformat == nullptr) return avformat_close_input(&format);
  avio_closep(&format->pb);
  avformat_free_context(format);
}

std::string reason_for(int error) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
  av_strerror(error, reason.data(), reason.size());
  return reason.data();
}

int check(int result, const char* doing, const std::filesystem::path& file) {
  if (result >= 0) return result;
  throw harness::Error(fmt::format("can't {} {}: {}", doing, file.string(), reason_for(result)));
}

std::string local_url(const std::filesystem::path& file) { return "file:" + file.string(); }

AVBufferRef* allocate_pixels(std::size_t bytes) {
  static constexpr std::align_val_t alignment{64};
  auto* const data = static_cast<std::uint8_t*>(::operator new(bytes, alignment, std::nothrow));
  const auto release = [](void*, std::uint8_t* memory) { ::operator delete(memory, alignment); };
  return data == nullptr ? nullptr : av_buffer_create(data, bytes, release, nullptr, 0);
}

Owned<AVFrame> make_frame(AVPixelFormat format, int width, int height) {
  Owned<AVFrame> frame = own(av_frame_alloc());
  frame->format = format;
  frame->width = width;
  frame->height = height;
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

}  // namespace taco
