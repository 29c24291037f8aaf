short: MFO clustering (Singh et al. 2021)
title: Data Clustering Using Moth-Flame Optimization Algorithm
authors: Singh, Saxena, Khurana, Singh, Abdalla and Alshazly
published: Sensors 21(12):4086, 2021
doi: 10.3390/s21124086
config: mfo_paper
inferred:
  wine: Wine's features are scaled to whole numbers from 0 to 65535, since its printed centres then give its Best.
claims:
  - {claim: MFO ranks first on the Shape sets, test: ranks_first, algorithm: mfo, tables: [3]}
  - {claim: MFO ranks first on the UCI sets, test: ranks_first, algorithm: mfo, tables: [4]}
  - {claim: MFO has the best mean on 10 of the 12 datasets, test: best_mean, algorithm: mfo, count: 10}
