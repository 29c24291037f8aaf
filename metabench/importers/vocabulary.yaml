# The words by which the labels of other people's tables are recognised. Each is written in lower case, without
# spaces, accents or punctuation. The measures that metabench computes are spelt in records/measures.py.

# What a heading says that the labels under it name. Within a role, the likeliest word is first.
roles:
  algorithm: >-
    algorithm method methode optimizer optimiser solver algo alg algorithme algoritmo algoritma algorytm classifier
    model metaheuristic heuristic technique approach estimator clusterer metodo abordagem algorithmus algoritm
    algoritmus metoda metode methodname heuristica metaheuristica алгоритм метод comparison 算法 方法
  dataset: >-
    dataset problem function instance benchmark testfunction data database datasetused func fun fn fct f fid prob
    inst task funcion funcao fonction funkcja problema instancia image graph imagen imagem fonksiyon fungsi funktion
    funkce instancja функция 函数 测试函数 问题 数据集 算例
  run: >-
    run trial execution repeat repetition replicate replication rep fold resample experiment exp execucao ejecucion
    corrida rodada repeticao repeticion attempt seed randomseed randomstate rngseed
  checkpoint: >-
    milestone checkpoint iteration iter it generation gen epoch step cycle evaluations evaluation evals eval fes nfe
    nfes fevals nevals functionevaluations budget iteracion iteracao geracao generacion iteracja iterasi iterasyon
    итерация 迭代次数 迭代
  indicator: indicator metric measure
  objective: objective objf objfunc objectivefunction objfunction fitnessfunction
  terms: criteria criterion statistic stat index indices parameter item test
  group: group
  dimension: d dim dimension dimensionality nvar variables dimensao dimensiones wymiar boyut 维度 维数
  setting: >-
    m n size nobj nobjectives samples features attributes classes cities nodes vertices edges jobs machines items
    capacity capacidade tamanho tamano taille cidades ciudades villes suite shift noise
  # These belong to the problem only where most algorithms share their values.
  variant: >-
    population populationsize popsize pop npop np swarmsize agents particles maxiter maxiteration maxevals
    maxevaluations maxfes maxgen maxgeneration
  k: k clusters
  runs: runs trials
  scale: scale scaling
  table: table
  # Columns that describe the problem or the row, and hold no result.
  ignored: >-
    no sno srno slno id i place optimum optimal opt ideal fmin fopt bks bestknown bestknownsolution bestknownvalue
    knownoptimum globaloptimum globalminimum trueoptimum lb ub lowerbound upperbound actualk truek actualclusters
    actualnumberofclusters actualnoofclusters remark note comment description date timestamp
# These may stand before a word for a size, as in NumDims.
beginnings: n no num nb number numero nombre noof numberof
endings: s name names id no number num index idx

statistics:
  best: best bestsofar fbest mejor melhor meilleur meilleure лучшее 最优 最佳 最好
  worst: worst worse fworst peor pior pire худшее 最差
  min: min minimum lowest minimo 最小
  max: max maximum highest maximo 最大
  mean: >-
    mean means average averages avg ave aver avrg faverage favg fmean media promedio medio mittelwert ortalama
    srednia среднее moyenne μ 平均 均值
  median: median med mediana 中位数
  std: >-
    std sd stdev stddev stadev stdv sdev stdd standarddeviation standarddeviations stddeviation stdeviation
    standarddev standdev standard deviation dev desviopadrao desviacion desvio desviacionestandar desviaciontipica
    ecarttype σ 标准差
  variance: variance var 方差
  rank: rank ranks ranking rankings arv 排名
  total: sum suma soma somme total subtotal grandtotal overall
  statistic: statistic statisticalvalue teststatistic
  chi2: chi2 chisquare chisquared χ2 χ2f χf2
  z: z zscore
  p: p pvalue pvalues pval unadjustedp unadjustedpvalue
  adjusted: adjustedp adjustedpvalue adjustedpvalues apv pholm holmp padj
  threshold: alphai αi threshold
  reject: hypothesis decision nullhypothesis
  r_plus: rplus
  r_minus: rminus
  # Those that we know of and have no rule for.
  unchecked: >-
    se sem standarderror standarderrors stderr stderror ci confidenceinterval confidenceintervals iqr range q1 q3
    q25 q75 criticalvalue df count wins win losses ties tie wtl winner better similar

tests:
  friedman: friedman friedmans
  iman_davenport: imandavenport imananddavenport ff
  holm: holm holms holmhochberg holmhochberghommel
  rank_sum: ranksum wilcoxonranksum mannwhitney wilcoxon wilcoxons
  signed_rank: signedrank signedranks wilcoxonsignedrank wilcoxonsignedranks
  unchecked: >-
    ttest anova quade aligned friedmanaligned alignedfriedman kruskalwallis hochberg hommel finner bonferroni
    nemenyi shaffer

