# A small experiment on bundled data: four metaheuristics, k-means and our own baseline.
runs: 10
population: 30
evaluations: 6000
algorithms: [mfo, gwo, hho, de, kmeans, memetic]
datasets:
  - flame
  - aggregation
  - iris
  - wine
  - {name: glass, k: 7}  # as in the MFO paper, although only six classes have rows
