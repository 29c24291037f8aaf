# Behera et al., "Automatic Data Clustering by Hybrid Enhanced Firefly and Particle Swarm Optimization
# Algorithms", Mathematics 10(19):3532, 2022. See docs/papers/firefly.md.
# The paper does not say how it prepared its data. These are the preparations that give its printed Best
# values. firefly_clean.yaml is the same comparison without their faults.
paper: firefly
seed: 1
runs: 20
population: 25
iterations: 200
objective: [cs_yarpiz, db_yarpiz]
k: auto
k_max: 10
control: hfapso
algorithms: [hfapso, hcfapso, hvsfapso]
datasets:
  - {name: iris, scale: zscore}       # the UCI file, standardised
  - yeast
  - {name: wine, scale: minmax}       # a guess: no preparation tried gives the printed values
  - {name: thyroid, scale: zscore}    # standardised; it has three classes, where Table 2 says two
  - {name: hepatitis, missing: 1}     # 167 missing cells become 1, even in columns such as protime
  - heart                             # a guess: no preparation tried gives the printed values
  - glass
  - {name: breast, missing: 1}        # 16 missing cells become 1
  - wdbc_with_id                      # the record number is a feature, and outweighs every measurement
  - leaves_shape                      # of the three views of Leaves, the one that gives the printed CS
  # The shape sets have their class label as a third coordinate, so these results saw the answer.
  - {name: spiral, label_as_feature: true}
  - {name: pathbased, label_as_feature: true}
  - {name: jain, label_as_feature: true}
  - {name: flame, label_as_feature: true}
  - {name: compound, label_as_feature: true}
  - {name: r15, label_as_feature: true}
  - {name: d31, label_as_feature: true}
  - {name: aggregation, label_as_feature: true}
