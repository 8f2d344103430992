// The video that is decoded when the user gives none.
#pragma once

#include <filesystem>

namespace taco {

// 120 frames of seeded, moving texture at 512x376, with B-frames and a keyframe every 30. It is
// H.264 if this FFmpeg has x264, and else MPEG-4.
void write_sample_video(const std::filesystem::path& file);

}  // namespace taco
