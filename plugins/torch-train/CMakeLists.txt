if(NOT TARGET harness_torch)
  harness_leave_out(torch-train
    "it needs LibTorch 2.6 or later; `harness setup --python PATH` builds it for your own PyTorch")
  return()
endif()

# These are kept from LibTorch's include folder, which may hold another version of fmt.
add_library(torch_train_diagnosis STATIC
  diagnosis/analyzer.cpp diagnosis/culprit.cpp diagnosis/diagnosis.cpp diagnosis/split.cpp
  diagnosis/stage_cases.cpp)
target_link_libraries(torch_train_diagnosis PUBLIC harness::results harness::sdk)
target_include_directories(torch_train_diagnosis PUBLIC .)

add_library(torch_train_image_set STATIC images/augmentation.cpp images/image_set.cpp)
target_link_libraries(torch_train_image_set
  PUBLIC harness::sdk PRIVATE harness_files harness::value yaml-cpp::yaml-cpp)

add_library(torch_train_tables STATIC overview/tables.cpp)
target_link_libraries(torch_train_tables PUBLIC harness::sdk PRIVATE harness::value)

add_library(torch_train_input STATIC input.cpp)
target_link_libraries(torch_train_input PUBLIC harness::sdk harness_torch PRIVATE harness_memory)

add_library(torch_train_loss STATIC segmentation_loss.cpp)
target_link_libraries(torch_train_loss PUBLIC harness::sdk harness_torch)
target_include_directories(torch_train_loss PUBLIC .)

harness_add_plugin(torch-train
  SOURCES annotation.cpp determinism.cpp device.cpp module_ranges.cpp modules.cpp native_model.cpp
          op_profiler.cpp op_watcher.cpp open_model.cpp plugin.cpp script_network.cpp segmenter.cpp
          stages.cpp tensor_memory.cpp trainer.cpp
          overview/formulas.cpp overview/meta_kernels.cpp overview/op_count.cpp overview/overview.cpp
  LIBRARIES torch_train_loss torch_train_diagnosis torch_train_image_set torch_train_input
            torch_train_tables harness_program harness_sample_cache harness_memory ${CMAKE_DL_LIBS})
if(HARNESS_PYTHON)
  set_source_files_properties(open_model.cpp PROPERTIES
    COMPILE_DEFINITIONS HARNESS_LIBTORCH="${HARNESS_LIBTORCH}")
endif()

set(modules "${PROJECT_BINARY_DIR}/lib/harness/modules")

if(TARGET harness_torch_python)
  harness_add_plugin(torch-python SOURCES python/module.cpp
                     LIBRARIES harness_torch_python torch_train_input
                     DIRECTORY "${modules}")
else()
  harness_leave_out(torch-python "${HARNESS_WHY_NO_PYTHON}" "${modules}")
endif()

find_package(OpenCV 4.5 CONFIG QUIET COMPONENTS core imgcodecs imgproc)
find_package(PNG QUIET)
if(OpenCV_FOUND AND PNG_FOUND)
  add_library(torch_train_images STATIC
    images/loader.cpp images/mask.cpp images/sample.cpp images/transforms.cpp)
  target_include_directories(torch_train_images PUBLIC . ../support)
  target_link_libraries(torch_train_images
    PUBLIC torch_train_image_set opencv_core opencv_imgcodecs opencv_imgproc PNG::PNG
    PRIVATE fmt::fmt Threads::Threads)
  harness_add_plugin(torch-images SOURCES images/module.cpp LIBRARIES torch_train_images
                     DIRECTORY "${modules}")
else()
  harness_leave_out(torch-images "it needs OpenCV 4.5 or later and libpng" "${modules}")
endif()
