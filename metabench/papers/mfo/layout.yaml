introduction: >-
  The paper compares moth-flame optimisation (MFO) with five other algorithms, by the sum of the distances
  from each point to its nearest centroid. Lower is better. Its Equation 2 squares those distances, but its
  printed centroids give its printed values only if they are not squared, so we do not square them. We have
  the paper's text and not its pictures, so our figures follow its captions.
names:
  flame: Flame
  jain: Jain
  r15: R15
  d31: D31
  aggregation: Aggregation
  compound: Compound
  pathbased: Pathbased
  spiral: Spiral
  glass: Glass
  iris: Iris
  wine: Wine
  yeast: Yeast
  mfo: MFO
  bha: BHA
  mvo: MVO
  hho: HHO
  gwo: GWO
  kmeans: K-Means
  distance_sum: best sum of distances so far
  best: Best
  worst: Worst
  mean: Mean
  std: Std
  shape: Shape Dataset
  uci: UCI Dataset
  iman_davenport: Iman-Davenport
  friedman: Friedman
  value: Statistical Value
  p: p-Value
  reject: Hypothesis
  holm_z: Statistical Value
  holm_p: p-Value
  holm_threshold: α/i
  holm_reject: Hypothesis
on_screen: {title: Means of the paper's Tables 3 and 4, tables: [3, 4], statistic: mean}
items:
  - kind: datasets
    number: 1
    caption: The Shape datasets.
    headings: [Name, "#Instances", "#Features", "#Classes"]
    printed:
      flame: [240, 2, 2]
      jain: [373, 2, 2]
      r15: [600, 2, 15]
      d31: [3100, 2, 31]
      aggregation: [788, 2, 7]
      compound: [399, 2, 6]
      pathbased: [300, 2, 3]
      spiral: [312, 2, 3]
    remark: >-
      The paper also names the year, the makers and the purpose of each dataset.
  - kind: datasets
    number: 2
    caption: The UCI datasets.
    headings: [Name, "#Instances", "#Features", "#Classes"]
    printed:
      iris: [150, 4, 3]
      glass: [214, 9, 7]
      yeast: [1484, 8, 10]
      wine: [178, 13, 3]
    remark: >-
      Glass documents seven classes, of which six have rows, and Table 18 prints seven centroids. The paper
      describes no scaling, but its centroids for Wine give its Best only on a scale of 0 to 65535.
  - kind: parameters
    caption: The settings of our runs.
    remark: >-
      The paper states the population, the iterations and the runs, and refers to each algorithm's authors for
      the rest. K-Means is Lloyd's algorithm from random points, which has no population and stops when it has
      converged.
  - kind: values
    number: 3
    caption: The best, worst and mean sum of distances on the Shape datasets, and its standard deviation.
    rows: {dataset: Dataset, statistic: Criteria}
    columns: [algorithm]
    decimals: 4
    remark: >-
      We infer that the printed Worst, Mean and Std may describe the course of one run rather than the final
      values of 20, and that the columns of MVO and K-Means reflect little search.
  - kind: values
    number: 4
    caption: The best, worst and mean sum of distances on the UCI datasets, and its standard deviation.
    rows: {dataset: Dataset, statistic: Criteria}
    columns: [algorithm]
    decimals: 4
    remark: >-
      The inferences under Table 3 apply here too, and GWO's printed Best on Iris is below what any three
      centroids are proven to score.
  - kind: values
    number: 5
    caption: The mean rank of each algorithm, by its means in Tables 3 and 4. Rank 1 is the best.
    rows: {dataset: ""}
    columns: [algorithm]
    decimals: 4
    remark: >-
      Our ranks follow from our means, and the printed means of Table 3 themselves give MVO 5 and HHO 2.875
      rather than the ranks printed here.
  - kind: values
    number: 6
    caption: >-
      The Iman-Davenport and Friedman tests of whether all algorithms perform alike on the Shape datasets.
    rows: {test: Test Name}
    columns: [statistic]
    decimals: 5
    remark: >-
      The statistics follow from the ranks of Table 5, without the correction for ties that stats/friedman.csv
      makes, and a rejection does not say which algorithm is best.
  - kind: values
    number: 7
    caption: >-
      The Iman-Davenport and Friedman tests of whether all algorithms perform alike on the UCI datasets.
    rows: {test: Test Name}
    columns: [statistic]
    decimals: 5
    remark: >-
      The statistics follow from the ranks of Table 5, without the correction for ties that stats/friedman.csv
      makes, and a rejection does not say which algorithm is best.
  - kind: values
    number: 8
    caption: >-
      The Holm post-hoc test of MFO against each competitor on the Shape datasets. The rows and i keep the
      paper's order, while our α/i follows our own.
    countdown: i
    rows: {algorithm: Algorithms}
    columns: [statistic]
    decimals: 5
    remark: >-
      A negative statistic means that the competitor ranks better than MFO.
  - kind: values
    number: 9
    caption: >-
      The Holm post-hoc test of MFO against each competitor on the UCI datasets. The rows and i keep the
      paper's order, while our α/i follows our own.
    countdown: i
    rows: {algorithm: Algorithms}
    columns: [statistic]
    decimals: 5
    remark: >-
      A negative statistic means that the competitor ranks better than MFO.
  - kind: convergence
    number: 1
    caption: The best value so far against the iteration, on Flame (A) and Jain (B).
    datasets: [flame, jain]
    names: {flame: (A) Flame, jain: (B) Jain}
    remark: >-
      The caption does not say whether a curve is one run or an average, and we draw the mean over the runs.
      The vertical axis ends at the second highest starting value.
  - kind: convergence
    number: 2
    caption: The best value so far against the iteration, on R15 (A) and D31 (B).
    datasets: [r15, d31]
    names: {r15: (A) R15, d31: (B) D31}
    remark: >-
      The caption does not say whether a curve is one run or an average, and we draw the mean over the runs.
      The vertical axis ends at the second highest starting value.
  - kind: convergence
    number: 3
    caption: The best value so far against the iteration, on Aggregation (A) and Compound (B).
    datasets: [aggregation, compound]
    names: {aggregation: (A) Aggregation, compound: (B) Compound}
    remark: >-
      The caption does not say whether a curve is one run or an average, and we draw the mean over the runs.
      The vertical axis ends at the second highest starting value.
  - kind: convergence
    number: 4
    caption: The best value so far against the iteration, on Pathbased (A) and Spiral (B).
    datasets: [pathbased, spiral]
    names: {pathbased: (A) Pathbased, spiral: (B) Spiral}
    remark: >-
      The caption does not say whether a curve is one run or an average, and we draw the mean over the runs.
      The vertical axis ends at the second highest starting value.
  - kind: convergence
    number: 5
    caption: The best value so far against the iteration, on Glass (A) and Iris (B).
    datasets: [glass, iris]
    names: {glass: (A) Glass, iris: (B) Iris}
    remark: >-
      The caption does not say whether a curve is one run or an average, and we draw the mean over the runs.
      The vertical axis ends at the second highest starting value.
  - kind: convergence
    number: 6
    caption: The best value so far against the iteration, on Wine (A) and Yeast (B).
    datasets: [wine, yeast]
    names: {wine: (A) Wine, yeast: (B) Yeast}
    remark: >-
      The caption does not say whether a curve is one run or an average, and we draw the mean over the runs.
      The vertical axis ends at the second highest starting value.
  - kind: centroids
    number: 10
    caption: The centroids of MFO's best run on D31.
    corner: Sr No.
  - kind: centroids
    number: 11
    caption: The centroids of MFO's best run on R15.
    corner: Sr No.
  - kind: centroids
    number: 12
    caption: The centroids of MFO's best run on Jain.
    corner: Sr No.
  - kind: centroids
    number: 13
    caption: The centroids of MFO's best run on Flame.
    corner: Sr No.
  - kind: centroids
    number: 14
    caption: The centroids of MFO's best run on Aggregation.
    corner: Sr No.
  - kind: centroids
    number: 15
    caption: The centroids of MFO's best run on Compound.
    corner: Sr No.
  - kind: centroids
    number: 16
    caption: The centroids of MFO's best run on Pathbased.
    corner: Sr No.
  - kind: centroids
    number: 17
    caption: The centroids of MFO's best run on Spiral.
    corner: Sr No.
  - kind: centroids
    number: 18
    caption: The centroids of MFO's best run on Glass.
    corner: Sr No.
  - kind: centroids
    number: 19
    caption: The centroids of MFO's best run on Iris.
    corner: Sr No.
  - kind: centroids
    number: 20
    caption: The centroids of MFO's best run on Wine.
    corner: Sr No.
    features_as_rows: true
  - kind: centroids
    number: 21
    caption: The centroids of MFO's best run on Yeast.
    corner: Sr No.
