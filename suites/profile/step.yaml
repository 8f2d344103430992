# yaml-language-server: $schema=../suite.schema.json
#
# What `harness profile` runs, in the current folder.
name: profile
title: Why the script is slow
vars:
  cmd: [python, train.py]
  steps: null
  redirect: false  # true if experiments follow

benchmarks:
  - name: step
    use: python/script
    params: {cmd: "${cmd}", steps: "${steps}", profile: true, redirect: "${redirect}"}
    measure: {processes: 1}

analyzers: [python/diagnose]
reporters: [console, html, markdown, json]
