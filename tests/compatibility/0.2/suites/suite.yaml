# Every key of a suite.
x-brief: &brief {processes: 2, samples: 3}
name: frozen
title: Every key
include: [included.yaml]
vars: {mode: exact}
plugin_path: [../built]
build: "true"
share: [../built]
python: python3
env: {A_TOKEN: not shown}
defaults:
  params: {seconds: 0.002}
  env: {FROM_DEFAULTS: 1}
  python: python3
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
  - name: plain
    use: plain
    python: python3
    params: {to: 10}
    measure: {<<: *brief, warmup: 1ms, iterations: 4, counters: [page_faults]}
  - {name: typed, use: frozen-bodies/typed}
  - {name: either, matrix: {use: [frozen-bodies/one-axis, "frozen-bodies/typed<char, float>"]}}
  - name: swept
    use: frozen-bodies
    baseline: {size: 1}
    measure: &linked {processes: 3, samples: 3, warmup: 1, iterations: 2}
    budgets: {relative: {min: 0.5, max: 5}}
  - name: listed
    use: frozen-bodies/listed
    baseline: [size]
    measure: {<<: *linked, one_at_a_time: true}
  - name: ranged
    use: frozen-bodies
    matrix: {size: {range: [2, 6, 4]}, threads: {powers_of_two: [1, 1]}}
    baseline: swept/size=1
    measure: *linked
  - name: fresh
    use: frozen-bodies/fresh
    measure: &fixed {<<: *brief, warmup: 1, iterations: 2}
  - {name: repeats, use: frozen-bodies/repeats, measure: {processes: 2, samples: 1, warmup: 0}}
  - {name: team, use: frozen-bodies/team, measure: *fixed}
  - name: loaded
    use: frozen-bodies
    params: {size: 1}
    measure: {rate: [100/s, 200/s], span: 100ms, warmup: 1}
analyzers: [{use: frozen/census, params: {label: "cases: "}}]
reporters: [console, frozen/listing, {use: json, params: {path: ../results.json}}]
