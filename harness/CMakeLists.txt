# A static library harness::NAME of the SOURCES in the folder NAME, or in FOLDER.
function(harness_add_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" FOLDER "SOURCES;PUBLIC;PRIVATE")
  if(NOT arg_FOLDER)
    set(arg_FOLDER ${name})
  endif()
  list(TRANSFORM arg_SOURCES PREPEND "${arg_FOLDER}/")
  add_library(harness_${name} STATIC ${arg_SOURCES})
  add_library(harness::${name} ALIAS harness_${name})
  target_include_directories(harness_${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(harness_${name} PUBLIC harness_fmt ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

harness_add_part(base
  SOURCES codec.cpp control_group.cpp descriptor.cpp encoding.cpp files.cpp groups.cpp json.cpp
          programs.cpp spawn.cpp text.cpp value.cpp yaml_hint.cpp
  PRIVATE Boost::headers nlohmann_json::nlohmann_json)
target_include_directories(harness_base SYSTEM PRIVATE "${RapidJSON_INCLUDE_DIR}")
# Apart, so that a plugin which uses the rest of base/ links neither library.
harness_add_part(hash_and_log FOLDER base
  SOURCES hash.cpp log.cpp
  PUBLIC harness::base
  PRIVATE OpenSSL::Crypto spdlog::spdlog)
harness_add_part(cuda_driver FOLDER base SOURCES cuda_driver.cpp PUBLIC ${CMAKE_DL_LIBS})
harness_add_part(stats
  SOURCES change_points.cpp complexity.cpp difference.cpp interval.cpp series.cpp summary.cpp symmetry.cpp
  PRIVATE Boost::headers)
harness_add_part(results
  SOURCES axes.cpp case.cpp documents.cpp flame.cpp google_benchmark_json.cpp metrics.cpp pytest_benchmark_json.cpp
          results.cpp rules.cpp units.cpp
  PUBLIC harness::stats harness::base)
harness_add_part(gate
  SOURCES budget.cpp compare.cpp culprits.cpp differences.cpp exit_status.cpp matching.cpp
          moved_ranges.cpp pair.cpp policy.cpp relative.cpp rows.cpp sequential.cpp series.cpp
          stored.cpp verdict.cpp
  PUBLIC harness::results)
harness_add_part(protocol SOURCES frame.cpp messages.cpp PUBLIC harness::results)
harness_add_part(platform
  SOURCES child.cpp claim.cpp elf.cpp file_pages.cpp gpus.cpp guardian.cpp hardware.cpp
          hardware_counter.cpp load_record.cpp native_profiler.cpp nvml.cpp scheduling.cpp sessions.cpp
          signals.cpp terminal.cpp usage.cpp
  PUBLIC harness::results
  PRIVATE ${CMAKE_DL_LIBS})

# Finding plugins and loading them are apart, so that the supervisor can't load one.
harness_add_part(search FOLDER host SOURCES installation.cpp search.cpp PUBLIC harness::platform)
harness_add_part(loader FOLDER host
  SOURCES abi_layout.cpp library.cpp
  PUBLIC harness::protocol harness::sdk
  PRIVATE Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(harness_loader PRIVATE BOOST_DLL_USE_STD_FS)

harness_add_part(suite
  SOURCES baselines.cpp budgets.cpp command_files.cpp components.cpp conversion.cpp diagnostics.cpp document.cpp
          entries.cpp entries_environment.cpp load.cpp matrix.cpp measure.cpp node.cpp overrides.cpp
          param_type.cpp params.cpp rates.cpp series.cpp size_limit.cpp variables.cpp yaml.cpp
  PUBLIC harness::platform harness::protocol
  PRIVATE yaml-cpp::yaml-cpp)
target_compile_definitions(harness_suite PRIVATE HARNESS_YAML_VERSION="${yaml-cpp_VERSION}")

harness_add_part(worker
  SOURCES arguments.cpp arrivals.cpp channel.cpp compilations.cpp context.cpp destination.cpp
          event_bus.cpp rate_search.cpp
          gpu_watch.cpp gpu_work.cpp heap_layout.cpp jobs.cpp ledger.cpp measurement.cpp
          memory_trace.cpp range_recorder.cpp range_tree.cpp runtime.cpp sampler.cpp services.cpp
          stages.cpp system_counters.cpp warm_up.cpp watched.cpp
  PUBLIC harness::cuda_driver harness::loader harness::platform Threads::Threads)

harness_add_part(supervisor
  SOURCES case_process.cpp environment.cpp plugin_catalog.cpp pythons.cpp secrets.cpp selection.cpp
          unused_gpu.cpp worker_process.cpp
  PUBLIC harness::hash_and_log harness::search harness::suite)
target_compile_definitions(harness_supervisor PUBLIC HARNESS_VERSION="${PROJECT_VERSION}")

harness_add_part(revisions
  SOURCES build_cache.cpp build_record.cpp builder.cpp checkouts.cpp command.cpp commit_files.cpp
          dry_run.cpp layout.cpp relinker.cpp repository.cpp source.cpp
  PUBLIC harness::supervisor)
harness_add_part(history
  SOURCES archive.cpp bisect.cpp git_graph.cpp movements.cpp order.cpp search.cpp trends.cpp
          trial_log.cpp
  PUBLIC harness::gate harness::revisions
  PRIVATE Boost::headers)
harness_add_part(report
  SOURCES conclusion.cpp gpu_report.cpp outputs.cpp reporting.cpp warnings.cpp
  PUBLIC harness::gate harness::supervisor)
harness_add_part(experiment
  SOURCES ab.cpp arm.cpp block_plan.cpp case_group.cpp debugging.cpp engine.cpp experiment.cpp
          explanation.cpp fingerprint.cpp group.cpp journal.cpp layouts.cpp long_run.cpp
          paired_case.cpp preemption.cpp replicate.cpp run.cpp stopping.cpp worker_launcher.cpp
  PUBLIC harness::report harness::revisions)
harness_add_part(execute
  SOURCES dispatch.cpp gather.cpp job_folder.cpp jobs.cpp join.cpp own_gpu.cpp partition.cpp
          parts.cpp sbatch_options.cpp slurm.cpp split.cpp waiting.cpp
  PUBLIC harness::experiment
  PRIVATE Boost::headers)

add_executable(harness-worker worker/google_benchmark.cpp worker/main.cpp)
target_link_libraries(harness-worker PRIVATE harness::worker benchmark::benchmark Boost::headers)
target_compile_definitions(harness-worker PRIVATE HARNESS_BENCHMARK_VERSION="${benchmark_VERSION}")
harness_place_target(harness-worker lib/harness)

add_library(python-worker MODULE worker/python_main.cpp)
target_link_libraries(python-worker PRIVATE harness::worker)
set_target_properties(python-worker PROPERTIES PREFIX "" SUFFIX ".so")
harness_keep_self_contained(python-worker)
harness_place_target(python-worker lib/harness)

add_executable(harness
  cli/ab.cpp cli/bisect.cpp cli/candidates.cpp cli/check.cpp cli/compare.cpp cli/completion.cpp
  cli/doctor.cpp cli/history.cpp cli/list.cpp cli/main.cpp cli/merge.cpp cli/new.cpp cli/options.cpp
  cli/parser.cpp cli/plugins.cpp cli/profile.cpp cli/report.cpp cli/revision_options.cpp cli/run.cpp
  cli/setup.cpp cli/time.cpp cli/timed_commands.cpp cli/whole_file.cpp cli/workspace.cpp)
target_link_libraries(harness PRIVATE harness::execute harness::history CLI11::CLI11)
harness_place_target(harness bin)
add_dependencies(harness harness-worker python-worker)

# A library that is preloaded into other programs, which have no sanitizer's runtime.
function(harness_add_preloaded name source)
  add_library(${name} MODULE ${source} platform/open_watcher.c)
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  if(HARNESS_SANITIZE)
    target_compile_options(${name} PRIVATE -fno-sanitize=all)
    target_link_options(${name} PRIVATE -fno-sanitize=all)
  endif()
  set_target_properties(${name} PROPERTIES PREFIX "")
  harness_place_target(${name} lib/harness)
  add_dependencies(harness ${name})
endfunction()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  harness_add_preloaded(build-recorder revisions/build_recorder.c)
  harness_add_preloaded(load-recorder platform/load_recorder.c)
endif()
