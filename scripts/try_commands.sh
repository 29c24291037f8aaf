#!/usr/bin/env bash
# Every command that needs no extra, once, in an empty folder, with the metabench that is on the PATH.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat > mine.py <<'END'
def search(problem, rng):
    while True:
        yield problem.evaluate(problem.sample(rng, 5))
END
printf '%s\n' x,y 0.5,1.5 0.7,1.1 0.6,1.2 7.2,0.4 6.9,0.8 7.1,0.6 > points.csv
printf '%s\n' dataset,algorithm,runs,best,worst,mean,std iris,A,20,96.66,97.00,120.80,0.10 > table.csv
cat > study.yaml <<'END'
runs: 3
population: 8
evaluations: 200
algorithms: [mine.py:search, mfo, cmaes]
datasets: [iris, {path: points.csv, k: 2}]
functions: [{suite: classic, dimension: 2, only: [1]}]
END

for command in run stats report audit cluster bound tune pack verify; do
  metabench "$command" --help
done > /dev/null
{
  metabench list
  metabench run study.yaml
  metabench stats results/study --measure ari
  metabench pack results/study --with-data
  metabench verify study.zip
  metabench audit table.csv
  metabench cluster points.csv
  metabench bound points.csv --k 2
} > /dev/null
test -s results/study/report.html
echo "Every command ran."
