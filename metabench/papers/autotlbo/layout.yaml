introduction: >-
  The paper compares three algorithms that choose the number of clusters themselves. Its method ranks
  solutions by the Rand index, which reads the true labels, so none of these results is unsupervised. It gives
  no population or budget, and does not define its ten artificial datasets, so those are our own and a
  difference may come from our choices. We have the paper's text and not its pictures, so our figures follow
  its captions.
names:
  iris_fisher: Iris
  wine: Wine
  glass: Glass
  synthetic1: Synthetic Dataset-1
  synthetic2: Synthetic Dataset-2
  synthetic3: Synthetic Dataset-3
  synthetic4: Synthetic Dataset-4
  s_shape: S-Shape
  nested_circles: Nested Circles
  close_moons: Two close half-moons
  joint_circles: Two joint circles
  separate_circles: Two separate circles
  separate_moons: Two separate half-moons
  autotlbo: AutoTLBO
  acde: ACDE
  autoga: AutoGA
  k: No. of Auto Clusters
  ari: ARI
  ri: RI
  sil: SIL
  him: HIM
  cs: CS
  db: DB
  error: "% of Error Rate"
  cpu_time: CPU Time (M Sec)
  error_min: Min
  error_max: Max
on_screen: {title: Mean ARI of the paper's Table 1, tables: [1], statistic: ari}
items:
  - kind: datasets
    caption: The datasets of our runs.
    remark: >-
      The paper has no table of its datasets. Iris has Fisher's own values.
  - kind: parameters
    caption: The settings of our runs.
    remark: >-
      The paper states no setting but the number of runs. ACDE's population is ten times the number of
      features.
  - kind: values
    number: 1
    caption: The mean number of clusters, validity indices, error rate and time of each algorithm.
    rows: {dataset: Datasets, algorithm: Algorithm}
    columns: [statistic]
    factors: {cpu_time: 1000}
    remark: >-
      We read SIL as 1 - RI, HIM as 2 RI - 1 and CS as the silhouette on squared distances, because the
      printed values fit those, and we take M Sec for milliseconds.
  - kind: values
    number: 2
    caption: The lowest and highest error rate of the runs on the special shapes, in percent.
    rows: {statistic: Error Rate, algorithm: Algorithms}
    columns: [dataset]
    decimals: 4
    remark: >-
      Most printed minima are at most 1, and we infer that they are another measure, probably ARI.
  - kind: values
    number: 3
    caption: The lowest and highest error rate of the runs on the synthetic and real datasets, in percent.
    rows: {statistic: Error Rate, algorithm: Algorithms}
    columns: [dataset]
    decimals: 4
    names: {synthetic1: Synthetic 1, synthetic2: Synthetic 2, synthetic3: Synthetic 3, synthetic4: Synthetic 4}
    remark: >-
      Most printed minima are at most 1, and we infer that they are another measure, probably ARI.
  - kind: clusters
    number: 1
    caption: The clusters that the three algorithms find in Iris.
    datasets: [iris_fisher]
    remark: >-
      The caption does not say which run or which features are shown. We draw the best run, with crosses on
      the centres that it found. The axes are the first two principal components.
  - kind: clusters
    number: 2
    caption: The clusters that AutoTLBO finds in the four synthetic datasets.
    algorithms: [autotlbo]
    datasets: [synthetic1, synthetic2, synthetic3, synthetic4]
    remark: >-
      The caption does not say which run or which features are shown. We draw the best run, with crosses on
      the centres that it found. Dataset 1 has three features, and is shown on its first two principal
      components.
  - kind: clusters
    number: 3
    caption: The clusters that AutoTLBO finds in the six special shapes.
    algorithms: [autotlbo]
    datasets: [separate_circles, separate_moons, joint_circles, close_moons, s_shape, nested_circles]
    remark: >-
      The caption does not say which run or which features are shown. We draw the best run, with crosses on
      the centres that it found.
  - kind: indices
    number: 4
    caption: Our values of Table 1, with the datasets along the horizontal axis.
    table: 1
    names: {k: clusters, error: error (%), cpu_time: CPU time (s), separate_moons: Separate half-moons}
    remark: >-
      The caption does not list its panels, so we draw one for each column of the table.
