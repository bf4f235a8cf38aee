from functools import partial

import fastcluster
from scipy.spatial.distance import pdist

from harness import Race, native, within
from structure_race import doubles, fashion_doubles

METHODS = "single", "complete", "average", "weighted", "ward", "centroid", "median"


def linkage(load, method):
    data = load()
    peer = fastcluster.linkage if method in METHODS[1:4] else fastcluster.linkage_vector
    ours = partial(native, "linkage", data, *data.shape, METHODS.index(method))
    return Race("fastcluster", ours, lambda: peer(data, method)[:, 2].sum(), within(1e-6))


def condensed_linkage(method):
    distances = pdist(doubles(10_000, 16))
    ours = partial(native, "condensed_linkage", distances, len(distances), METHODS.index(method))
    return Race("fastcluster", ours, lambda: fastcluster.linkage(distances, method)[:, 2].sum(), within(1e-9))


def races():
    noise = partial(doubles, 20_000, 16)
    trees = {
        "20k x 16 noise": (noise, ("ward", "single", "average", "centroid")),
        "20k x 16 blobs": (partial(doubles, 20_000, 16, 30), ("ward", "single", "complete")),
        "50k x 2 noise": (partial(doubles, 50_000, 2), ("ward", "single")),
        "Fashion-MNIST 4k x 784": (partial(fashion_doubles, 4000), ("ward", "single")),
        "100 x 4": (partial(doubles, 100, 4), ("ward", "single", "average")),
    }
    for name, (load, methods) in trees.items():
        for method in methods:
            yield f"Linkage, {method}, {name}", partial(linkage, load, method)
    for method in "single", "average":
        yield f"Linkage, {method}, given distances among 10k", partial(condensed_linkage, method)
