import gzip
from functools import partial

import numpy as np
from sklearn.cluster import KMeans, MiniBatchKMeans

from harness import DATA, Race, native, no_higher, within

TWENTY_STEPS, DEFAULT_CALL, MINIBATCH, PREDICT = range(4)
PEER = "scikit-learn"


def points(rows, columns, blobs=0, dtype="f4", order="C"):
    """Gaussian noise, which is the worst case for bounds, or that many separate blobs."""
    random = np.random.default_rng(1)
    data = random.standard_normal((rows, columns))
    if blobs:
        data += random.uniform(-10, 10, (blobs, columns))[random.integers(blobs, size=rows)]
    return data.astype(dtype, order=order)


def table(name):
    return np.loadtxt((DATA / name).open("rb") if not name.endswith(".gz") else gzip.open(DATA / name))


def fashion():
    pixels = gzip.decompress((DATA / "classification/fashion-mnist/t10k-images-idx3-ubyte.gz").read_bytes())
    return np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 784).astype("f4")


def shape_of(data):
    return np.array([*data.shape, not data.flags.c_contiguous, data.itemsize], np.int64)


def ours(data, clusters, task, seed=0):
    return native("kmeans", data, shape_of(data), clusters, task, seed)


def twenty_steps(load, clusters):
    data = load()
    peer = KMeans(clusters, init=data[:clusters], n_init=1, max_iter=20, tol=0)
    # The peer sums float32 data in float32, which moves its inertia by up to a few parts in 1000.
    return Race(PEER, partial(ours, data, clusters, TWENTY_STEPS), lambda: peer.fit(data).inertia_, within(0.005))


def whole_fit(load, clusters, seeds=1, task=DEFAULT_CALL):
    data = load()
    peer = KMeans if task == DEFAULT_CALL else MiniBatchKMeans
    return Race(
        PEER,
        lambda: sum(ours(data, clusters, task, seed) for seed in range(seeds)),
        lambda: sum(peer(clusters, random_state=seed).fit(data).inertia_ for seed in range(seeds)),
        no_higher(0.01),
        seeds,
    )


def predict(load, clusters):
    data = load()
    peer = KMeans(clusters, init=data[:clusters], n_init=1, max_iter=1).fit(data[:clusters])
    return Race(PEER, partial(ours, data, clusters, PREDICT), lambda: (peer.predict(data) == 0).sum(), within(0.001))


def races():
    shapes = {"1M x 4": (10**6, 4, 16), "1M x 32": (10**6, 32, 64), "200k x 128": (200_000, 128, 1024)}
    for name, (rows, columns, k) in shapes.items():
        for kind, blobs in (("noise", 0), ("blobs", k)):
            yield f"k-means, 20 steps, {name} {kind}, k = {k}", partial(twenty_steps, partial(points, rows, columns, blobs), k)
    steps = {
        "1M x 32 noise, double": (partial(points, 10**6, 32, dtype="f8"), 64),
        "1M x 32 noise, column-major": (partial(points, 10**6, 32, order="F"), 64),
        "300k x 11 noise": (partial(points, 300_000, 11), 5),
        "5k x 3000 noise": (partial(points, 5000, 3000), 7),
        "birch1": (partial(table, "clustering/birch1.data.gz"), 100),
        "Fashion-MNIST 10k x 784": (fashion, 100),
    }
    for name, (load, k) in steps.items():
        yield f"k-means, 20 steps, {name}, k = {k}", partial(twenty_steps, load, k)
    fits = {
        "100 x 4": (partial(points, 100, 4, 3), 3, 20),
        "s1": (partial(table, "clustering/s1.data"), 15, 20),
        "a3": (partial(table, "clustering/a3.data"), 50, 20),
        "unbalance": (partial(table, "clustering/unbalance.data"), 8, 20),
        "birch1": (partial(table, "clustering/birch1.data.gz"), 100, 3),
        "Fashion-MNIST 10k x 784": (fashion, 10, 5),
        "1M x 4 blobs": (partial(points, 10**6, 4, 16), 16, 3),
        "1M x 32 blobs": (partial(points, 10**6, 32, 64), 64, 1),
        "200k x 16 noise": (partial(points, 200_000, 16), 32, 1),
    }
    for name, (load, k, seeds) in fits.items():
        yield f"k-means, default call, {name}, k = {k}", partial(whole_fit, load, k, seeds)
    yield "k-means, predict, 1M x 32, k = 64", partial(predict, partial(points, 10**6, 32), 64)
    yield "k-means, mini-batch, 1M x 32 blobs, k = 64", partial(whole_fit, partial(points, 10**6, 32, 64), 64, 1, MINIBATCH)
