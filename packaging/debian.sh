#!/usr/bin/env bash
# usage: debian.sh [images] [tests] [wheel]
#
# Installs the Debian or Ubuntu packages that a build with no conda environment can use, and those
# for the native image loader, the tests and the wheel if asked. It fails if the core can't be built.
set -euo pipefail

core=(g++ cmake ninja-build ccache pkgconf libbenchmark-dev libboost-dev libcli11-dev
  libfmt-dev libspdlog-dev libssl-dev libyaml-cpp-dev nlohmann-json3-dev rapidjson-dev)
python=(python3)
video=(libavcodec-dev libavformat-dev libavutil-dev libswscale-dev)
torch=(libtorch-dev python3-torch)
images=(libopencv-dev libpng-dev)
onnx=(libonnxruntime-dev libonnx-dev libprotobuf-dev libvulkan-dev libvulkan-memory-allocator-dev
  glslc mesa-vulkan-drivers)
tests=(ffmpeg libgtest-dev libgmock-dev procps python3-jsonschema python3-numpy python3-pytest
  python3-yaml)

die() {
  echo "dev: $*" >&2
  exit 2
}

die_unsupported() {
  die "there is no micromamba, mamba or conda on PATH, and $1. Install one of those three (none" \
    "needs root) and run this again. Or install CMake 3.24, a C++20 compiler, Google Benchmark" \
    "1.7, Boost 1.74, CLI11, fmt 9, nlohmann/json 3.11, OpenSSL, RapidJSON, spdlog and" \
    "yaml-cpp, and run \`cmake -B build && cmake --build build\`."
}

# The upstream version that apt would install, or nothing.
candidate() {
  LC_ALL=C apt-cache policy "$1" | sed -En 's/^ *Candidate: ([0-9]+:)?([0-9].*)/\2/p'
}

offers() { dpkg --compare-versions "$(candidate "$1")" ge "$2"; }

install() { "$(dirname "${BASH_SOURCE[0]}")/apt_install.sh" "$@"; }

command -v apt-get >/dev/null || die_unsupported "this isn't Debian or Ubuntu"

# A fresh container has no package lists until something has been installed.
[[ -n $(candidate libfmt-dev) ]] || install "${core[@]}" || true
offers libfmt-dev 9 ||
  die_unsupported "apt's libraries are missing, or older than those of Debian 12 and Ubuntu 24.04"

needed=("${core[@]}")
wanted=("${python[@]}" "${video[@]}")
if offers libtorch-dev 2.6; then wanted+=("${torch[@]}" "${images[@]}"); fi
if offers libonnxruntime-dev 1.22; then wanted+=("${onnx[@]}"); fi
for group in "$@"; do
  case $group in
    images) wanted+=("${images[@]}") ;;
    wheel) needed+=(python3 python3-wheel) ;;
    tests) needed+=("${tests[@]}") ;;
    *) die "debian.sh has no group '$group'" ;;
  esac
done

install "${needed[@]}" || die "the build needs those. Or install micromamba, which needs no root."
install "${wanted[@]}" || echo "dev: going on, without the plugins that need those" >&2
