# yaml-language-server: $schema=suite.schema.json
#
# Every bundled workload. Each runs on a generated sample until you give it a file:
#   harness run full --var torchscript=model.pt --var onnx=model.onnx --var video=clip.mp4
name: full
title: The bundled workloads
vars:
  torchscript: seg-n
  sizes: [seg-n, seg-s, seg-m, seg-l, seg-x]
  onnx: null
  video: null
  taco: null  # a dataset in TACO's layout
  taco_samples: 10
  taco_processes: 5
  checks: [debug-nans, compile-log, rank-promotion]
  cached_rules: {warmup: 2, samples: 4, max_time: 2s}
  uncached_rules: {warmup: 1, samples: 4, max_time: 2s}

benchmarks:
  - name: command/start
    use: command/run
    params: {cmd: ["true"]}
    measure: &brief {max_time: 2s}

  - name: command/pipeline
    use: command/run
    params: {cmd: "seq ${lines} | sort -r > /dev/null"}
    matrix: {lines: [10000, 100000]}
    env: {LC_ALL: C}
    measure: *brief

  - name: torch-train/compute
    use: torch-train/compute
    params: {model: "${torchscript}", profile: true}
    matrix: {batch: [2, 8]}
    measure: *brief

  - name: torch-train/infer
    use: torch-train/infer
    params: &stage {model: "${torchscript}", batch: 2}
    measure: *brief

  # The diagnosis goes by the differences between these stages, so they are interleaved.
  - name: torch-train/loss
    use: torch-train/loss
    params: *stage
    matrix: {deterministic: [false, true]}
    baseline: &compute torch-train/compute/batch=2
    measure: *brief

  - name: torch-train/dataload
    use: torch-train/dataload
    params: *stage
    matrix: {workers: [0, 2]}
    baseline: [workers]
    measure: *brief

  - name: torch-train/iteration
    use: torch-train/iteration
    params: *stage
    checks: "${checks}"
    baseline: *compute
    measure: *brief

  - name: torch-train/overview
    use: torch-train/overview
    params: *stage

  - name: torch-train/scaling
    use: torch-train/compute
    params: {batch: 2, imgsz: 64}
    matrix: {model: "${sizes}"}
    baseline: [model]
    measure: {<<: *brief, warmup: 2, iterations: 1, samples: 2}

  - name: onnx-gpu/cached
    use: onnx-gpu/infer
    params: {model: "${onnx}"}
    measure: "${cached_rules}"

  - name: onnx-gpu/uncached
    use: onnx-gpu/infer
    params: {model: "${onnx}", cache: false}
    baseline: onnx-gpu/cached
    measure: "${uncached_rules}"

  - name: onnx-gpu/profiled
    use: onnx-gpu/infer
    params: {model: "${onnx}", profile: true}
    checks: "${checks}"
    measure: {processes: 1, warmup: 1, samples: 3}

  # The same model on ONNX Runtime.
  - name: onnx-gpu/infer
    use: onnx-gpu/infer
    params: {model: "${onnx}", backend: onnxruntime}
    measure: *brief

  - name: taco-loader/info
    use: taco-loader/info
    params: {root: "${taco}", probe: 2}

  # These take `samples` cold loads in all, whatever a suite that includes this one says.
  - name: taco-loader/sample
    use: taco-loader/sample
    params: &dataset {root: "${taco}", samples: "${taco_samples}"}
    matrix: {masks: [false, true]}
    baseline: [masks]
    measure: &cold {warmup: 0, samples: auto}

  - name: taco-loader/throughput
    use: taco-loader/throughput
    params: *dataset
    matrix: {workers: [0, 2]}
    baseline: [workers]
    measure: {<<: *cold, processes: "${taco_processes}"}

  - name: taco-loader/components
    use: taco-loader/components
    params: *dataset
    measure: *cold

  - name: taco-loader/clip
    use: taco-loader/clip
    params: {video: "${video}", frames: 8}
    matrix: {start: [0, 20]}
    measure: *brief

analyzers: [torch-train/diagnose, taco-loader/summary]
reporters: [console, markdown, html, json, nvtx]
