# metabench run examples/paper.yaml
# A Python plug-in and a MATLAB file against five rivals, on functions and on datasets.
# It needs Octave, and the extra `cec`.
runs: 10
population: 30
evaluations: 6000
control: climb
algorithms:
  - {name: my_algorithm.py:search, label: climb}
  - MYALG.m
  - woa
  - sca
  - abc
  - ga
  - lshade
functions:
  - {suite: cec2022, dimension: 10}
datasets: [iris, wine, glass, seeds]
