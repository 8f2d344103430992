# Nothing here is in the default build. The `tests` target builds it, and ctest runs it.
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL TRUE)

find_package(GTest CONFIG QUIET)
find_package(Python3 COMPONENTS Interpreter QUIET)
if(NOT GTest_FOUND OR NOT Python3_FOUND)
  message(STATUS "Leaving out the tests: they need GoogleTest and Python")
  return()
endif()
add_custom_target(tests)
# Tests spend their time in the product, which stays optimized.
if(NOT HARNESS_SANITIZE)
  set(quick_to_compile -O0)
endif()

add_executable(unit_tests
  base/control_group_test.cpp
  base/text_test.cpp
  base/value_test.cpp
  experiment/block_plan_test.cpp
  experiment/engine_test.cpp
  experiment/preemption_test.cpp
  experiment/stopping_test.cpp
  gate/budget_test.cpp
  gate/compare_test.cpp
  gate/culprits_test.cpp
  gate/sequential_test.cpp
  history/movements_test.cpp
  history/search_test.cpp
  plugins/diagnosis_test.cpp
  plugins/gpu_trace_test.cpp ../plugins/torch-train/libtorch/gpu_trace.cpp
  plugins/listing_test.cpp ../plugins/gbench/listing.cpp
  plugins/scan_test.cpp ../plugins/debug-nans/scan.cpp
  protocol/frame_test.cpp
  report/warnings_test.cpp
  results/case_test.cpp
  results/units_test.cpp
  stats/stats_test.cpp
  worker/arrivals_test.cpp
  worker/sampler_test.cpp)
target_include_directories(unit_tests PRIVATE . ../plugins ../plugins/support)
target_link_libraries(unit_tests
  PRIVATE harness::experiment harness::history harness::sdk harness::worker
          torch_train_diagnosis GTest::gmock_main)
target_compile_options(unit_tests PRIVATE ${quick_to_compile})
add_subdirectory(gpu)
add_subdirectory(parsers)
add_subdirectory(plugins/onnx-gpu)
add_subdirectory(plugins/taco-loader)

# Apart, so that ThreadSanitizer needs only these.
add_executable(loader_tests plugins/prefetcher_test.cpp)
target_include_directories(loader_tests PRIVATE . ../plugins ../plugins/support)
target_link_libraries(loader_tests PRIVATE harness::sdk Threads::Threads GTest::gtest_main)
if(TARGET torch_train_images)
  target_sources(loader_tests PRIVATE plugins/image_loader_test.cpp)
  target_link_libraries(loader_tests PRIVATE torch_train_images)
endif()
add_dependencies(tests loader_tests)
add_test(NAME loaders COMMAND loader_tests)