# Further measures, by the direction in which they are better.
higher: >-
  ami auc auroc rocauc completeness di f1 fmi fowlkesmallows homogeneity hs hv hypervolume jaccard kappa mcc profit
  psnr r2 revenue reward sr sc sensitivity specificity ssim fsim success successrate vm vmeasure maximumspread 成功率
  准确率 利润
lower: >-
  distance distancia erro erreur entropy ert ep epsilon err gap gd generationaldistance gspread igd igdplus igd+
  inertia length loss mae makespan mape smape mre msle meansquareerror meansquarederror mse nhv path regret rmse
  route rpd tour spacing spread tardiness twcv 误差 距离
# What a run took. These are compared only on request, or if there is nothing else.
effort: >-
  duration elapsed wall walltime exectime tempo tiempo temps zeit czas waktu sure время 时间 耗时 运行时间 evals nevals
  fevals nfev iterations iters generations epochs memory memoria calls
units: m ms sec secs cpu seg сек milliseconds units km
# Words for the value that an optimiser minimised, and words for a value of any kind.
costs: fitness fit cost costs custo coste costo kosten стоимость fval fx fmin objective obj 适应度 目标
values: value values val result results sol solution solutions indicatorvalue metricvalue y 值 解 结果
filler: >-
  function index indices of the and in obtained found final f s percent percentage measure score scores opt optimal
# In a longer label with an algorithm, such as Standard PSO, these are part of its name and no terms.
in_names: standard ff
# Words that say which part of the work was measured, and are therefore no algorithm's name.
modifiers: train training test testing validation valid initial first last cpu
# Beside one of these words, a measure's name no longer tells its direction.
turning: neg negative minus inverse 1 gap rank std drop gain reduction improvement
# As an objective, these are often turned round so that they can be minimised. f1 may be a function.
either_sign: silhouette calinskiharabasz cs sc di dunn f1
# With one of these in a file's or a problem's name, or in another heading, a fitness may well be maximised.
maximised: knapsack mochila mkp maxcut maxsat onemax leadingones otsu kapur tsallis
beside_maximised: items profit weight psnr ssim
# Text that stands in place of a result.
failures: failed fail timeout timedout error crashed oom dnf infeasible
# Words in the name of a file, folder or sheet that name neither a problem nor an algorithm.
generic: >-
  result results resultado resultados res table tables summary output outputs out data log logs details all raw
  final sheet hoja planilha feuil tabelle foglio arkusz stats statistics comparison benchmark benchmarks experiment
  experiments runs csv xlsx timeseries cec on for convergence curve curves history fun

# Names that tell the algorithms of a table from its problems, beside those that are built in.
algorithms: >-
  ff soma grasp gls lns alns lkh vnd twoopt 2opt nearestneighbor nearestneighbour randomsearch bruteforce abc aco
  acor alo aoa ba bat bbo bfo clpso cmaes cs csa cso de eo es fpa ga goa gsa gwo hc hho hillclimbing hs ils jade
  jaya lshade mfo mpa moead nsgaii nsgaiii nsga2 nsga3 pso rs sa sade sca shade sma smsemoa spea2 ssa tlbo ts vns
  woa genetic geneticalgorithm differentialevolution particleswarm simulatedannealing tabu tabusearch greedy
  neldermead lbfgs bfgs dbscan hdbscan gmm fcm birch optics spectral agglomerative meanshift ward kmedoids svm knn
  rf randomforest mlp xgboost naivebayes ours proposed baseline minmin maxmin maxminas maxminantsystem bestfirst
  minconflicts minmax ppso
# Beside one of these, BestFit and WorstFit are rules of bin packing, and no statistics of a fitness.
packing: firstfit nextfit firstfitdecreasing nextfitdecreasing
# These are algorithms only in capitals.
acronyms: RUN
# Such a heading stands over algorithms, unless its labels or the other headings show otherwise.
variants: config configuration configuracao configuracion variant version strategy estrategia
# These are all minimised.
functions: >-
  sphere rastrigin rosenbrock ackley griewank schwefel levy michalewicz zakharov ellipsoid elliptic bentcigar discus
  step quartic penalized weierstrass alpine salomon schaffer beale booth matyas himmelblau easom eggholder branin
  goldsteinprice styblinskitang dixonprice sumsquares shekel hartmann kowalik
problems: onemax leadingones sonar ionosphere vowel zoo digits mnist
# Ways of selecting features, which elsewhere are the names of tests.
selectors: anova chi2
numbered_problems: f fn fun func function g p problem dataset instance cec zdt dtlz wfg uf maf
# A header that counts from 0 or 1 after one of these numbers the runs.
numbered_runs: r t test try sim simulation sample
