# Defines harness_torch as the LibTorch inside the PyTorch of the Python HARNESS_PYTHON.

execute_process(COMMAND "${HARNESS_PYTHON}" "${CMAKE_CURRENT_LIST_DIR}/describe_torch.py"
                OUTPUT_VARIABLE described ERROR_VARIABLE complaint RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Can't ask ${HARNESS_PYTHON} about its PyTorch: ${failed}\n${complaint}")
endif()
foreach(key IN ITEMS libtorch version has_new_abi)
  string(JSON torch_${key} ERROR_VARIABLE absent GET "${described}" ${key})
endforeach()
if(NOT torch_libtorch OR torch_version VERSION_LESS 2.6 OR NOT torch_has_new_abi)
  message(FATAL_ERROR "${HARNESS_PYTHON} needs PyTorch 2.7 or later (or 2.6 with the C++11 ABI): "
                      "pip install --upgrade torch")
endif()

# Not its TorchConfig.cmake, which in a CUDA wheel asks for the CUDA toolkit.
set(HARNESS_LIBTORCH "${torch_libtorch}")
cmake_path(GET torch_libtorch EXTENSION LAST_ONLY so)
cmake_path(GET torch_libtorch PARENT_PATH torch_lib)
cmake_path(GET torch_lib PARENT_PATH torch_root)
set(HARNESS_TORCH_INCLUDES "${torch_root}/include" "${torch_root}/include/torch/csrc/api/include")
set(HARNESS_TORCH_LIBRARIES "${torch_lib}/libtorch${so}" "${torch_libtorch}" "${torch_lib}/libc10${so}")
add_library(harness_torch INTERFACE)
target_include_directories(harness_torch SYSTEM INTERFACE ${HARNESS_TORCH_INCLUDES})
# libtorch has no symbol that is needed, but it is what loads the CUDA library.
target_link_options(harness_torch INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--no-as-needed>)
target_link_libraries(harness_torch INTERFACE ${HARNESS_TORCH_LIBRARIES})
