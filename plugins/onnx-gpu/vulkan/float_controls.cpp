#include "vulkan/float_controls.hpp"

namespace onnx_gpu::vulkan {
namespace {

// From the SPIR-V specification. An instruction's first word has its length above its opcode.
constexpr std::size_t header_words = 5;
constexpr std::uint32_t op_entry_point = 15;
constexpr std::uint32_t op_execution_mode = 16;
constexpr std::uint32_t op_capability = 17;

struct Control {
  std::uint32_t capability, mode;
};
constexpr Control preserve_nans{4466, 4461};  // SignedZeroInfNanPreserve
constexpr Control round_to_even{4467, 4462};  // RoundingModeRTE

constexpr std::uint32_t first_word(std::uint32_t length, std::uint32_t opcode) {
  return length << 16U | opcode;
}

}  // namespace

// Capabilities come first in a module, and execution modes follow the entry point.
Words with_float_controls(std::span<const std::uint32_t> code, const FloatControls& controls) {
  std::size_t entry = header_words;
  while ((code[entry] & 0xFFFFU) != op_entry_point) entry += code[entry] >> 16U;
  const std::size_t after_entry = entry + (code[entry] >> 16U);

  Words capabilities, modes;
  const auto ask = [&](bool is_offered, Control control, int bits) {
    if (!is_offered) return;
    append(capabilities, first_word(2, op_capability), control.capability);
    append(modes, first_word(4, op_execution_mode), code[entry + 2], control.mode, bits);
  };
  ask(controls.keeps_nans, preserve_nans, 32);
  ask(controls.keeps_half_nans, preserve_nans, 16);
  ask(controls.rounds_halves_to_even, round_to_even, 16);

  Words patched(code.begin(), code.end());
  patched.insert(patched.begin() + static_cast<std::ptrdiff_t>(after_entry), modes.begin(),
                 modes.end());
  patched.insert(patched.begin() + header_words, capabilities.begin(), capabilities.end());
  return patched;
}

}  // namespace onnx_gpu::vulkan
