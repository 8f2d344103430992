vars: {scales: [1, 2, 4]}
env: {SETTING: from the include}
benchmarks:
  - {name: family, use: frozen/family}
