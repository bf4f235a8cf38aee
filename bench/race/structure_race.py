import warnings
from functools import partial

import numpy as np
from scipy.spatial import cKDTree
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_swiss_roll
from sklearn.manifold import SpectralEmbedding
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import NearestNeighbors

from cluster_race import PEER, fashion, points, table
from harness import Race, native, within

warnings.filterwarnings("ignore", module="sklearn.manifold")
doubles = partial(points, dtype="f8")


def fashion_doubles(rows):
    return fashion()[:rows].astype("f8")


def neighbors(load):
    data = load()
    ours = partial(native, "float_neighbors" if data.itemsize == 4 else "neighbors", data, *data.shape, 15)
    if data.shape[1] <= 8:
        return Race("SciPy", ours, lambda: cKDTree(data).query(data, 16, workers=-1)[0].sum(), within(1e-5))
    peer = NearestNeighbors(n_neighbors=15, n_jobs=-1)
    return Race(PEER, ours, lambda: peer.fit(data).kneighbors()[0].sum(dtype="f8"), within(1e-5))


def embedding(load):
    data = np.ascontiguousarray(load())
    found = np.empty((len(data), 2))
    peer = SpectralEmbedding(2, n_neighbors=15, n_jobs=-1, random_state=0)

    def agree(residual, theirs):
        # The two weigh their edges differently, so their coordinates are alike but not equal.
        plane = np.linalg.qr(theirs - theirs.mean(0))[0]
        first = found[:, 0] - found[:, 0].mean()
        return residual <= 1e-6 and np.linalg.norm(first @ plane) > 0.9 * np.linalg.norm(first)

    return Race(PEER, partial(native, "diffusion_map", data, *data.shape, found), partial(peer.fit_transform, data), agree)


def spectral(name):
    data, truth = table(f"clustering/{name}.data"), table(f"clustering/{name}.labels0")
    k, found = len(set(truth)), np.empty(len(data), np.intc)
    peer = SpectralClustering(k, affinity="nearest_neighbors", n_neighbors=15, random_state=0)
    score = partial(adjusted_rand_score, truth)
    ours = partial(native, "spectral", data, *data.shape, k, found)
    return Race(PEER, ours, partial(peer.fit_predict, data), lambda _, theirs: score(found) >= score(theirs) - 0.02)


def silhouette(rows, columns):
    data, labels = doubles(rows, columns), (np.arange(rows) % 10).astype(np.intc)
    ours = partial(native, "silhouette", data, rows, columns, labels)
    return Race(PEER, ours, partial(silhouette_score, data, labels), within(1e-6))


def races():
    noise = partial(doubles, 20_000, 16)
    searches = {
        "1M x 2": partial(doubles, 10**6, 2),
        "100k x 7": partial(doubles, 100_000, 7),
        "20k x 16": noise,
        "20k x 128": partial(doubles, 20_000, 128),
        "Fashion-MNIST 10k x 784, float": fashion,
    }
    for name, load in searches.items():
        yield f"Neighbours, 15 of each row, {name}", partial(neighbors, load)
    shapes = {
        "100k x 3 Swiss roll": lambda: make_swiss_roll(100_000, random_state=0)[0],
        "500 x 3 Swiss roll": lambda: make_swiss_roll(500, random_state=0)[0],
        "30k x 3 solid": lambda: np.random.default_rng(1).uniform(0, (3, 2, 1), (30_000, 3)),
        "Fashion-MNIST 10k x 784": partial(fashion_doubles, 10_000),
    }
    for name, load in shapes.items():
        yield f"Diffusion map, {name}", partial(embedding, load)
    for name in "spiral", "s1", "a3":
        yield f"Spectral clustering, {name}", partial(spectral, name)
    yield "Silhouette, 20k x 16", partial(silhouette, 20_000, 16)
    yield "Silhouette, 5k x 500", partial(silhouette, 5000, 500)
