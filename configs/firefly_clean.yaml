# The firefly paper's comparison with the textbook indices, and no label or id among the features.
# Sets whose features have different units are standardised, and missing cells take their column's median.
seed: 1
runs: 20
population: 25
iterations: 200
objective: [cs, db]
k: auto
k_max: 10
control: hfapso
algorithms: [hfapso, hcfapso, hvsfapso]
datasets:
  - {name: iris, scale: zscore}
  - yeast
  - {name: wine, scale: zscore}
  - {name: thyroid, scale: zscore}
  - {name: hepatitis, missing: median, scale: zscore}
  - {name: heart, scale: zscore}
  - {name: glass, scale: zscore}
  - {name: breast, missing: median}
  - {name: wdbc, scale: zscore}
  - leaves_shape
  - spiral
  - pathbased
  - jain
  - flame
  - compound
  - r15
  - d31
  - aggregation
