// An integer that sorts as `value` does. A NaN is the greatest, so that the order is total.
#ifdef REAL
#define Key int
int key_of(float value) {
  const int bits = floatBitsToInt(value);
  const int size = bits & 0x7FFFFFFF;
  if (size > 0x7F800000) return 0x7FFFFFFF;
  return bits < 0 ? -size : size;
}
#else
#define Key Value
Value key_of(Value value) { return value; }
#endif
