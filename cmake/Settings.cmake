# Compiler settings.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Most of a small source's compile time goes on the headers, so several are compiled as one. Names in
# anonymous namespaces must therefore differ within a target.
option(CMAKE_UNITY_BUILD "Compile several sources as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)

set(HARNESS_SANITIZE "" CACHE STRING "What to give -fsanitize=, as the asan, tsan and fuzz presets do")
if(HARNESS_SANITIZE)
  add_compile_options(-fsanitize=${HARNESS_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${HARNESS_SANITIZE})
endif()

# For a library that is loaded into the user's Python, whose own libstdc++ may be older than the
# compiler's. It gets a private copy, and exports only the harness's C entry points.
function(harness_keep_self_contained target)
  if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR HARNESS_SANITIZE)
    return()
  endif()
  set(exports "${PROJECT_BINARY_DIR}/exports.map")
  file(CONFIGURE OUTPUT "${exports}" CONTENT "{ global: harness_*; local: *; };\n")
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--as-needed,--gc-sections,--no-undefined "LINKER:--version-script=${exports}"
    $<$<CONFIG:Release>:LINKER:--strip-debug>)  # libstdc++'s is ten times the library's size
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
