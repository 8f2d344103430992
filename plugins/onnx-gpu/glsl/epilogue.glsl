// How a convolution or a product ends. It takes constants 2 to 10, and bindings 0 and 1.

#include "activation.glsl"

ACTIVATION(2, first_activation)
CONSTANT(6, bool, HAS_RESIDUAL);
ACTIVATION(7, last_activation)

WRITES(0, Stored, result);
READS(1, Stored, residual);

void finish(int index, Value sum) {
  sum = first_activation(sum);
  if (HAS_RESIDUAL) sum = last_activation(sum + LOAD(residual[index]));
  result[index] = STORE(sum);
}
