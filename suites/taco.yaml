# yaml-language-server: $schema=suite.schema.json
#
# Says how fast a multi-view video dataset in TACO's layout loads, and why:
#   harness run taco --var root=/data/TACO
name: taco
title: Loading a multi-view video dataset
vars:
  root: null       # the dataset's folder; without one, a generated sample
  csv: null        # by default taco_info.csv there
  samples: 30      # in all, for each case
  workers: [0, 2, 4]
  evict: true      # drop the files from the page cache before a cold load
  reencode: false  # try one sequence at the output size, with close keyframes
  video: null      # for `clip`; by default the dataset's first

defaults:
  params:
    root: ${root}
    csv: ${csv}
    samples: ${samples}
    evict: ${evict}
  measure: {timeout: 2h}  # a sample at 4096x3000 takes seconds

benchmarks:
  - name: info
    use: taco-loader/info
    params: {reencode: "${reencode}"}

  - name: sample
    use: taco-loader/sample
    matrix: {masks: [false, true]}
    baseline: [masks]

  - name: throughput
    use: taco-loader/throughput
    matrix: {workers: "${workers}"}
    baseline: [workers]
    measure: {processes: 3}  # one would give its ratio no interval

  - name: components
    use: taco-loader/components

  - name: clip
    use: taco-loader/clip
    params: {video: "${video}"}
    measure: {processes: 5, warmup: 1}

analyzers: [taco-loader/summary]
reporters:
  - {use: console, params: {details: true}}  # the summary's tables are among the details
  - markdown
  - json
