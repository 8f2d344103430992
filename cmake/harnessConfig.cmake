# find_package(harness [COMPONENTS torch]) defines HarnessPlugin.cmake's functions and these targets:
#   harness::sdk       the SDK's headers
#   harness::harness   the program
#   harness::torch     the LibTorch that the bundled plugins were built with, if there was one

if(NOT TARGET harness::sdk)
  get_filename_component(_harness_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  include("${CMAKE_CURRENT_LIST_DIR}/HarnessPlugin.cmake")
  harness_define_sdk("${_harness_prefix}/include")
  add_executable(harness::harness IMPORTED)
  set_target_properties(harness::harness PROPERTIES
    IMPORTED_LOCATION "${_harness_prefix}/bin/harness")
  unset(_harness_prefix)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/harnessTorch.cmake" OPTIONAL)

foreach(_harness_component IN LISTS harness_FIND_COMPONENTS)
  set(harness_${_harness_component}_FOUND FALSE)
  if(TARGET harness::${_harness_component})
    set(harness_${_harness_component}_FOUND TRUE)
  elseif(harness_FIND_REQUIRED_${_harness_component})
    set(harness_FOUND FALSE)
    set(harness_NOT_FOUND_MESSAGE "This harness has no component '${_harness_component}'. The only \
one is 'torch', in a harness built with LibTorch. For another LibTorch, use find_package(Torch).")
  endif()
endforeach()
