import gzip
import logging
import re
import tempfile
from functools import partial

import numpy as np
import pyagrum
from hmmlearn import hmm

from harness import DATA, Race, native, no_higher, within

logging.getLogger("hmmlearn").setLevel(logging.ERROR)
TASKS = ("Baum-Welch, 5 steps", "Viterbi", "Likelihood", "Smoothing", "Viterbi, one by one")
_folder = tempfile.TemporaryDirectory()


def rows(random, count, size):
    return random.dirichlet(np.ones(size), count)


def chain(random, states, steps, left_to_right):
    """A start, transitions, and a path that stays about 20 steps in each state."""
    transitions = (rows(random, states, states) + np.eye(states)) / 2
    path = np.repeat(random.integers(states, size=steps // 20 + 1), 20)[:steps]
    if left_to_right:
        transitions = 0.9 * np.eye(states) + 0.1 * np.eye(states, k=1)
        transitions[-1, -1] = 1
        path = np.arange(steps) % left_to_right * states // left_to_right
    return np.ones(states) / states, transitions, path


def hmm_race(kind, task, sequences, steps, states, size, left_to_right=False):
    random = np.random.default_rng(1)
    start, transitions, path = chain(random, states, sequences * steps, left_to_right and steps)
    shape = np.array([sequences, steps, states, size])
    settings = dict(n_components=states, n_iter=5, tol=-np.inf, init_params="", implementation="scaling")
    if kind == "symbols":
        table = rows(random, states, size)
        data = (rows(random, states, size).cumsum(axis=1)[path, :-1] < random.random((len(path), 1))).sum(axis=1)
        data = data.astype("i4")[:, None]
        ours = partial(native, "categorical_hmm", data, shape, start, transitions, table, task)
        peer, given = hmm.CategoricalHMM(n_features=size, **settings), {"emissionprob_": table}
    else:
        table = random.uniform(2, 8, (states, size))
        data = 1.0 * (random.poisson(table[path]) if kind == "counts" else random.normal(table[path]))
        number = ["full", "diag", "counts"].index(kind)
        ours = partial(native, "numeric_hmm", data, shape, start, transitions, table, task, number)
        if kind == "counts":
            peer, given = hmm.PoissonHMM(**settings), {"lambdas_": table}
        else:
            unit = np.array([np.eye(size)] * states) if kind == "full" else np.ones((states, size))
            peer, given = hmm.GaussianHMM(covariance_type=kind, **settings), {"means_": table, "covars_": unit}
    lengths = [steps] * sequences

    def theirs():
        for name, value in dict(given, startprob_=start, transmat_=transitions).items():
            setattr(peer, name, value.copy())
        if task == 0:
            return peer.fit(data, lengths).monitor_.history[-1]
        if task == 3:
            return peer.predict_proba(data, lengths)[::steps, 0].sum()
        return peer.decode(data, lengths)[0] if task in (1, 4) else peer.score(data, lengths)

    return Race("hmmlearn", ours, theirs, within(1e-5))


def network(name):
    """Loads it on both sides, and returns the peer's, its file and its text."""
    (source,) = list((DATA / "bayesnets").glob(f"{name}.bif*")) or [DATA / name]
    text = (gzip.open if source.suffix == ".gz" else open)(source, "rb").read()
    path = f"{_folder.name}/{name}.bif"
    with open(path, "wb") as copy:
        copy.write(text)
    native("read_network", text)
    return pyagrum.loadBN(path), path, text


def sampled(net, count):
    cases = np.zeros((count, net.size()), "i4")
    native("sample_network", cases, count)
    return cases


def marginals(name, observed):
    net = network(name)[0]
    states = sampled(net, 1)[0]
    states[np.random.default_rng(1).random(net.size()) >= observed] = -1

    def theirs():
        engine = pyagrum.LazyPropagation(net)
        engine.setNumberOfThreads(2)
        engine.setEvidence({v: int(state) for v, state in enumerate(states) if state >= 0})
        engine.makeInference()
        return sum(engine.posterior(v)[0] for v in net.nodes())

    return Race("pyAgrum", partial(native, "all_marginals", states), theirs, within(1e-5))


def reading(name):
    _, path, text = network(name)
    return Race("pyAgrum", partial(native, "read_network", text), lambda: pyagrum.loadBN(path).size(), within(0))


def climbing(name, count):
    net = network(name)[0]
    cases = sampled(net, count)
    variables = [net.variable(v) for v in range(net.size())]
    path = f"{_folder.name}/cases.csv"
    labels = np.array([np.array(variable.labels())[column] for variable, column in zip(variables, cases.T)]).T
    np.savetxt(path, labels, "%s", ",", header=",".join(variable.name() for variable in variables), comments="")
    learner = pyagrum.BNLearner(path, net)
    learner.useGreedyHillClimbing()
    learner.useScoreBIC()
    learner.useSmoothingPrior(1e-9)
    learner.setNumberOfThreads(2)

    def no_worse(ours, theirs):
        pyagrum.saveBN(theirs, f"{_folder.name}/found.bif")
        text = open(f"{_folder.name}/found.bif", "rb").read()
        order = re.findall(r"variable (\w+)", text.decode())
        native("read_network", text)
        columns = np.ascontiguousarray(cases[:, [net.idFromName(name) for name in order]])
        return no_higher(0.01)(ours, native("learn_network", columns, count, 1))

    return Race("pyAgrum", partial(native, "learn_network", cases, count, 0), learner.learnBN, no_worse)


def races():
    inputs = [
        ("1,000 x 1,000 symbols, 4 states", "symbols", (0, 1, 4, 2, 3), 1000, 1000, 4, 26),
        ("1,000 x 1,000 symbols, 32 states", "symbols", (0, 1, 4), 1000, 1000, 32, 26),
        ("1 x 1M symbols, 4 states", "symbols", (0, 1, 2, 3), 1, 10**6, 4, 26),
        ("1 x 1M symbols, 32 states", "symbols", (0, 1), 1, 10**6, 32, 26),
        ("1 x 100 symbols, 2 states", "symbols", (0, 1), 1, 100, 2, 6),
        ("5,000 x 20 of 2,000 symbols, 45 states", "symbols", (0, 1), 5000, 20, 45, 2000),
        ("1 x 1M x 1, Gaussian, 3 states", "diag", (0, 1), 1, 10**6, 3, 1),
        ("200 x 1,000 x 8, full Gaussian, 6 states", "full", (0, 1), 200, 1000, 6, 8),
        ("500 x 200 x 13, diagonal, 10 states left to right", "diag", (0, 1), 500, 200, 10, 13, True),
        ("1 x 200k counts, 3 states", "counts", (0, 1), 1, 200_000, 3, 1),
    ]
    for name, kind, tasks, *shape in inputs:
        for task in tasks:
            yield f"HMM, {TASKS[task]}, {name}", partial(hmm_race, kind, task, *shape)
    for name in ("asia", "alarm", "andes", "pigs", "water", "munin1"):
        yield f"Network, all marginals, {name}", partial(marginals, name, 0)
    for name in ("hepar2", "pigs", "munin1"):
        yield f"Network, all marginals, {name}, a fifth observed", partial(marginals, name, 0.2)
    yield "Network, reading BIF, pigs", partial(reading, "pigs")
    yield "Network, hill climbing, 20k cases of alarm", partial(climbing, "alarm", 20_000)
