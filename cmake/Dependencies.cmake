# The libraries that the core needs. Each plugin looks for its own.

find_package(Threads REQUIRED)

set(missing "")
macro(harness_find name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing ${name})
  endif()
endmacro()

harness_find(benchmark 1.7 CONFIG)
harness_find(Boost 1.74 CONFIG)
harness_find(CLI11 2.1 CONFIG)
harness_find(fmt 9 CONFIG)
harness_find(nlohmann_json 3.11 CONFIG)
harness_find(OpenSSL COMPONENTS Crypto)
# Headers alone. Its CMake package differs too much between releases to be of use.
find_path(RapidJSON_INCLUDE_DIR rapidjson/encodedstream.h)
if(NOT RapidJSON_INCLUDE_DIR)
  list(APPEND missing RapidJSON)
endif()
harness_find(spdlog 1.10 CONFIG)
harness_find(yaml-cpp 0.7 CONFIG)

if(missing)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR "Missing libraries: ${missing}. `./dev build` sets them up, and "
                      "docs/building.md says how to use your own.")
endif()

add_library(harness_fmt STATIC cmake/fmt.cpp)
target_include_directories(harness_fmt SYSTEM
  PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)

if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
