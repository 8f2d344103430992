// What the stages ask of an input pipeline.
#pragma once

namespace torch_train {

struct Loading {
  int workers = 0;   // with none, a batch is loaded when it is asked for
  int prefetch = 2;  // batches that each may load ahead
};

}  // namespace torch_train
