# A stand-in for NVIDIA's driver, runtime and NVML. It is compiled against NVIDIA's own headers, so
# it also checks the harness's copies of their types and constants.
set(cuda_folders PATH_SUFFIXES targets/x86_64-linux/include targets/sbsa-linux/include)
find_path(HARNESS_NVML_INCLUDE nvml.h ${cuda_folders})
find_path(HARNESS_CUDA_INCLUDE cuda_runtime_api.h ${cuda_folders})
if(NOT HARNESS_NVML_INCLUDE OR NOT HARNESS_CUDA_INCLUDE OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

add_library(cuda SHARED driver.cpp runtime.cpp)
add_library(nvidia-ml SHARED nvml.cpp)
foreach(library IN ITEMS cuda nvidia-ml)
  set_target_properties(${library} PROPERTIES SOVERSION 1 CXX_VISIBILITY_PRESET default)
  target_include_directories(${library} SYSTEM PUBLIC "${HARNESS_CUDA_INCLUDE}" "${HARNESS_NVML_INCLUDE}")
  target_link_libraries(${library} PRIVATE Threads::Threads)
endforeach()

harness_add_plugin(kernels SOURCES kernels.cpp LIBRARIES cuda Threads::Threads
                   DIRECTORY "${PROJECT_BINARY_DIR}/tests/plugins")
set_target_properties(kernels-plugin PROPERTIES CXX_STANDARD 17)
add_dependencies(tests kernels-plugin nvidia-ml)
