# Objects, since each parser's file registers itself. The journal comes without the rest of the
# supervisor, so that its warnings can be counted.
add_library(parser_checks OBJECT
  choices.cpp imports.cpp journal.cpp npy.cpp parser.cpp perf.cpp protocol.cpp results.cpp units.cpp
  words.cpp yaml.cpp
  ../../harness/experiment/journal.cpp)
# Every parser's file has the same few names.
set_target_properties(parser_checks PROPERTIES UNITY_BUILD OFF)
target_compile_options(parser_checks PRIVATE ${quick_to_compile})
target_link_libraries(parser_checks PUBLIC harness::platform harness::suite harness_npy)
if(TARGET taco_dataset)
  target_sources(parser_checks PRIVATE csv.cpp)
  target_link_libraries(parser_checks PUBLIC taco_dataset)
endif()
if(TARGET onnx_gpu_plan)
  target_sources(parser_checks PRIVATE onnx_file.cpp onnx_graph.cpp)
  target_link_libraries(parser_checks PUBLIC onnx_gpu_plan)
endif()

add_executable(parser_tests properties_test.cpp)
target_link_libraries(parser_tests PRIVATE parser_checks GTest::gtest_main)
add_library(fuzz_target OBJECT fuzz_target.cpp)
add_dependencies(tests fuzz_target parser_tests)
add_test(NAME parsers COMMAND parser_tests)

if(HARNESS_SANITIZE MATCHES fuzzer)
  add_executable(fuzzers)
  target_link_libraries(fuzzers PRIVATE fuzz_target parser_checks)
  target_link_options(fuzzers PRIVATE -fsanitize=fuzzer)
endif()
