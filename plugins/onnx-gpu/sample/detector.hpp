// The model that runs when the user gives none.
#pragma once

#include <filesystem>

namespace onnx_gpu {

inline constexpr const char* sample_detector_description =
    "a generated detector of YOLOv8n's shape and cost, with seeded weights; set 'model' to time "
    "your own";

// Generated on first use. Its input `images` is batch x 3 x 640 x 640.
std::filesystem::path sample_detector();

}  // namespace onnx_gpu
