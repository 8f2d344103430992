# Builds the wheel for a tag such as v0.2.0, tries it, and uploads it to PyPI.
#
# The upload needs the project harness-ml on PyPI, with this workflow as its trusted publisher and
# `pypi` as its environment.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:  # builds and tries the wheel, and uploads nothing

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev wheel
      - name: The tag must be the wheel's version
        if: github.ref_type == 'tag'
        run: ls dist/harness_ml-"${GITHUB_REF_NAME#v}"-*.whl
      - uses: actions/upload-artifact@v4
        with: {name: wheel, path: dist/*.whl}

  try:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        include:
          - {python: "3.10", torch: "torch==2.4.* numpy<2"}
          - {python: "3.13", torch: "torch numpy"}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "${{ matrix.python }}"}
      - uses: actions/download-artifact@v4
        with: {name: wheel, path: dist}
      - run: xargs pip install dist/*.whl <<<"$PACKAGES"
        env: {PACKAGES: "${{ matrix.torch }}"}
      - run: harness run isolate --var model=plugins/torch-train/examples/classifier.py --quick --strict

  upload:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with: {name: wheel, path: dist}
      - uses: pypa/gh-action-pypi-publish@release/v1
