# What a project that builds plugins gets, from find_package(harness) or from FetchContent.

function(harness_define_sdk include_folder)
  add_library(harness_sdk INTERFACE)
  add_library(harness::sdk ALIAS harness_sdk)
  target_include_directories(harness_sdk INTERFACE "${include_folder}")
  target_compile_features(harness_sdk INTERFACE cxx_std_17)
endfunction()

# harness_add_plugin(NAME SOURCES file... [LIBRARIES target...] [DIRECTORY folder])
#
# Builds NAME.so as the target NAME-plugin, by default in the current build folder.
function(harness_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" DIRECTORY "SOURCES;LIBRARIES")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write harness_add_plugin(${name} SOURCES file... [LIBRARIES target...] "
                        "[DIRECTORY folder])")
  endif()
  add_library(${name}-plugin MODULE ${arg_SOURCES})
  target_link_libraries(${name}-plugin PRIVATE harness::sdk ${arg_LIBRARIES})
  set_target_properties(${name}-plugin PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" SUFFIX ".so"
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  if(arg_DIRECTORY)
    set_target_properties(${name}-plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${arg_DIRECTORY}")
  endif()
  if(PROJECT_NAME STREQUAL "harness" AND COMMAND harness_bundle_plugin)
    harness_bundle_plugin(${name} ${arg_DIRECTORY})
  endif()
endfunction()

# harness_add_google_benchmark(NAME SOURCES file... [LIBRARIES target...] [DIRECTORY folder])
#
# The same for unchanged Google Benchmark sources, with or without a main(). Suites use NAME/run.
function(harness_add_google_benchmark name)
  if(NOT TARGET benchmark::benchmark)
    find_package(benchmark 1.8 REQUIRED)
  endif()
  set(entry "${CMAKE_CURRENT_BINARY_DIR}/${name}-plugin.cpp")
  file(CONFIGURE OUTPUT "${entry}" CONTENT "#include <harness/detail/google_benchmark_plugin.hpp>
HARNESS_PLUGIN(\"${name}\", \"${PROJECT_VERSION}\");
")
  harness_add_plugin(${name} ${ARGN})
  target_sources(${name}-plugin PRIVATE "${entry}")
  set_source_files_properties("${entry}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(${name}-plugin PRIVATE benchmark::benchmark)
  target_compile_definitions(${name}-plugin PRIVATE
    RunSpecifiedBenchmarks=HarnessRunBenchmarks MaybeReenterWithoutASLR=HarnessKeepProcess)
  if(NOT APPLE)  # a static copy of the library stays apart from the worker's
    target_link_options(${name}-plugin PRIVATE LINKER:--exclude-libs,ALL)
  endif()
endfunction()
