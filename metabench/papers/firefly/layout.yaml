introduction: >-
  The paper compares three hybrids of the firefly algorithm and particle swarm optimisation that choose the
  number of clusters themselves, under the CS and Davies-Bouldin (DB) validity indices. Lower is better. It
  does not say how its data were prepared or its indices computed. We inferred both from its Best values, so
  agreement in those is no independent replication. We have the paper's text and not its pictures, so our
  figures follow its captions. Its Figures 1 and 2 are flowcharts, and are left out.
names:
  iris: Iris
  yeast: Yeast
  wine: Wine
  thyroid: Thyroid
  spiral: Spiral
  pathbased: Path based
  jain: Jain
  hepatitis: Hepatitis
  heart: Heart
  glass: Glass
  flame: Flame
  compound: Compound
  breast: Breast
  wdbc_with_id: Wdbc
  r15: R15
  leaves_shape: Leaves
  d31: D31
  aggregation: Aggregation
  hfapso: HFAPSO
  hcfapso: HCFAPSO
  hvsfapso: HVSFAPSO
  cs_yarpiz: CS-Index
  db_yarpiz: DB-Index
  best: Best
  worst: Worst
  mean: Average
  std: StDev.
on_screen:
  title: Means of the paper's Tables 3 to 5
  tables: [3, 4, 5]
  statistic: mean
  names: {cs_yarpiz: CS, db_yarpiz: DB}
items:
  - kind: parameters
    number: 1
    caption: The settings of the three algorithms.
    names: {population: nPop, iterations: Maxit, w: W, w_damp: Wdamp, c1: C1, c2: C2, pr: Pr, sgnr: Sgnr,
      vd: Vdcraziness}
    printed:
      hfapso: &all {population: 25, gamma: 1, beta0: "2.0", alpha: 0.2, alpha_damp: 0.98, iterations: 200, w: 1,
        w_damp: 0.99, c1: 1.5, c2: "2.0"}
      hcfapso: {<<: *all, pr: 1, sgnr: -1, vd: 0.95}
      hvsfapso: *all
    remark: >-
      HVSFAPSO's step size follows the paper's Equation 14, so we do not damp it. The rows below Vdcraziness
      are settings that this table of the paper does not list.
  - kind: datasets
    number: 2
    caption: The eighteen datasets.
    headings: [Datasets Used, Data Points (N), Dimensions (D), Existing Number of Clusters]
    printed:
      iris: [150, 4, 3]
      yeast: [1484, 8, 10]
      wine: [178, 13, 3]
      thyroid: [215, 5, 2]
      spiral: [312, 2, 3]
      pathbased: [300, 2, 3]
      jain: [373, 2, 2]
      hepatitis: [155, 19, 2]
      heart: [270, 13, 2]
      glass: [214, 9, 7]
      flame: [240, 2, 2]
      compound: [399, 2, 6]
      breast: [699, 9, 2]
      wdbc_with_id: [569, 32, 2]
      r15: [600, 2, 15]
      leaves_shape: [1600, 64, 100]
      d31: [3100, 2, 31]
      aggregation: [788, 2, 7]
    remark: >-
      The Shape sets give the printed Best values only with their class label as a third coordinate, and Wdbc
      only with its record number as a feature. Our Thyroid has three classes, and six of Glass's seven have
      rows. The preparations of Wine and Heart are guesses.
  - kind: values
    number: 3
    caption: The best, worst and mean index of HFAPSO's runs, and its standard deviation.
    rows: {dataset: Dataset Used}
    columns: [objective, statistic]
    decimals: 4
    remark: >-
      We infer that the printed Worst and Average may come from runs that had not converged, since the Worst
      under DB follows the value after one iteration.
  - kind: times
    number: 3
    caption: The mean time of a run of HFAPSO, under each index.
    algorithms: [hfapso]
    remark: >-
      Times depend on the program and the machine, so only their pattern can be compared with the paper's.
  - kind: clusters
    number: 4
    caption: The clusters that the three algorithms find under the CS index.
    objective: cs_yarpiz
    datasets: [spiral, pathbased, jain, flame, breast, r15, leaves_shape, d31]
    remark: >-
      The caption says only "some selected datasets", so we draw those that the text discusses with it, and
      the best run of each algorithm. Crosses are the centres that the run found, and may hide a cluster of
      one or two outliers. The Shape sets are shown in their own two coordinates, and the others on their
      first two principal components.
  - kind: clusters
    number: 5
    caption: The clusters that the three algorithms find under the DB index.
    objective: db_yarpiz
    datasets: [iris, wine, yeast, thyroid, hepatitis, heart, compound, glass, wdbc_with_id, aggregation]
    remark: >-
      The caption says only "some selected datasets", so we draw those that the text discusses with it, and
      the best run of each algorithm. Crosses are the centres that the run found, and may hide a cluster of
      one or two outliers. The Shape sets are shown in their own two coordinates, and the others on their
      first two principal components.
  - kind: values
    number: 4
    caption: The best, worst and mean index of HCFAPSO's runs, and its standard deviation.
    rows: {dataset: Dataset Used}
    columns: [objective, statistic]
    decimals: 4
    remark: >-
      The paper gives the crazy term as a constant in Table 1 and as random in Equation 13; we use the
      constant, which switches centroids off and so favours two clusters.
  - kind: times
    number: 6
    caption: The mean time of a run of HCFAPSO, under each index.
    algorithms: [hcfapso]
    remark: >-
      Times depend on the program and the machine, so only their pattern can be compared with the paper's.
  - kind: values
    number: 5
    caption: The best, worst and mean index of HVSFAPSO's runs, and its standard deviation.
    rows: {dataset: Dataset Used}
    columns: [objective, statistic]
    decimals: 4
    remark: >-
      As under Table 3, we infer that the printed Worst and Average may come from runs that had not converged.
  - kind: times
    number: 7
    caption: The mean time of a run of HVSFAPSO, under each index.
    algorithms: [hvsfapso]
    remark: >-
      Times depend on the program and the machine, so only their pattern can be compared with the paper's.
  - kind: values
    number: 6
    caption: The mean and standard deviation of each index, for the three algorithms together.
    rows: {dataset: Dataset Used, algorithm: Algorithm}
    columns: [objective, statistic]
    decimals: 4
    names: {pathbased: Pathbased, cs_yarpiz: CS Index, db_yarpiz: DB Index, mean: Average Value,
      std: Standard Deviation}
    remark: >-
      The table repeats Tables 3 to 5, except in two cells: HFAPSO's DB on Iris and HCFAPSO's CS on Pathbased.
  - kind: convergence
    number: 8
    caption: The best CS index so far against the iteration, on each dataset.
    objective: cs_yarpiz
    remark: >-
      The caption does not say whether a curve is one run or an average, and we draw the mean over the runs.
  - kind: convergence
    number: 9
    caption: The best DB index so far against the iteration, on each dataset.
    objective: db_yarpiz
    remark: >-
      The caption does not say whether a curve is one run or an average, and we draw the mean over the runs.
  - kind: values
    number: 7
    caption: >-
      The p-values of the Wilcoxon rank-sum test between the runs of each new hybrid and those of HFAPSO.
    rows: {dataset: Datasets}
    columns: [objective, algorithm]
    names: {pathbased: Pathbased, hcfapso: HCFAPSO vs. HFAPSO, hvsfapso: HVSFAPSO vs. HFAPSO}
    remark: >-
      A two-sided p-value does not say which algorithm is better, and it varies so much between sets of runs
      that agreement here is weak evidence.
