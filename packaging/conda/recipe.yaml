# rattler-build build --recipe packaging/conda --channel conda-forge --output-dir ../packages
context:
  version: 0.1.0

package:
  name: harness
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - >-
      cmake -B build-conda -G Ninja ${CMAKE_ARGS}
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
      -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DHARNESS_BUILD_TESTS=OFF -DHARNESS_REQUIRE_ALL=ON
    - cmake --build build-conda --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$CPU_COUNT}"
    - cmake --install build-conda

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.24
    - ninja
    - pkg-config
    - shaderc
  # The versions are environment.yml's.
  host:
    - benchmark 1.9.*
    - cli11 2.7.*
    - cuda-nvtx-dev 13.*
    - ffmpeg 8.1.*
    - fmt
    - libboost-devel 1.91.*
    - libopencv 4.13.* headless*
    - libpng 1.6.*
    - libabseil
    - libprotobuf
    - libtorch 2.10.* cpu*
    - libvulkan-headers 1.4.*
    - libvulkan-loader 1.4.*
    - nlohmann_json 3.12.*
    - rapidjson 1.1.*
    - onnx 1.21.*
    - onnxruntime-cpp 1.24.* *cpu*
    - openssl 3.6.*
    - python 3.12.*
    - pytorch 2.10.* cpu*
    - spdlog 1.17.*
    - vulkan-memory-allocator 3.3.*
    - yaml-cpp 0.8.*
    - zlib 1.3.*
  run:
    - ${{ pin_compatible('benchmark', upper_bound='x.x.x') }}
    - ${{ pin_compatible('onnx', upper_bound='x.x') }}
    - libopencv * headless*
    - libvulkan-loader
    - mesa-lavapipe
    - python
    # These keep the solver away from multi-gigabyte CUDA builds. `harness setup` is for a GPU.
    - onnxruntime-cpp * *cpu*
    - pytorch * cpu*
    # What `harness setup` and `harness new` build with.
    - cmake >=3.24
    - cxx-compiler
    - c-compiler
    - ninja

tests:
  - script:
      - harness doctor
      - harness run quick
      - harness new mine
      - cmake -S mine -B mine/build -G Ninja
      - cmake --build mine/build
      - harness run mine/suite.yaml --quick

about:
  summary: A benchmark harness for ML workloads
  # taco-loader links conda-forge's FFmpeg, which is a GPL build.
  license: MIT AND GPL-2.0-or-later
  license_file: LICENSE
