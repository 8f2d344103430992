find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(FFmpeg QUIET IMPORTED_TARGET GLOBAL libavcodec>=59 libavformat libavutil libswscale)
endif()
if(NOT FFmpeg_FOUND)
  harness_leave_out(taco-loader "it needs FFmpeg 5 or later, which the conda build has")
  return()
endif()

add_library(taco_video STATIC
  video/census.cpp video/decoder.cpp video/demuxer.cpp video/ffmpeg.cpp video/packet_index.cpp
  video/rgb_converter.cpp video/sample_video.cpp video/video_reader.cpp video/video_writer.cpp
  video/yuv420_to_rgb.cpp)
target_include_directories(taco_video PUBLIC .)
target_link_libraries(taco_video PUBLIC harness::sdk harness_fmt PkgConfig::FFmpeg)

add_library(taco_dataset STATIC
  dataset/calibration.cpp dataset/csv.cpp dataset/dataset.cpp dataset/loader.cpp dataset/masks.cpp
  dataset/row.cpp dataset/sample_dataset.cpp dataset/sampler.cpp)
target_link_libraries(taco_dataset
  PUBLIC harness_npy taco_video Threads::Threads
  PRIVATE harness_files harness::base nlohmann_json::nlohmann_json)

harness_add_plugin(taco-loader
  SOURCES plugin.cpp profile/clip.cpp profile/cold.cpp profile/disk_usage.cpp profile/info.cpp
          profile/page_cache.cpp profile/reencode.cpp profile/save.cpp profile/source.cpp
          profile/summary.cpp profile/survey.cpp profile/throughput.cpp
  LIBRARIES harness::results harness_sample_cache taco_dataset harness_files harness_memory)
