# Singh et al., "Data Clustering Using Moth-Flame Optimization Algorithm", Sensors 21(12):4086, 2021.
# See docs/papers/mfo.md.
paper: mfo
seed: 1
runs: 20
population: 50
iterations: 1000
objective: distance_sum           # Eq. 2 squares the distances; the tables do not
control: mfo
algorithms: [mfo, bha, mvo, hho, gwo, kmeans]
datasets:
  - flame
  - jain
  - r15
  - d31
  - aggregation
  - compound
  - pathbased
  - spiral
  - {name: glass, k: 7}           # six classes have rows, but the paper prints seven centres
  - iris                          # the UCI file, which differs from Fisher's values in three cells
  - {name: wine, scale: uint16}   # the printed centres fit only on this scale, 0 to 65535
  - yeast
