# yaml-language-server: $schema=../suite.schema.json
#
# What `harness doctor` runs on a machine with a GPU, to see which runtimes use it.
name: doctor
defaults:
  measure: {warmup: 0, iterations: 1, samples: 1, timeout: 2min}

benchmarks:
  - {name: PyTorch, use: python/call, params: {setup: "gpu.py:pytorch"}}
  - name: JAX
    use: python/call
    params: {setup: "gpu.py:jax"}
    env: {XLA_PYTHON_CLIENT_PREALLOCATE: "false"}  # or it would take most of the GPU's memory
  - {name: LibTorch, use: torch-train/infer, params: {batch: 1, imgsz: 32}}
  - {name: Vulkan, use: onnx-gpu/infer, params: {model: ../faults.onnx, verify: false}}
