// Has LibTorch's oneDNN log the kernels that it generates, while a checker wants to hear of them.
#pragma once

#include <ATen/Context.h>
#include <ATen/native/verbose_wrapper.h>

#include "onednn_log.hpp"

namespace harness::detail {

class OneDnnEvents {
 public:
  OneDnnEvents() {
    if (!is_on_) return;
    torch::verbose::_mkldnn_set_verbose(2);
    publish({EventKind::compiler, "oneDNN"});
  }
  ~OneDnnEvents() {
    if (is_on_) torch::verbose::_mkldnn_set_verbose(0);
  }
  OneDnnEvents(const OneDnnEvents&) = delete;
  OneDnnEvents& operator=(const OneDnnEvents&) = delete;

 private:
  OneDnnLog log_;
  bool is_on_ = log_.is_on() && at::hasMKLDNN();
};

}  // namespace harness::detail
