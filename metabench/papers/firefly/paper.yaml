short: Firefly-PSO hybrids (Behera et al. 2022)
title: Automatic Data Clustering by Hybrid Enhanced Firefly and Particle Swarm Optimization Algorithms
authors: Behera, Sarangi, Mishra, Mallick, Shafi, Srinivasu and Ijaz
published: Mathematics 10(19):3532, 2022
doi: 10.3390/math10193532
config: firefly_paper
unidentified:
  wine: We could not tell how the paper prepared Wine.
  heart: We could not tell how the paper prepared Heart.
claims:
  - {claim: HCFAPSO beats HFAPSO on CS, test: beats, algorithm: hcfapso, rival: hfapso, measure: cs_yarpiz}
  - {claim: HVSFAPSO beats HFAPSO on CS, test: beats, algorithm: hvsfapso, rival: hfapso, measure: cs_yarpiz}
  - {claim: HCFAPSO beats HFAPSO on DB, test: beats, algorithm: hcfapso, rival: hfapso, measure: db_yarpiz}
  - {claim: HVSFAPSO beats HFAPSO on DB, test: beats, algorithm: hvsfapso, rival: hfapso, measure: db_yarpiz}
  - {claim: The printed Best values can be reached, test: bests_reached}
