set(assets page.css page.js tables.js)
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/assets.cpp")
add_custom_command(OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${embedded}" -P embed.cmake
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS embed.cmake ${assets}
  VERBATIM)

harness_add_plugin(html
  SOURCES breakdown.cpp comparison_page.cpp curves.cpp document.cpp findings.cpp flame_graph.cpp
          history_page.cpp markup.cpp plot.cpp plugin.cpp profiles.cpp relatives.cpp run_page.cpp
          samples.cpp table.cpp "${embedded}"
  LIBRARIES harness_report_content)
# Linting comes before the build, and reads the unity files.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/assets.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
