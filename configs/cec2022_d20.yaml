# The CEC 2022 protocol in 20 dimensions. It has 30 runs of 1,000,000 evaluations, and an error under 1e-8 is 0.
# We differ from the competition in our seeds, and in that a run goes on after it has reached the optimum.
runs: 30
evaluations: 1000000
algorithms:
  - {name: lshade, title: L-SHADE}
  - {name: jso, title: jSO}
  - {name: de, title: DE}
  - {name: gwo, title: GWO}
  - {name: woa, title: WOA}
functions:
  - {suite: cec2022, dimension: 20}
