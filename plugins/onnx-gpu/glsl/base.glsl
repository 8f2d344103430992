// What every shader starts with. The build defines one of F32, F16, I32 and I64, and WIDTH.
//
// Buffers hold `Stored`, which LOAD turns into the `Value` that arithmetic is done in, and STORE
// turns back. With a WIDTH of 4 both are quads. f16 is only a way of storing: its Value is a float.

#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

#if defined(F16)
#extension GL_EXT_shader_16bit_storage : require
#define StoredScalar float16_t
#define StoredQuad f16vec4
#define Scalar float
#elif defined(F32)
#define StoredScalar float
#define StoredQuad vec4
#define Scalar float
#elif defined(I32)
#define StoredScalar int
#define Scalar int
#define LOWEST (-2147483647 - 1)
#else
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#define StoredScalar int64_t
#define Scalar int64_t
#define LOWEST (-9223372036854775807L - 1L)
#endif

#if defined(F16) || defined(F32)
#define REAL
#define LOWEST uintBitsToFloat(0xFF800000u)
#define NOT_A_NUMBER uintBitsToFloat(0x7FC00000u)
#endif

// With HALF_ARITHMETIC, products and short sums of them are made in fp16.
#ifdef HALF_ARITHMETIC
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Factor float16_t
#define Factors f16vec4
#else
#define Factor Scalar
#define Factors vec4
#endif

#if WIDTH == 1
#define Stored StoredScalar
#define Value Scalar
#define LOAD(stored) Value(stored)
#define STORE(value) Stored(value)
#elif defined(PAIRED)
// lavapipe moves each component of each lane on its own, so a quad moves faster as two words.
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#define Stored u64vec2
#define Value vec4
vec4 LOAD(u64vec2 words) {
  return uintBitsToFloat(uvec4(unpackUint2x32(words.x), unpackUint2x32(words.y)));
}
u64vec2 STORE(vec4 value) {
  const uvec4 bits = floatBitsToUint(value);
  return u64vec2(packUint2x32(bits.xy), packUint2x32(bits.zw));
}
#else
#define Stored StoredQuad
#define Value vec4
#define LOAD(stored) Value(stored)
#define STORE(value) Stored(value)
#endif

#define WRITES(number, Type, name) \
  layout(binding = number) writeonly buffer Buffer_##name { Type name[]; }
#define READS(number, Type, name) \
  layout(binding = number) readonly buffer Buffer_##name { Type name[]; }

#define CONSTANT(id, Type, name) layout(constant_id = id) const Type name = Type(1)

// Eight constants from `id` on, read as name(axis).
#define AXES(id, name)                                                                          \
  CONSTANT(id, int, name##0); CONSTANT(id + 1, int, name##1); CONSTANT(id + 2, int, name##2);   \
  CONSTANT(id + 3, int, name##3); CONSTANT(id + 4, int, name##4);                               \
  CONSTANT(id + 5, int, name##5); CONSTANT(id + 6, int, name##6);                               \
  CONSTANT(id + 7, int, name##7);                                                               \
  int name(int axis) {                                                                          \
    const int all[8] = int[](name##0, name##1, name##2, name##3, name##4, name##5, name##6,     \
                             name##7);                                                          \
    return all[axis];                                                                           \
  }

// Counting from 0 across the dispatch, which may have a few more workgroups than were asked for.
int group_number() { return int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x); }

// Takes the last coordinate off a row-major index. Unsigned division is the cheaper one.
int peel(inout int index, int extent) {
  const int rest = int(uint(index) / uint(extent));
  const int coordinate = index - rest * extent;
  index = rest;
  return coordinate;
}

// A loop that reads one address for all lanes must test at its end. lavapipe runs the body of any
// other once more with every lane off, and such a read isn't held back: it would overrun the buffer.
uvec2 address_after(uvec2 address, int bytes) {
  uint carry;
  const uint low = uaddCarry(address.x, uint(bytes), carry);
  return uvec2(low, address.y + carry);
}

#if defined(F16)
#define SCALAR_BYTES 2
#elif defined(I64)
#define SCALAR_BYTES 8
#else
#define SCALAR_BYTES 4
#endif
