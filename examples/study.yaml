# metabench run examples/study.yaml
runs: 10
population: 30
evaluations: 6000
algorithms:
  - {name: my_algorithm.py:search, label: climb, sweep: {step: [0.03, 0.3]}}
  - mfo
  - de
  - kmeans_pp
datasets: [iris, aggregation, {name: wine, scale: zscore}]
