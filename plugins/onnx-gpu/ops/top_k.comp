#version 450
// One pass of a merge sort of indices along the middle axis of [outer, LENGTH, INNER]. Sorted runs
// start RUN apart, and only the first K of each are kept. Every element finds its place in the
// merger of FAN_IN runs by a binary search in each of the others.
#include "base.glsl"
#include "each.glsl"
#include "order.glsl"

CONSTANT(2, int, LENGTH);
CONSTANT(3, int, INNER);
CONSTANT(4, int, K);
CONSTANT(5, int, RUN);
CONSTANT(6, int, FAN_IN);
CONSTANT(7, bool, LARGEST);
CONSTANT(8, bool, PREFERS_LAST);

WRITES(0, int, merged);  // [outer, K, INNER] in the last pass, else [outer, INNER, LENGTH]
WRITES(1, Stored, values);
READS(2, Stored, source);
READS(3, int, runs);

int row, start;

int element(int place) { return RUN == 1 ? place : runs[row * LENGTH + place]; }
Key key_at(int element) { return key_of(LOAD(source[start + element * INNER])); }

// How many of the run from `first` on come before `key`.
int count_before(int first, Key key, bool wins_ties) {
  int low = 0;
  int high = min(min(RUN, K), LENGTH - first);
  while (low < high) {
    const int middle = (low + high) / 2;
    const Key other = key_at(element(first + middle));
    if (other == key ? wins_ties : (other > key) == LARGEST) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void compute(int index) {
  const int kept = min(RUN, K);
  row = index;
  int rank = peel(row, kept);
  const int own = peel(row, (LENGTH + RUN - 1) / RUN);
  if (own * RUN + rank >= LENGTH) return;
  int outer = row;
  const int inner = peel(outer, INNER);
  start = outer * LENGTH * INNER + inner;

  const int mine = element(own * RUN + rank);
  const Key key = key_at(mine);
  const int first = own - own % FAN_IN;
  for (int run = first; run < first + FAN_IN && run * RUN < LENGTH && rank < K; ++run) {
    if (run != own) rank += count_before(run * RUN, key, (run < own) != PREFERS_LAST);
  }
  if (rank >= K) return;
  if ((LENGTH + RUN - 1) / RUN > FAN_IN) {
    merged[row * LENGTH + first * RUN + rank] = mine;
  } else {
    const int at = (outer * K + rank) * INNER + inner;
    merged[at] = mine;
    values[at] = STORE(LOAD(source[start + mine * INNER]));
  }
}
