# yaml-language-server: $schema=../suite.schema.json
#
# What stands for a suite when it is a Google Benchmark program, or a plugin, that is given. The
# program, or each of the plugin's benchmarks, is laid over this entry.
benchmarks:
  - use: gbench/run
