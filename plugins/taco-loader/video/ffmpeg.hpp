// Owning types for FFmpeg's handles, and its errors as exceptions.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <filesystem>
#include <memory>
#include <new>
#include <string>

namespace taco {

struct Free {
  void operator()(AVFormatContext* format) const;  // for reading or for writing
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(AVBufferPool* pool) const { av_buffer_pool_uninit(&pool); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

template <class T>
Owned<T> own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return Owned<T>(allocated);
}

std::string reason_for(int error);

// Passes on a result that isn't negative. Otherwise throws harness::Error: "can't DOING FILE: why".
int check(int result, const char* doing, const std::filesystem::path& file);

// The name under which FFmpeg opens a path as a local file, whatever it looks like.
std::string local_url(const std::filesystem::path& file);

// Aligned for vector code, or null. FFmpeg's own allocator stops at 2 GiB, which a sample at
// 4096x3000 can pass.
AVBufferRef* allocate_pixels(std::size_t bytes);

// With its buffers.
Owned<AVFrame> make_frame(AVPixelFormat format, int width, int height);

}  // namespace taco
