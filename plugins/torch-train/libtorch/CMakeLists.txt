# The LibTorch module. This folder is also a project of its own, which `harness setup` and
# `./dev build --python` build against an installation's SDK and the user's PyTorch.
cmake_minimum_required(VERSION 3.24)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(harness-libtorch LANGUAGES CXX)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  set(CMAKE_INSTALL_MESSAGE NEVER)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  find_package(harness REQUIRED)
  include(OwnPyTorch.cmake)
endif()

harness_add_plugin(torch-libtorch
  SOURCES adamw.cpp annotation.cpp cuda_libraries.cpp determinism.cpp device.cpp formulas.cpp
          gpu_trace.cpp input.cpp kineto.cpp meta_kernels.cpp model.cpp module.cpp module_ranges.cpp
          op_count.cpp op_profiler.cpp op_watcher.cpp overlapped_loop.cpp overview.cpp
          script_network.cpp segmentation_loss.cpp segmenter.cpp stages.cpp tensor_memory.cpp
          trainer.cpp
  LIBRARIES harness_torch ${CMAKE_DL_LIBS}
  DIRECTORY "${PROJECT_BINARY_DIR}/lib/harness/modules")
# LibTorch's headers take longer to read than all these sources together.
set_target_properties(torch-libtorch-plugin PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
if(HARNESS_PYTHON)
  target_compile_definitions(torch-libtorch-plugin PRIVATE HARNESS_LIBTORCH="${HARNESS_LIBTORCH}")
endif()

if(PROJECT_NAME STREQUAL harness-libtorch)
  set_target_properties(torch-libtorch-plugin PROPERTIES UNITY_BUILD ON)
  target_compile_definitions(torch-libtorch-plugin PRIVATE HARNESS_VERSION="${harness_VERSION}")
  install(TARGETS torch-libtorch-plugin DESTINATION lib/harness/modules)
  file(WRITE "${PROJECT_BINARY_DIR}/executable.txt" "${HARNESS_PYTHON}\n")
  install(FILES "${PROJECT_BINARY_DIR}/executable.txt" DESTINATION lib/harness/python)
endif()
