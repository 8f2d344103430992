#version 450
#include "base.glsl"
#include "team.glsl"

WRITES(0, Stored, result);
READS(1, Stored, source);

void main() {
  bool is_real;
  const int start = row_start(find_row(is_real));
  float greatest = LOWEST;
  for (int i = member(); i < LENGTH; i += TEAM) {
    greatest = max(greatest, LOAD(source[start + i * INNER]));
  }
  greatest = combine(greatest, true);
  float sum = 0;
  for (int i = member(); i < LENGTH; i += TEAM) sum += exp(LOAD(source[start + i * INNER]) - greatest);
  sum = combine(sum, false);
  if (!is_real) return;
  for (int i = member(); i < LENGTH; i += TEAM) {
    const int at = start + i * INNER;
    result[at] = STORE(exp(LOAD(source[at]) - greatest) / sum);
  }
}
