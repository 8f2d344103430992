# yaml-language-server: $schema=suite.schema.json
#
# The full suite in a few seconds: enough to see that everything works, too little to gate on.
name: quick
title: The bundled workloads, briefly
include: full.yaml
vars: {sizes: [seg-s], taco_samples: 1}
defaults:
  measure: {processes: 1, warmup: 2, samples: 6}
