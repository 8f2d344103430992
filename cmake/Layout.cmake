# The build folder has the layout of an installation. What these functions put in one, they put in
# the other. Their paths are relative to either.

set(HARNESS_PLUGIN_DIR "${PROJECT_BINARY_DIR}/lib/harness/plugins")
file(MAKE_DIRECTORY "${HARNESS_PLUGIN_DIR}")

# An installed program finds its libraries where the built one does.
option(CMAKE_INSTALL_RPATH_USE_LINK_PATH "Keep the libraries' folders in installed programs" ON)
set(CMAKE_INSTALL_MESSAGE NEVER)

# A program or a library.
function(harness_place_target target folder)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  install(TARGETS ${target} DESTINATION "${folder}")
endfunction()

# A file or folder of the source tree. The build folder links to it, so that edits show at once.
function(harness_place_source source path)
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME name)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/${path}")  # an older build may have a folder there
  file(CREATE_LINK "${source}" "${PROJECT_BINARY_DIR}/${path}" SYMBOLIC)
  if(IS_DIRECTORY "${source}")
    install(DIRECTORY "${source}/" DESTINATION "${path}"
            PATTERN __pycache__ EXCLUDE PATTERN harness-results EXCLUDE)
  else()
    install(FILES "${source}" DESTINATION "${folder}" RENAME "${name}")
  endif()
endfunction()

# A file that CMake has written in the build folder.
function(harness_place_written path)
  cmake_path(GET path PARENT_PATH folder)
  install(FILES "${PROJECT_BINARY_DIR}/${path}" DESTINATION "${folder}")
endfunction()

# A file of one line. Paths that programs need go in these, and not in the programs, so that a
# package manager can change them.
function(harness_place_line path line)
  file(WRITE "${PROJECT_BINARY_DIR}/${path}" "${line}\n")
  harness_place_written("${path}")
endfunction()

# What an earlier build or installation may have left.
function(harness_remove path)
  file(REMOVE "${PROJECT_BINARY_DIR}/${path}")
  install(CODE "file(REMOVE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${path}\")")
endfunction()

# harness_add_plugin calls this for the project's own. A second argument is its folder, if that
# isn't the usual one. Those outside lib/ are for tests and benches, and aren't installed.
function(harness_bundle_plugin name)
  target_compile_definitions(${name}-plugin PRIVATE HARNESS_VERSION="${PROJECT_VERSION}")
  list(APPEND ARGN "${HARNESS_PLUGIN_DIR}")
  list(GET ARGN 0 folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_BINARY_DIR}")
  if(folder MATCHES "^lib/")
    harness_remove("${folder}/${name}.left-out")
    harness_place_target(${name}-plugin "${folder}")
    set_property(GLOBAL APPEND PROPERTY HARNESS_BUNDLED_PLUGINS ${name}-plugin)
  endif()
endfunction()

# Records why a bundled plugin isn't built, so that its cases are skipped with that reason while a
# misspelt name is still an error. A third argument is its folder, if that isn't the usual one.
function(harness_leave_out name reason)
  list(APPEND ARGN "${HARNESS_PLUGIN_DIR}")
  list(GET ARGN 0 folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_BINARY_DIR}")
  if(HARNESS_REQUIRE_ALL)
    message(FATAL_ERROR "Can't build ${name}: ${reason}")
  endif()
  message(STATUS "Leaving out ${name}: ${reason}")
  harness_remove("${folder}/${name}.so")
  harness_place_line("${folder}/${name}.left-out" "${reason}")
endfunction()
