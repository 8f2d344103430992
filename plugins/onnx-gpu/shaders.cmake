# Compiles the shaders to SPIR-V, and embeds them in the sources of ${shader_sources}.

set(shader_folder "${CMAKE_CURRENT_BINARY_DIR}/shaders")
file(MAKE_DIRECTORY "${shader_folder}")
set(shader_sources "${shader_folder}/table.cpp")
set(shader_arrays "")
set(shader_entries "")

# The shader NAME.FORM, from NAME.comp. A form is an element, with x4 for quads or x2x2 for quads
# that move as two 64-bit words. Further arguments go to the compiler, and with
# -DHALF_ARITHMETIC among them it is NAME_fp16.FORM.
macro(add_shader file form suffix)
  cmake_path(SET source "${CMAKE_CURRENT_SOURCE_DIR}/${file}.comp")
  cmake_path(GET source STEM shader)
  if("${ARGN}" MATCHES HALF_ARITHMETIC)
    string(APPEND shader _fp16)
  endif()
  string(APPEND shader ".${form}${suffix}")
  string(SUBSTRING ${form} 0 3 element)
  string(TOUPPER ${element} element)
  set(width -DWIDTH=1)
  if(${form} MATCHES x4)
    set(width -DWIDTH=4)
  elseif(${form} MATCHES x2x2)
    set(width -DWIDTH=4 -DPAIRED)
  endif()
  set(code "${shader_folder}/${shader}.inc")
  add_custom_command(OUTPUT "${code}" DEPENDS "${source}" DEPFILE "${code}.d"
    COMMAND Vulkan::glslc --target-env=vulkan1.2 -Werror -mfmt=num -MD -MF "${code}.d"
            -I "${CMAKE_CURRENT_SOURCE_DIR}/glsl" -D${element} ${width} ${ARGN} "${source}" -o "${code}"
    COMMENT "Compiling the shader ${shader}" VERBATIM)
  list(APPEND shader_sources "${code}")
  string(MAKE_C_IDENTIFIER ${shader} array)
  string(APPEND shader_arrays "const std::uint32_t ${array}[] = {\n#include \"${shader}.inc\"\n};\n")
  string(APPEND shader_entries "      {\"${shader}\", ${array}},\n")
endmacro()

macro(add_shaders forms)
  foreach(file IN ITEMS ${ARGN})
    foreach(form IN ITEMS ${forms})
      add_shader(${file} ${form} "")
    endforeach()
  endforeach()
endmacro()

set(reals f32 f16)
set(scalars ${reals} i32 i64)
set(quads f32x4 f32x2x2 f16x4)
add_shaders("${scalars};${quads}" ops/copy ops/elementwise ops/resize)
add_shaders("${scalars}" ops/arg_max ops/gather ops/pad ops/reduce ops/scatter ops/top_k
                         ops/matmul/matmul_shared ops/matmul/matmul_tiled)
add_shaders("${reals};${quads}" ops/pool)
add_shaders("${reals}" plan/pack ops/function ops/grid_sample ops/layer_norm ops/softmax
                       ops/split_sum ops/conv/conv_direct ops/matmul/attention)
add_shaders("${quads}" ops/conv/conv_depthwise ops/conv/conv_shared ops/conv/conv_tiled
                       ops/conv/winograd_result ops/conv/winograd_source)
add_shader(ops/conv/conv_cooperative f16x4 "")
add_shader(ops/conv/conv_shared f16x4 "" -DHALF_ARITHMETIC)
add_shader(ops/matmul/matmul_cooperative f16 "")
add_shader(ops/matmul/matmul_shared f16 "" -DHALF_ARITHMETIC)
foreach(from IN LISTS scalars)
  add_shader(plan/cast ${from} .f32 -DTarget=float -DTargetValue=float)
  add_shader(plan/cast ${from} .f16 -DTarget=float16_t -DTargetValue=float)
  add_shader(plan/cast ${from} .i32 -DTarget=int -DTargetValue=int)
  add_shader(plan/cast ${from} .i64 -DTarget=int64_t -DTargetValue=int64_t)
endforeach()

file(CONFIGURE OUTPUT "${shader_folder}/table.cpp" @ONLY CONTENT [[
#include "vulkan/pipelines.hpp"

namespace {
@shader_arrays@
}  // namespace

std::span<const std::uint32_t> onnx_gpu::vulkan::shader_code(const std::string& name) {
  static const std::map<std::string, std::span<const std::uint32_t>> all{
@shader_entries@  };
  return all.at(name);
}
]])
# Linting comes before the build, and reads the unity files.
set_source_files_properties("${shader_folder}/table.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
