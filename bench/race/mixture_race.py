import warnings
from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture

from cluster_race import DEFAULT_CALL, PEER, PREDICT, TWENTY_STEPS, fashion, points, shape_of, table
from harness import Race, native, within

warnings.filterwarnings("ignore", module="sklearn.mixture")
FORMS = {"full": "full", "diagonal": "diag", "spherical": "spherical", "tied": "tied"}
doubles = partial(points, dtype="f8")


def ours(data, k, form, task):
    return partial(native, "mixture", data, shape_of(data), k, list(FORMS).index(form), task)


def from_first_rows(data, k, form, steps):
    unit, ones = np.eye(data.shape[1]), np.ones((k, data.shape[1]))
    precisions = {"full": np.array([unit] * k), "diagonal": ones, "spherical": np.ones(k), "tied": unit}
    return GaussianMixture(
        k, covariance_type=FORMS[form], tol=0, max_iter=steps, reg_covar=1e-9, init_params="random_from_data",
        weights_init=np.ones(k) / k, means_init=data[:k], precisions_init=precisions[form])


def twenty_steps(load, k, form):
    data = load()
    peer = from_first_rows(data, k, form, 20)
    # Its bound is that before the last step.
    return Race(PEER, ours(data, k, form, TWENTY_STEPS), lambda: peer.fit(data).lower_bound_, within(0.002))


def whole_fit(load, k, form):
    data = load()
    peer = GaussianMixture(k, covariance_type=FORMS[form], random_state=0)
    return Race(PEER, ours(data, k, form, DEFAULT_CALL), lambda: peer.fit(data).lower_bound_, lambda a, b: a >= b - 0.002 * abs(b))


def density(load, k, form):
    data = load()
    peer = from_first_rows(data, k, form, 1).fit(data[:10_000])
    peer.weights_, peer.means_, peer.precisions_cholesky_ = peer.weights_init, peer.means_init, peer.precisions_init
    return Race(PEER, ours(data, k, form, PREDICT), lambda: peer.score(data), within(1e-9))


def races():
    noise = partial(doubles, 200_000, 16)
    steps = [("200k x 16 noise", noise, 16, form) for form in FORMS] + [
        ("200k x 16 blobs", partial(doubles, 200_000, 16, 16), 16, "full"),
        ("200k x 16 noise, float, column-major", partial(points, 200_000, 16, order="F"), 16, "full"),
        ("1M x 2 noise", partial(doubles, 10**6, 2), 5, "full"),
        ("20k x 101 noise", partial(doubles, 20_000, 101), 3, "full"),
        ("20k x 500 noise", partial(doubles, 20_000, 500), 64, "diagonal"),
    ]
    for name, load, k, form in steps:
        yield f"Mixture, 20 steps, {form}, {name}, k = {k}", partial(twenty_steps, load, k, form)
    fits = [
        ("300 x 2 blobs", partial(doubles, 300, 2, 3), 3, "full"),
        ("s1", partial(table, "clustering/s1.data"), 15, "full"),
        ("200k x 16 noise", noise, 16, "full"),
        ("Fashion-MNIST 10k x 784", lambda: fashion().astype("f8"), 10, "tied"),
    ]
    for name, load, k, form in fits:
        yield f"Mixture, default call, {form}, {name}, k = {k}", partial(whole_fit, load, k, form)
    yield "Mixture, density, full, 200k x 16, k = 16", partial(density, noise, 16, "full")
