# yaml-language-server: $schema=suite.schema.json
#
# The full suite in about half a minute: enough to see that everything works, too little to gate on.
name: quick
title: The bundled workloads, briefly
include: full.yaml
vars:
  sizes: [seg-s]
  taco_samples: 1
  taco_processes: 1
  checks: []
  cached_rules: {warmup: 1, samples: 3}
  uncached_rules: {warmup: 0, samples: 2}
defaults:
  measure: {processes: 1, warmup: 2, samples: 6}
