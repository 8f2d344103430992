# Nothing here is in the default build. `./dev bench` builds the `benches` target.
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL TRUE)

harness_add_plugin(overhead SOURCES overhead/plugin.cpp DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(overhead-peer overhead/peer.cpp)
target_link_libraries(overhead-peer PRIVATE benchmark::benchmark_main)

add_custom_target(benches)
add_dependencies(benches overhead-plugin overhead-peer gate-replay)

add_executable(gate-replay gate/replay.cpp)
target_link_libraries(gate-replay PRIVATE harness::gate)

foreach(part IN ITEMS native peer plugin)
  add_library(gate_${part} OBJECT gate/${part}.cpp)
  target_link_libraries(gate_${part} PUBLIC harness::sdk)
endforeach()
target_link_libraries(gate_peer PUBLIC benchmark::benchmark)

# A folder with gate.so and its peer, each linked from the objects in the order given. MAIN stands
# for the one object in which they differ.
function(add_gate_build name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ORDER;LIBRARIES")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  foreach(main IN ITEMS plugin peer)
    list(TRANSFORM arg_ORDER REPLACE MAIN ${main} OUTPUT_VARIABLE objects_of_${main})
    list(TRANSFORM objects_of_${main} REPLACE "(.+)" "$<TARGET_OBJECTS:gate_\\1>")
  endforeach()
  harness_add_plugin(gate-${name} SOURCES ${objects_of_plugin} LIBRARIES ${arg_LIBRARIES}
                     DIRECTORY "${folder}")
  set_target_properties(gate-${name}-plugin PROPERTIES OUTPUT_NAME gate)
  add_executable(gate-${name}-peer ${objects_of_peer})
  target_link_libraries(gate-${name}-peer PRIVATE benchmark::benchmark ${arg_LIBRARIES})
  set_target_properties(gate-${name}-peer PROPERTIES
    OUTPUT_NAME peer RUNTIME_OUTPUT_DIRECTORY "${folder}")
  add_dependencies(benches gate-${name}-plugin gate-${name}-peer)
endfunction()

add_gate_build(native ORDER native MAIN)
add_gate_build(relinked ORDER MAIN native)

if(TARGET harness_torch)
  add_library(gate_torch OBJECT gate/torch.cpp)
  target_link_libraries(gate_torch PRIVATE harness_torch)
  add_gate_build(torch ORDER torch MAIN LIBRARIES harness_torch)
endif()
