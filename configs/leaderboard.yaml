# Every built-in algorithm that takes a fixed k, on the MFO paper's datasets, at one budget.
# See docs/leaderboard.md.
seed: 1
runs: 20
population: 50
evaluations: 50000
objective: distance_sum
algorithms:
  [memetic, kmeans_pp, kmeans, cmaes, de, lshade, jso, abc, ga, random_search, mfo, bha, mvo, hho, gwo, woa, sca,
   fa, fa_yarpiz, pso, hfapso, hcfapso, hvsfapso]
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
