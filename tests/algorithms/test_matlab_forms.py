"""The other forms of MATLAB code: the competitions' signature, structs, toolbox calls and cost functions."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import cli, experiment
from matlab_runs import BOX, CASES, HEAD, LOOP, runner
from packs import members, verdict
from scipy import stats
from scipy.spatial.distance import cdist, pdist

import metabench
from metabench.core.errors import InputError

WIDE = np.repeat([[-1e3], [1e3]], 3, axis=1)
pytestmark = [pytest.mark.needs_program("octave-cli"), pytest.mark.slow]


@pytest.fixture
def run(tmp_path):
    return runner(tmp_path)


@pytest.mark.parametrize("dimension", [3, 4])
def test_the_competitions_columns_are_solutions_even_in_a_square_matrix(run, dimension):
    text = """function A(fhd, Dimension, Particle_Number, Max_Gen, VRmin, VRmax, varargin)
    for t = 1:Max_Gen
      x = repmat((1:Particle_Number)', 1, Dimension);
      assert(size(feval(fhd, x', varargin{:})), [1, Particle_Number]); assert(varargin{1}, 1);
    end"""
    problem, scored = run(text, box=np.repeat([[0.0], [9.0]], dimension, axis=1))
    assert (
        scored.tolist() == [[member] * dimension for member in (1, 2, 3, 4)] * 3 and problem.iterations == 3
    )


def test_bounds_come_as_columns_where_the_code_needs_those(run):
    problem, _ = run((CASES / "col_bounds.m").read_text(), evaluations=400)
    assert (problem.outside, problem.flags) == (0, set()) and problem.best_value < 0.1


def test_one_range_is_mapped_onto_each_variables_own(run):
    problem, scored = run(HEAD + "fobj(ones(1, dim) * lb); fobj(ones(1, dim) * ub); fobj([2, 2, 2]);")
    assert scored == pytest.approx(np.array([BOX[0], BOX[1], BOX.mean(axis=0)]))
    assert (problem.outside, problem.flags) == (0, {"rescaled"})


@pytest.mark.parametrize(
    "head",
    [
        "function A(problem, params)\nfobj = problem.CostFunction; dim = problem.nVar; lb = problem.VarMin;"
        "ub = problem.VarMax; N = params.nPop; MaxIter = params.MaxIt;\n",
        "function A(fobj, dim, hikers, MaxIter, dmin, dmax)\nN = hikers; lb = dmin; ub = dmax;\n",
        "function A(fobj, fnumber, lb, ub, dim, para)\nMaxIter = para(1); N = para(2);\n",
        "function A(N, MaxIter, ub, lb, dim, fun, fhd)\nfobj = @(x) feval(fhd, x', fun);\n",
    ],
)
def test_arguments_in_structs_vectors_or_a_second_handle(run, head):
    assert np.array_equal(run(head + LOOP)[1], run(HEAD + LOOP)[1])


def test_the_open_cases_run_on_a_dataset(tmp_path):
    runs = metabench.run(
        CASES / "matlab.yaml",
        out=tmp_path,
        algorithms=["col_bounds", "toolbox_calls", str(CASES / "cec_style.m")],
        runs=1,
        report=False,
    ).runs
    assert len(runs) == 5 and set(runs["evaluations"]) == {1500} and set(runs["out_of_bounds"]) == {0}


@pytest.mark.parametrize(
    ("call", "law"),
    [
        ("random('Normal', 1, 2, n, 1)", stats.norm(1, 2)),
        ("random('unif', 1, 3, [n, 1])", stats.uniform(1, 2)),
        ("exprnd(2, n, 1)", stats.expon(scale=2)),
        ("gamrnd(2, 3, n, 1)", stats.gamma(2, scale=3)),
        ("betarnd(2, 5, n, 1)", stats.beta(2, 5)),
        ("trnd(1, n, 1)", stats.cauchy()),
        ("wblrnd(2, 3, n, 1)", stats.weibull_min(3, scale=2)),
        ("lognrnd(0, 0.5, n, 1)", stats.lognorm(0.5)),
        ("poissrnd(3, n, 1)", stats.poisson(3)),
        ("unidrnd(4, n, 1)", stats.randint(1, 5)),
        ("rands(n, 1)", stats.uniform(-1, 2)),
        ("lhsdesign(n, 1)", stats.uniform()),
        ("randsample(2, n, true, [3, 1]) - 1", stats.bernoulli(0.25)),
        ("randsrc(n, 1, [0, 1; 0.75, 0.25])", stats.bernoulli(0.25)),
        ("mvnrnd([1, 1], [2, 1; 1, 5], n) * [1; 1]", stats.norm(2, 3)),
    ],
)
def test_toolbox_random_numbers_follow_their_distributions(run, call, law):
    sample = run(HEAD + f"n = 4000; fobj(repmat({call}, 1, 3));", box=WIDE, evaluations=4000)[1][:, 0]
    points = law.ppf(np.linspace(0.05, 0.95, 19))
    assert (sample[:, None] <= points).mean(axis=0) == pytest.approx(law.cdf(points), abs=0.03)


def test_other_toolbox_functions_equal_scipys(run):
    x = np.array([[0.0, 1, 5], [2, -1, 3], [4, 4, 4]])
    body = """x = [0 1 5; 2 -1 3; 4 4 4];
    fobj([pdist(x); squareform(pdist(x, 'squaredeuclidean')); pdist2(x(1, :), x, 'cityblock'); tansig(x(1, :))
    logsig(x(1, :)); normpdf(x(1, :), 1, 2); normcdf(x(1, :)); minmax(x(2, :)), sumsqr(x)
    vec2mat(1:5, 3); mink(x(2, :), 2), maxk(x(:, 3), 1)]);"""
    expected = [pdist(x), *cdist(x, x, "sqeuclidean"), *cdist(x[:1], x, "cityblock"), np.tanh(x[0])]
    expected += [stats.logistic.cdf(x[0]), stats.norm(1, 2).pdf(x[0]), stats.norm.cdf(x[0])]
    assert run(HEAD + body, box=WIDE)[1] == pytest.approx(
        np.array([*expected, [-1, 3, 88], [1, 2, 3], [4, 5, 0], [-1, 2, 5]])
    )


def test_a_matlab_cost_and_constraints_give_the_runs_of_their_python_twins(tmp_path, capsys):
    (tmp_path / "cost.m").write_text("function y = cost(x, scale)\ny = scale * sum(x .^ 2);")
    (tmp_path / "limits.m").write_text("function [c, ceq] = limits(x)\nc = [1 - x(1); x(2) - 3]; ceq = [];")
    (tmp_path / "twin.py").write_text(
        "def cost(x, scale):\n    return scale * sum(x**2)\ndef limits(x):\n    return [1 - x[0], x[1] - 3]"
    )
    (tmp_path / "ALG.m").write_text(HEAD + LOOP)
    entry = {"lower": -5, "upper": 5, "dimension": 2, "params": {"scale": 3}}
    done = [
        experiment(tmp_path, out, algorithms=["de", "ALG.m"], datasets=None, functions=[entry | names])
        for out, names in (
            ("m", {"name": "cost.m", "constraints": "limits.m"}),
            ("py", {"name": "twin.py:cost", "constraints": "twin.py:limits"}),
        )
    ]
    assert done[0].runs[["value", "g1", "g2"]].to_numpy() == pytest.approx(
        done[1].runs[["value", "g1", "g2"]].to_numpy()
    )
    packed = members(metabench.pack(done[0].folder, out=tmp_path / "a.zip"))
    assert verdict(packed, tmp_path / "b.zip", capsys, runs=1) == "Verified."


def test_a_script_with_a_matlab_cost_ends_without_a_traceback(tmp_path):
    (tmp_path / "cost.m").write_text("function y = cost(x)\ny = sum(x .^ 2);")
    function = {"name": "cost.m", "lower": -5, "upper": 5, "dimension": 2}
    config = {"algorithms": ["de"], "functions": [function], "runs": 1, "evaluations": 60}
    script = f"import metabench; metabench.run({config}, report=False)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("function y = bad(x)\ny = x(9);", "bad.m, line 2"),
        ("function y = bad(x)\ny = x;", "not one number"),
        ("y = 1;", "must begin with a function"),
    ],
)
def test_a_faulty_matlab_cost_is_refused_before_any_run(tmp_path, text, message):
    (tmp_path / "bad.m").write_text(text)
    with pytest.raises(InputError, match=message):
        experiment(tmp_path, datasets=None, functions=[{"name": "bad.m", "lower": [0, 0], "upper": 1}])


def test_check_takes_parameters(tmp_path):
    (tmp_path / "A.m").write_text("function A(N, MaxIter, lb, ub, dim, fobj, w)\nerror('w is %g', w);")
    assert "--param w=VALUE" in cli("check", "A.m", cwd=tmp_path, status=2).stderr
    assert "w is 0.25" in cli("check", "A.m", "--param", "W=0.25", cwd=tmp_path, status=1).stdout


def test_code_that_ignores_the_bounds_is_not_given_a_box_that_hides_it(run):
    problem, _ = run(HEAD + "feature jit off; [f, g] = fobj([1 1 1; rand(11, dim)]);")
    assert (problem.outside, problem.flags) == (11, set())
