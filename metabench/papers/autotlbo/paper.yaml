short: AutoTLBO (Kurada and Kanadam 2018)
title: A Novel Evolutionary Automatic Data Clustering Algorithm using Teaching-Learning-Based Optimization
authors: Kurada and Kanadam
published: IJISA 10(5), 2018
doi: 10.5815/ijisa.2018.05.07
config: autotlbo_paper
readings:
  sil: The paper names the silhouette, but we read its column SIL as 1 - RI.
  him: The paper names Hubert's index, and we read its column HIM as 2 RI - 1.
  cs: The paper names the CS index, but we read its column CS as the silhouette on squared distances.
claims:
  - {claim: AutoTLBO beats ACDE on ARI, test: beats, algorithm: autotlbo, rival: acde, measure: ari}
  - {claim: AutoTLBO beats AutoGA on ARI, test: beats, algorithm: autotlbo, rival: autoga, measure: ari}
  - {claim: AutoTLBO beats ACDE on error, test: beats, algorithm: autotlbo, rival: acde, measure: error}
  - {claim: AutoTLBO beats AutoGA on error, test: beats, algorithm: autotlbo, rival: autoga, measure: error}
