# The AutoTLBO paper's comparison as real clustering: the search never sees the labels.
seed: 1
runs: 50
population: 50
evaluations: 10000
objective: [cs, db]
k: auto
k_max: 20
control: autotlbo
algorithms:
  - autotlbo
  - {name: acde, population_per_feature: 10}
  - autoga
datasets:
  - iris_fisher
  - wine
  - glass
  # Stand-ins: the paper gives no parameters for its ten artificial sets.
  - synthetic1
  - synthetic2
  - synthetic3
  - synthetic4
  - s_shape
  - nested_circles
  - close_moons
  - joint_circles
  - separate_circles
  - separate_moons
