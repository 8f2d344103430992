add_library(torch_train_diagnosis STATIC
  diagnosis/analyzer.cpp diagnosis/culprit.cpp diagnosis/diagnosis.cpp diagnosis/split.cpp
  diagnosis/stage_cases.cpp diagnosis/steps.cpp)
target_link_libraries(torch_train_diagnosis PUBLIC harness::results harness::sdk)
target_include_directories(torch_train_diagnosis PUBLIC .)

# It links no LibTorch, since it is loaded into the user's Python too.
harness_add_plugin(torch-train
  SOURCES libtorch/annotation.cpp modules.cpp overview/report.cpp overview/tables.cpp plugin.cpp
          profile_report.cpp stage.cpp
  LIBRARIES torch_train_diagnosis harness_memory ${CMAKE_DL_LIBS})
harness_keep_self_contained(torch-train-plugin)

set(modules "${PROJECT_BINARY_DIR}/lib/harness/modules")
if(TARGET harness_torch)
  add_subdirectory(libtorch)
else()
  harness_leave_out(torch-libtorch
    "the built-in and TorchScript models need LibTorch 2.6 or later; `harness setup --python PATH` builds it for your own PyTorch"
    "${modules}")
endif()

add_library(torch_train_image_set STATIC images/augmentation.cpp images/image_set.cpp)
target_link_libraries(torch_train_image_set
  PUBLIC harness::sdk PRIVATE harness_files harness::base yaml-cpp::yaml-cpp)

find_package(OpenCV 4.5 CONFIG QUIET COMPONENTS core imgcodecs imgproc)
find_package(PNG QUIET)
if(OpenCV_FOUND AND PNG_FOUND)
  add_library(torch_train_images STATIC
    images/loader.cpp images/mask.cpp images/sample.cpp images/transforms.cpp)
  target_include_directories(torch_train_images PUBLIC . ../support)
  target_link_libraries(torch_train_images
    PUBLIC torch_train_image_set opencv_core opencv_imgcodecs opencv_imgproc PNG::PNG
    PRIVATE harness_fmt Threads::Threads)
  harness_add_plugin(torch-images SOURCES images/module.cpp libtorch/annotation.cpp
                     LIBRARIES torch_train_images harness_memory harness_sample_cache
                     DIRECTORY "${modules}")
elseif(HARNESS_REQUIRE_ALL)
  message(FATAL_ERROR "Can't build the native loader: it needs OpenCV 4.5 or later and libpng")
else()
  message(STATUS "Leaving out the native loader: it needs OpenCV 4.5 or later and libpng")
  harness_add_plugin(torch-images SOURCES images/without_opencv.cpp LIBRARIES torch_train_image_set
                     DIRECTORY "${modules}")
endif()
