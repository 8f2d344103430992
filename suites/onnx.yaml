# yaml-language-server: $schema=suite.schema.json
#
# What an ONNX model costs on Vulkan, which of its nodes are slow, and ONNX Runtime beside it:
#   harness run onnx --var model=model.onnx [--var 'shapes={images: [1, 3, 640, 640]}']
name: onnx
title: An ONNX model
vars:
  model: null
  shapes: {}
  inputs: {}
  provider: cpu  # ONNX Runtime's

benchmarks:
  - name: onnx-gpu/cached
    use: onnx-gpu/infer
    params: &model {model: "${model}", shapes: "${shapes}", inputs: "${inputs}", unsupported: skip}
    measure: {warmup: 3, samples: 10}

  - name: onnx-gpu/uncached
    use: onnx-gpu/infer
    params: {<<: *model, cache: false}
    baseline: onnx-gpu/cached
    measure: {warmup: 1, samples: 5}

  - name: onnx-gpu/profiled
    use: onnx-gpu/infer
    params: {<<: *model, profile: true}
    measure: {processes: 1, warmup: 1, samples: 3}

  - name: onnx-gpu/onnxruntime
    use: onnx-gpu/infer
    params:
      model: "${model}"
      shapes: "${shapes}"
      inputs: "${inputs}"
      backend: onnxruntime
      provider: "${provider}"
      profile: true
    baseline: onnx-gpu/cached

reporters:
  - {use: console, params: {details: true}}  # the slow nodes are among the details
  - markdown
  - json
