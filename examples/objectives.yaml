# metabench run examples/objectives.yaml
runs: 5
population: 20
evaluations: 2000
objective:
  - sse
  - {name: objectives.py:fuzzy, label: fcm, params: {m: 2}}
  - objectives.py:cosine
algorithms: [mfo, de, pso]
datasets: [iris, seeds]
