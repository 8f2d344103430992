# yaml-language-server: $schema=../suite.schema.json
#
# What `harness profile --try` runs after step.yaml, whose case suggests `try` and `samples`.
name: try
vars:
  cmd: [python, train.py]
  try: [input]
  samples: 20

defaults:
  params: {cmd: "${cmd}", redirect: true}
  measure: {processes: 5, samples: "${samples}"}

benchmarks:
  - name: step
    use: python/script

  - name: step
    use: python/script
    matrix: {try: "${try}"}
    baseline: step
