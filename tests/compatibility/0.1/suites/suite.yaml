# Every key of a suite.
x-brief: &brief {processes: 2, samples: 3}
name: frozen
title: Every key
include: [included.yaml]
vars: {mode: exact}
plugin_path: [../built]
env: {A_TOKEN: not shown}
defaults:
  params: {seconds: 0.002}
  env: {FROM_DEFAULTS: 1}
  measure: {processes: 1}
  checks: []
  budgets: {}
  threshold: 4%
benchmarks:
  - name: values
    use: frozen/values
    params:
      flag: no
      count: 007
      rate: 1e3
      mode: ${mode}
      wait: 250 ms
      sizes.1: 5
      names: {c: "$${literal} and ${mode}"}
      file: included.yaml
      anything: {list: [1, two, 3.5], nothing: null}
    env: {SETTING: from the entry, OUTSIDE: "${env:FROM_OUTSIDE}"}
    measure: {threads: 3}
  - name: timed
    use: frozen/timed
    matrix: {scale: "${scales}"}
    exclude: [{scale: 2}]
    measure:
      <<: *brief
      iterations: 2
      sync: iteration
      precision: 1%
      max_time: 30s
      timeout: 2min
      cpus: all
    checks: [{use: frozen/ops, severity: warning, params: {steps: 2}}]
    budgets:
      median: 5ms
      mean: {min: 1 µs, max: 1s}
      stddev: 1s
      min: 1s
      max: 1s
      p10: 1s
      p90: 1s
      p99: 1s
      cpu_time: 1min
      setup_time: 1min
      first_call_time: 1min
      peak_memory: 64GiB
      counters.items: {min: 10/s}
      counters.held: 2KiB
    threshold: 5%
  - {name: cyclic, use: frozen/cyclic, measure: {processes: 2}}
  - {name: ends, use: frozen/ends, matrix: {how: [skips, throws, exits]}}
  - {name: plain, use: plain, params: {to: 10}, measure: {<<: *brief, warmup: 1ms, iterations: 4}}
analyzers: [{use: frozen/census, params: {label: "cases: "}}]
reporters: [console, frozen/listing, {use: json, params: {path: ../results.json}}]
