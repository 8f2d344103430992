#include "yuv420_to_rgb.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#include <array>

#define TACO_AVX2 __attribute__((target("avx2")))

namespace taco {
namespace {

constexpr std::ptrdiff_t pixels_at_once = 32;

// Samples are scaled by 8 and factors by 2^13, so the high half of a product is a pixel's value.
struct Factors {
  std::int16_t black, luma, red_of_v, green_of_u, green_of_v, blue_of_u;
};

Factors factors_of(const AVFrame& frame) {
  const bool is_full = frame.color_range == AVCOL_RANGE_JPEG || frame.format == AV_PIX_FMT_YUVJ420P;
  const auto narrow = [](int fixed_16_16) {
    return static_cast<std::int16_t>((fixed_16_16 + 4) >> 3);
  };
  const auto chroma = [&](int factor) { return narrow(is_full ? factor * 224 / 255 : factor); };
  const int* const matrix = sws_getCoefficients(frame.colorspace);  // for limited range
  return {.black = static_cast<std::int16_t>(is_full ? 0 : 16 * 8),
          .luma = narrow(is_full ? 65536 : 65536 * 255 / 219),
          .red_of_v = chroma(matrix[0]),
          .green_of_u = chroma(-matrix[2]),
          .green_of_v = chroma(-matrix[3]),
          .blue_of_u = chroma(matrix[1])};
}

// Each half of a register holds one colour of 16 pixels, the even ones first. This shuffle moves
// them to their places in one of the three 16-byte parts of their RGB, and zeroes the rest.
constexpr std::array<std::int8_t, 32> shuffle_for(int part, int colour) {
  std::array<std::int8_t, 32> sources{};
  for (int i = 0; i < 32; ++i) {
    const int byte = (16 * part) + (i % 16);
    const int pixel = byte / 3;
    sources[i] =
        static_cast<std::int8_t>(byte % 3 == colour ? (pixel / 2) + (8 * (pixel % 2)) : -1);
  }
  return sources;
}

struct Colours {
  __m256i red, green, blue;
};

TACO_AVX2 __m256i load(const void* bytes) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(bytes));
}

TACO_AVX2 __m256i times(__m256i samples, std::int16_t factor) {
  return _mm256_mulhi_epi16(samples, _mm256_set1_epi16(factor));
}

TACO_AVX2 __m256i scaled(__m256i samples, std::int16_t zero) {
  return _mm256_sub_epi16(_mm256_slli_epi16(samples, 3), _mm256_set1_epi16(zero));
}

TACO_AVX2 __m256i load_chroma(const std::uint8_t* samples) {
  return scaled(_mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(samples))),
                128 * 8);
}

TACO_AVX2 __m256i tinted(__m256i even, __m256i odd, __m256i tint) {
  return _mm256_packus_epi16(_mm256_add_epi16(even, tint), _mm256_add_epi16(odd, tint));
}

template <int Part>
TACO_AVX2 __m256i interleaved(const Colours& colours) {
  static constexpr std::array shuffles{shuffle_for(Part, 0), shuffle_for(Part, 1),
                                       shuffle_for(Part, 2)};
  return _mm256_shuffle_epi8(colours.red, load(shuffles[0].data())) |
         _mm256_shuffle_epi8(colours.green, load(shuffles[1].data())) |
         _mm256_shuffle_epi8(colours.blue, load(shuffles[2].data()));
}

// A sample is larger than the caches, so its pixels go past them, and leave the decoder's there.
TACO_AVX2 void convert(const AVFrame& frame, const Factors factors, __m256i* out) {
  const std::ptrdiff_t width = frame.width;
  for (std::ptrdiff_t y = 0; y < frame.height; ++y) {
    const std::uint8_t* const lumas = frame.data[0] + (y * frame.linesize[0]);
    const std::uint8_t* const us = frame.data[1] + (y / 2 * frame.linesize[1]);
    const std::uint8_t* const vs = frame.data[2] + (y / 2 * frame.linesize[2]);
    for (std::ptrdiff_t x = 0; x < width; x += pixels_at_once) {
      const __m256i u = load_chroma(us + (x / 2));
      const __m256i v = load_chroma(vs + (x / 2));
      const __m256i luma = load(lumas + x);
      const __m256i even =
          times(scaled(luma & _mm256_set1_epi16(255), factors.black), factors.luma);
      const __m256i odd = times(scaled(_mm256_srli_epi16(luma, 8), factors.black), factors.luma);
      const __m256i green =
          _mm256_add_epi16(times(u, factors.green_of_u), times(v, factors.green_of_v));
      const Colours colours{tinted(even, odd, times(v, factors.red_of_v)), tinted(even, odd, green),
                            tinted(even, odd, times(u, factors.blue_of_u))};
      const __m256i first = interleaved<0>(colours);
      const __m256i second = interleaved<1>(colours);
      const __m256i third = interleaved<2>(colours);
      _mm256_stream_si256(out++, _mm256_permute2x128_si256(first, second, 0x20));
      _mm256_stream_si256(out++, _mm256_blend_epi32(third, first, 0xf0));
      _mm256_stream_si256(out++, _mm256_permute2x128_si256(second, third, 0x31));
    }
  }
  _mm_sfence();
}

}  // namespace

bool yuv420_to_rgb(const AVFrame& frame, std::uint8_t* rgb) {
  // For an odd height, libswscale interpolates the chroma.
  const bool suits = (frame.format == AV_PIX_FMT_YUV420P || frame.format == AV_PIX_FMT_YUVJ420P) &&
                     frame.width % pixels_at_once == 0 && frame.height % 2 == 0 &&
                     reinterpret_cast<std::uintptr_t>(rgb) % sizeof(__m256i) == 0 &&
                     __builtin_cpu_supports("avx2");
  if (suits) convert(frame, factors_of(frame), reinterpret_cast<__m256i*>(rgb));
  return suits;
}

}  // namespace taco

#else

bool taco::yuv420_to_rgb(const AVFrame& /*frame*/, std::uint8_t* /*rgb*/) { return false; }

#endif
