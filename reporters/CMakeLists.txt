add_library(harness_report_content STATIC
  support/briefing.cpp support/content.cpp support/grid.cpp support/notes.cpp
  support/relative.cpp support/verdicts.cpp)
target_include_directories(harness_report_content PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(harness_report_content PUBLIC harness::results)

harness_add_plugin(console
  SOURCES console/digest.cpp console/plugin.cpp console/progress.cpp console/screen.cpp
          console/summary.cpp
  LIBRARIES harness_report_content)
harness_add_plugin(csv SOURCES csv/plugin.cpp csv/sheet.cpp LIBRARIES harness_report_content)
harness_add_plugin(gbench-json SOURCES gbench-json/plugin.cpp LIBRARIES harness_report_content)
harness_add_plugin(history SOURCES history/plugin.cpp)
harness_add_plugin(json SOURCES json/plugin.cpp)
harness_add_plugin(junit SOURCES junit/plugin.cpp LIBRARIES harness_report_content)
harness_add_plugin(markdown
  SOURCES markdown/escape.cpp markdown/page.cpp markdown/plugin.cpp
  LIBRARIES harness_report_content)
add_subdirectory(html)
harness_add_plugin(trace SOURCES trace/plugin.cpp trace/recording.cpp trace/timeline.cpp
                   LIBRARIES harness::base Threads::Threads)
target_include_directories(trace-plugin PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
harness_keep_self_contained(trace-plugin)

find_path(HARNESS_NVTX_INCLUDE nvtx3/nvToolsExt.h
          PATH_SUFFIXES targets/x86_64-linux/include targets/sbsa-linux/include
          PATHS /usr/local/cuda/include)
if(HARNESS_NVTX_INCLUDE)
  harness_add_plugin(nvtx SOURCES nvtx/plugin.cpp LIBRARIES ${CMAKE_DL_LIBS})
  target_include_directories(nvtx-plugin SYSTEM PRIVATE "${HARNESS_NVTX_INCLUDE}")
  harness_keep_self_contained(nvtx-plugin)
  harness_add_plugin(nvtx-ranges SOURCES nvtx/ranges.c LIBRARIES ${CMAKE_DL_LIBS}
                     DIRECTORY "${PROJECT_BINARY_DIR}/lib/harness/modules")
  target_include_directories(nvtx-ranges-plugin SYSTEM PRIVATE "${HARNESS_NVTX_INCLUDE}")
else()
  harness_leave_out(nvtx "it needs the NVTX 3 headers, which come with the CUDA toolkit")
endif()
