# Kurada and Kanadam, "A Novel Evolutionary Automatic Data Clustering Algorithm using
# Teaching-Learning-Based Optimization", IJISA 10(5), 2018. See docs/papers/autotlbo.md.
# The paper gives no population, budget or k_max; these are ours.
paper: autotlbo
seed: 1
runs: 50
population: 50
evaluations: 10000
objective: rand                   # as the paper's step 4 has it: the search reads the true labels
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
