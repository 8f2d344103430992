# The parts of an installation that aren't programs or plugins.

harness_place_source(harness/sdk/include include)
harness_place_source(suites share/harness/suites)
harness_place_source(harness/cli/template share/harness/template)
foreach(document IN ITEMS bisection comparison history results)
  harness_place_source(harness/results/${document}.schema.json
                       share/harness/schemas/${document}.schema.json)
endforeach()
harness_place_source(suites/suite.schema.json share/harness/schemas/suite.schema.json)
harness_place_source(LICENSE share/doc/harness/LICENSE)

# The program prints its completion scripts, which go where each shell looks for them.
set(shells bash zsh fish)
set(scripts bash-completion/completions/harness zsh/site-functions/_harness
            fish/vendor_completions.d/harness.fish)
foreach(shell script IN ZIP_LISTS shells scripts)
  install(CODE "
    execute_process(COMMAND [==[$<TARGET_FILE:harness>]==] completion ${shell}
                    OUTPUT_FILE [==[${PROJECT_BINARY_DIR}/completion.${shell}]==]
                    COMMAND_ERROR_IS_FATAL ANY)")
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET script FILENAME name)
  install(FILES "${PROJECT_BINARY_DIR}/completion.${shell}" DESTINATION share/${folder} RENAME ${name})
endforeach()

# find_package(harness)
include(CMakePackageConfigHelpers)
set(package lib/cmake/harness)
write_basic_package_version_file(${package}/harnessConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
harness_place_source(cmake/harnessConfig.cmake ${package}/harnessConfig.cmake)
harness_place_written(${package}/harnessConfigVersion.cmake)
harness_place_source(cmake/HarnessPlugin.cmake ${package}/HarnessPlugin.cmake)
if(HARNESS_LIBTORCH)
  configure_file(cmake/harnessTorch.cmake.in ${package}/harnessTorch.cmake @ONLY)
  harness_place_written(${package}/harnessTorch.cmake)
else()
  harness_remove(${package}/harnessTorch.cmake)
endif()

# The Python package is placed twice. Workers import it as _harness, so that a module of the user's
# own may be called harness.
harness_place_source(python/harness lib/harness/python/harness)
harness_place_source(python/harness lib/harness/python/_harness)
harness_place_source(python/harness_worker.py lib/harness/python/harness_worker.py)
if(NOT HARNESS_DEFAULT_PYTHON)
  set(HARNESS_DEFAULT_PYTHON "")
endif()
harness_place_line(lib/harness/python/executable.txt "${HARNESS_DEFAULT_PYTHON}")

# `harness setup` builds this, with the tools of the conda environment named in environment.txt, or
# else with the system's.
harness_place_source(plugins/torch-train/libtorch share/harness/source)

cmake_path(ABSOLUTE_PATH fmt_DIR NORMALIZE OUTPUT_VARIABLE environment)
string(REGEX REPLACE "/lib/cmake/fmt$" "" environment "${environment}")
if(NOT EXISTS "${environment}/conda-meta")
  set(environment "")
endif()
harness_place_line(lib/harness/environment.txt "${environment}")

# All that the wheel has: the core, the reporters, and the plugins that need no heavy library.
add_custom_target(wheel-contents)
add_dependencies(wheel-contents harness)
get_property(bundled GLOBAL PROPERTY HARNESS_BUNDLED_PLUGINS)
list(REMOVE_ITEM bundled taco-loader-plugin torch-images-plugin torch-libtorch-plugin)
add_dependencies(wheel-contents ${bundled})
