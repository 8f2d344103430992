# The one environment that builds, tests and lints everything. ./dev creates it.
name: harness
channels: [conda-forge]
dependencies:
  # Build
  - c-compiler=2.0
  - cxx-compiler=2.0
  - sysroot_linux-64=2.28  # the oldest glibc that the wheel runs on
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29
  # Core
  - benchmark=1.9
  - libboost-devel=1.91
  - yaml-cpp=0.8
  - spdlog=1.17
  - cli11=2.7
  - nlohmann_json=3.12
  - rapidjson=1.1  # for its detection of UTF-16 and UTF-32
  - openssl=3.6
  # torch-train. The cpu selectors keep the solver away from multi-gigabyte CUDA builds.
  - libtorch=2.10.*=cpu*
  - pytorch=2.10.*=cpu*
  - python=3.12  # TorchScript doesn't support 3.14, which the solver would pick
  - libopencv=4.13.*=headless*
  - libpng=1.6
  - zlib=1.3  # CMake won't take libpng without its headers
  # taco-loader
  - ffmpeg=8.1
  # onnx-gpu
  - onnx=1.21
  - onnxruntime-cpp=1.24.*=*cpu*
  - libvulkan-headers=1.4
  - libvulkan-loader=1.4
  - vulkan-memory-allocator=3.3
  - shaderc=2026
  - mesa-lavapipe=26  # the Vulkan driver for machines with no GPU
  # nvtx
  - cuda-nvtx-dev=13  # headers alone
  # Packaging
  - rattler-build=0.63
  - auditwheel=6.6
  - patchelf=0.19
  - wheel=0.48
  # Tests
  - gtest=1.18
  - pytest=9.1
  - pytest-benchmark=5.3
  - jax=0.10
  - jaxlib=0.10.*=cpu*
  - lightning=2.6
  - jsonschema=4.26
  - pyyaml=6.0
  - vulkan-validation-layers=1.4
  - cuda-cudart-dev_linux-64=13  # these three have the headers that the stand-in GPU is built against
  - cuda-crt-dev_linux-64=13
  - cuda-nvml-dev=13
  - selenium=4  # drives the machine's Chromium
  # Lint
  - clang-tools=22.1
  - clang-22=22.1  # clang-tidy's stddef.h
  - clangxx=22.1  # the SDK's tests build with it
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
