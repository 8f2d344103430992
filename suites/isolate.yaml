# yaml-language-server: $schema=suite.schema.json
#
# Says why a training iteration is slow, by measuring it one stage at a time:
#   harness run isolate --var model=bench.py:build --var batch=32 --var observed=8.5s
name: isolate
title: Where a training iteration's time goes
vars:
  model: seg-n          # FILE.py:FUNCTION, a TorchScript file, or seg-n, -s, -m, -l or -x
  args: null            # keywords for that function
  data: null            # a data.yaml
  device: auto
  batch: null
  imgsz: null
  amp: false
  workers: 2
  accumulate: 1         # batches in a step
  deterministic: false  # as in your trainer
  observed: null        # the time of an iteration there

x-stage: &stage
  model: ${model}
  args: ${args}
  cwd: model
  data: ${data}
  device: ${device}
  batch: ${batch}
  imgsz: ${imgsz}
  amp: ${amp}
  profile: true

defaults:
  measure: {processes: 5, timeout: 2h}  # a sample of the iteration takes a step for each worker

benchmarks:
  - name: infer
    use: torch-train/infer
    params: {<<: *stage, profile: false}

  - name: compute
    use: torch-train/compute
    params: &step {<<: *stage, accumulate: "${accumulate}"}

  - name: loss
    use: torch-train/loss
    params: *step
    matrix: {deterministic: [false, true]}
    baseline: compute

  - name: dataload/no-workers
    use: torch-train/dataload
    params: {<<: *stage, workers: 0}

  - name: dataload
    use: torch-train/dataload
    params: {<<: *stage, profile: false}
    matrix: {workers: "${workers}"}

  - name: iteration
    use: torch-train/iteration
    params: {<<: *step, deterministic: "${deterministic}"}
    matrix: {workers: "${workers}"}
    baseline: compute
    measure: {span: 10s}  # long enough to meet a stall that comes every so many steps

analyzers:
  - use: torch-train/diagnose
    params: {observed: "${observed}"}