if(TARGET harness_torch)
  set(libtorch ../plugins/torch-train/libtorch)
  set(parts adamw cuda_libraries gpu_trace kineto op_profiler op_watcher segmentation_loss)
  list(TRANSFORM parts REPLACE "(.+)" "${libtorch}/\\1.cpp")
  add_library(native_ops MODULE plugins/native_ops.cpp ${parts})
  set_target_properties(native_ops PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(native_ops PRIVATE ${quick_to_compile})
  target_include_directories(native_ops PRIVATE ${libtorch})
  target_link_libraries(native_ops PRIVATE harness::sdk harness_torch ${CMAKE_DL_LIBS})
  harness_add_plugin(outsider SOURCES plugins/outsider.cpp LIBRARIES harness_torch
                     DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins")
  target_compile_options(outsider-plugin PRIVATE -UNDEBUG)  # as a plain g++ command builds it
  add_dependencies(tests native_ops outsider-plugin)

  # Each release's LibTorch plugin, as that release's headers build it and as today's do.
  file(GLOB frozen_sources CONFIGURE_DEPENDS compatibility/*/torch/frozen_torch.cpp)
  foreach(source IN LISTS frozen_sources)
    string(REGEX MATCH "([^/]+)/torch/[^/]+$" _ "${source}")
    set(release ${CMAKE_MATCH_1})
    foreach(target IN ITEMS ${release}-then ${release}-now)
      add_library(${target} MODULE "${source}")
      set_target_properties(${target} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
      target_compile_options(${target} PRIVATE ${quick_to_compile})
      target_link_libraries(${target} PRIVATE harness_torch)
      add_dependencies(tests ${target})
    endforeach()
    target_include_directories(${release}-then SYSTEM PRIVATE compatibility/${release}/include)
    target_link_libraries(${release}-now PRIVATE harness::sdk)
  endforeach()
endif()
if(TARGET nvtx-plugin)
  add_library(nvtx_recorder MODULE plugins/nvtx_recorder.c)
  target_include_directories(nvtx_recorder SYSTEM PRIVATE "${HARNESS_NVTX_INCLUDE}")
  target_compile_definitions(nvtx_recorder PRIVATE _GNU_SOURCE)
  add_dependencies(tests nvtx_recorder)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(pretend_counters MODULE worker/pretend_counters.c)
  target_compile_definitions(pretend_counters PRIVATE _GNU_SOURCE)
  target_link_libraries(pretend_counters PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(tests pretend_counters)
endif()
add_dependencies(tests unit_tests)
add_test(NAME unit COMMAND unit_tests)

# The plugins that the end-to-end tests run: their own, and the SDK's examples.
file(GLOB plugin_sources CONFIGURE_DEPENDS
     fixtures/*.cpp ../harness/sdk/examples/*.c ../harness/sdk/examples/*.cpp)
foreach(source IN LISTS plugin_sources)
  cmake_path(GET source STEM name)
  harness_add_plugin(${name} SOURCES "${source}" LIBRARIES Threads::Threads
                     DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins")
  set_target_properties(${name}-plugin PROPERTIES CXX_STANDARD 17)
  add_dependencies(tests ${name}-plugin)
endforeach()

add_executable(gbench_program plugins/gbench_program.cpp)
target_link_libraries(gbench_program PRIVATE benchmark::benchmark_main)
add_executable(gbench_main plugins/gbench_main.cpp)
target_link_libraries(gbench_main PRIVATE benchmark::benchmark)
add_dependencies(tests gbench_program gbench_main)
if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
  foreach(source IN ITEMS gbench_main gbench_program)
    harness_add_google_benchmark(${source} SOURCES plugins/${source}.cpp
                                 DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins")
    add_dependencies(tests ${source}-plugin)
  endforeach()
endif()

# These judge no time, so they may run beside each other. The rest have the machine to themselves.
set(untimed annotate architecture axes checkers checkouts compare compatibility completion console csv
            debug dev docs gbench html image_sets install like_for_like limits locale mistakes onnx
            device_clock onnx_kernels onnx_rewrites onnx_standard onnx_tuning overview plugin_limits pytest python_call pythons real_parts
            reports sample_cache sdk shards strict suites torch torch_python tracers wheel workloads
            bisect ci history layouts refs native_parts state unused load command junit richer time)
list(TRANSFORM untimed PREPEND test_)
set(folder "${CMAKE_CURRENT_SOURCE_DIR}/end_to_end")
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/test_*.py")
foreach(file IN LISTS test_files)
  cmake_path(REMOVE_EXTENSION file OUTPUT_VARIABLE name)
  cmake_path(GET file STEM stem)
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest "${folder}/${file}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "HARNESS_BUILD=${PROJECT_BINARY_DIR}")
  # pytest exits 5 when a whole file skips itself, as for want of a Python package.
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "collected 0 items / 1 skipped")
  if(stem IN_LIST untimed)
    # OpenMP's threads spin while they wait, and crawl when another test has one of their CPUs.
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT OMP_WAIT_POLICY=PASSIVE)
  else()
    set_tests_properties(${name} PROPERTIES RUN_SERIAL TRUE)
  endif()
endforeach()
