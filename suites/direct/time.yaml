# yaml-language-server: $schema=../suite.schema.json
#
# What `harness time` runs, in the current folder. Each command is laid over this entry.
name: time
title: Commands
benchmarks:
  - use: command/run
    measure: {warmup: 0, timeout: 24h}
reporters: [{use: console, params: {ranking: true}}, markdown, json]
