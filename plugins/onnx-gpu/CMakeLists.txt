find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_cxx_api.h
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_package(Protobuf CONFIG QUIET)
if(Protobuf_FOUND)
  find_package(ONNX CONFIG QUIET)
endif()
if(NOT ONNXRUNTIME_INCLUDE_DIR OR NOT ONNX_FOUND)
  harness_leave_out(onnx-gpu "it needs ONNX Runtime's headers, ONNX and Protobuf, which the conda build has")
  return()
endif()

add_library(onnx_gpu_model STATIC
  model/graph.cpp model/inputs.cpp model/protobuf.cpp model/room.cpp model/tensor.cpp
  model/tensor_file.cpp)
target_include_directories(onnx_gpu_model PUBLIC .)
target_link_libraries(onnx_gpu_model
  PUBLIC harness::sdk harness_fmt ONNX::onnx_proto protobuf::libprotobuf
  PRIVATE harness_memory harness_npy ONNX::onnx)

harness_add_plugin(onnx-gpu
  SOURCES input_settings.cpp plugin.cpp reference/backend.cpp reference/node_profile.cpp
          reference/providers.cpp reference/runtime.cpp reference/values.cpp sample/detector.cpp
          sample/model_writer.cpp
  LIBRARIES harness_sample_cache onnx_gpu_model harness_files harness_program harness::base
            ${CMAKE_DL_LIBS})
# The conversions to and from fp16 come from libgcc's static half, as older systems' libgcc_s lacks them.
target_link_libraries(onnx_gpu_model INTERFACE $<$<CXX_COMPILER_ID:GNU>:gcc>)
target_compile_definitions(onnx-gpu-plugin PRIVATE ORT_API_MANUAL_INIT VK_NO_PROTOTYPES)
target_include_directories(onnx-gpu-plugin SYSTEM PRIVATE "${ONNXRUNTIME_INCLUDE_DIR}")

find_package(Vulkan 1.3.275 QUIET COMPONENTS glslc)
find_path(VMA_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma)
if(NOT Vulkan_FOUND OR NOT TARGET Vulkan::glslc OR NOT VMA_INCLUDE_DIR)
  set(reason "it needs Vulkan's headers, Vulkan Memory Allocator and glslc")
  if(HARNESS_REQUIRE_ALL)
    message(FATAL_ERROR "Can't build onnx-gpu's vulkan backend: ${reason}")
  endif()
  message(STATUS "Leaving out onnx-gpu's vulkan backend: ${reason}")
  target_sources(onnx-gpu-plugin PRIVATE engine/absent.cpp)
  return()
endif()

# Planning, which needs no device.
add_library(onnx_gpu_plan STATIC
  engine/difference.cpp
  ops/activation.cpp ops/analysis.cpp ops/arithmetic.cpp ops/call.cpp ops/combine.cpp
  ops/constant.cpp
  ops/conv/conv.cpp ops/conv/filters.cpp ops/conv/packed.cpp ops/conv/variant.cpp
  ops/elementwise.cpp ops/function.cpp ops/gather.cpp ops/grid_sample.cpp ops/matmul/attention.cpp
  ops/matmul/matmul.cpp ops/movement.cpp ops/normalization.cpp
  ops/op.cpp ops/pad.cpp ops/pool.cpp ops/reduce.cpp ops/refusals.cpp ops/resize.cpp
  ops/resize_taps.cpp ops/scatter.cpp ops/selection.cpp ops/shape_inputs.cpp ops/view.cpp
  ops/split_sum.cpp ops/walk.cpp ops/window.cpp
  rewrites/attention.cpp rewrites/einsum.cpp rewrites/formulas.cpp rewrites/indexing.cpp
  rewrites/large_tensors.cpp rewrites/large_weights.cpp rewrites/norms.cpp rewrites/quantized.cpp
  rewrites/recurrent.cpp rewrites/term.cpp
  plan/attention.cpp plan/blocks.cpp plan/fusion.cpp plan/plan.cpp plan/planner.cpp plan/pool.cpp
  plan/storage.cpp
  vulkan/device_info.cpp vulkan/float_controls.cpp)
target_link_libraries(onnx_gpu_plan PUBLIC onnx_gpu_model PRIVATE harness::base)

include(shaders.cmake)
file(CONFIGURE OUTPUT vma.cpp CONTENT "#define VMA_IMPLEMENTATION\n#include <vk_mem_alloc.h>\n")
target_sources(onnx-gpu-plugin PRIVATE
  engine/backend.cpp engine/executable.cpp engine/report.cpp engine/tuning.cpp engine/verify.cpp
  reference/reference.cpp
  vulkan/buffer.cpp vulkan/commands.cpp vulkan/device.cpp vulkan/handle.cpp vulkan/loader.cpp
  vulkan/matrix_unit.cpp vulkan/pipelines.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/vma.cpp" ${shader_sources})
target_include_directories(onnx-gpu-plugin SYSTEM PRIVATE "${VMA_INCLUDE_DIR}")
target_link_libraries(onnx-gpu-plugin
  PRIVATE onnx_gpu_plan harness::cuda_driver harness::stats Vulkan::Headers)
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/vma.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(onnx-gpu-plugin
  PRIVATE HARNESS_LAVAPIPE_MANIFEST="lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json")
