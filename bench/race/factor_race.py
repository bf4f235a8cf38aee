import gzip
import warnings
from functools import cache, partial

import numpy as np
import scipy.sparse
import tensorly
from sklearn.decomposition import NMF, PCA, TruncatedSVD
from tensorly.decomposition import non_negative_parafac_hals, parafac, tucker

from harness import DATA, Race, native, no_higher

warnings.simplefilter("ignore")


def made_counts(documents=20_000, words=10_000, length=108):
    """Documents that mix 30 topics of Zipfian words. The default has about 2M non-zeros."""
    random = np.random.default_rng(1)
    zipf = 1 / np.arange(10, words + 10)
    topics = np.array([random.permutation(words) for _ in range(30)])
    mixtures = random.dirichlet(np.full(30, 0.1), documents)
    chosen = np.repeat(np.tile(np.arange(30), documents), random.multinomial(length, mixtures).ravel())
    columns = topics[chosen, random.choice(words, len(chosen), p=zipf / zipf.sum())]
    rows = np.repeat(np.arange(documents), length)
    return scipy.sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (documents, words))


def news():
    lines = gzip.open(DATA / "text/ap.dat.gz", "rt")
    entries = np.array([(row, *map(int, pair.split(":"))) for row, line in enumerate(lines) for pair in line.split()[1:]])
    return scipy.sparse.csr_matrix((1.0 * entries[:, 2], (entries[:, 0], entries[:, 1])))


def fashion():
    pixels = gzip.decompress((DATA / "classification/fashion-mnist/t10k-images-idx3-ubyte.gz").read_bytes())
    return np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 784) / 255


def low_rank(rows, columns, rank=30):
    random = np.random.default_rng(1)
    parts = random.exponential(size=(rank, columns)) * 0.9 ** np.arange(rank)[:, None]
    return random.exponential(size=(rows, rank)) ** 2 @ parts + random.random((rows, columns))


MATRICES = {
    "2M counts": made_counts,
    "2M counts, float": lambda: made_counts().astype("f4"),
    "AP": news,
    "Fashion-MNIST": fashion,
    "Fashion-MNIST, float": lambda: fashion().astype("f4"),
    "5k x 4k": partial(low_rank, 5000, 4000),
    "5k x 4k, column-major": lambda: np.asfortranarray(low_rank(5000, 4000)),
    "500k x 30": partial(low_rank, 500_000, 30),
    "100 x 50k": partial(low_rank, 100, 50_000),
    "100 x 20": partial(low_rank, 100, 20),
}


@cache
def matrix(name):
    """The matrix, and its arrays as lode takes them."""
    data = MATRICES[name]()
    if scipy.sparse.issparse(data):
        return data, (np.array([*data.shape, data.dtype.itemsize, 1]), data.data, data.indptr, data.indices)
    return data, (np.array([*data.shape, data.itemsize, 0 if data.flags.c_contiguous else 2]), data, 0, 0)


def nmf(name, rank, loss, steps):
    """lode takes as few steps as reach the peer's loss, or its default call if `steps` is 0."""
    data, arrays = matrix(name)
    settings = dict(solver="mu", beta_loss=1) if loss else {}
    peer = NMF(rank, random_state=0, **settings, **(dict(max_iter=steps, tol=0) if steps else {}))

    def theirs():
        return peer.fit(data).reconstruction_err_ ** 2 / 2

    ours = partial(native, "nmf_loss", *arrays, rank, loss)
    if steps and not loss:
        goal = theirs() * (1 + 1e-3)
        steps = next((count for count in (5, 10, 15, 20, 25, 30, 40) if ours(count) <= goal), steps)
    return Race("scikit-learn", partial(ours, steps), theirs, no_higher(1e-3 if steps else 1e-2))


def svd(name, rank, solver):
    """The randomised solver is rough, so against it lode's tolerance is loose too."""
    data, arrays = matrix(name)
    tolerance = 0.02 if solver == "randomized" else 1e-6
    if solver == "pca":
        theirs = lambda: PCA(rank, random_state=0).fit(data).explained_variance_.sum()
    else:
        theirs = lambda: (TruncatedSVD(rank, algorithm=solver, random_state=0).fit(data).singular_values_ ** 2).sum()
    ours = partial(native, "explained", *arrays, rank, int(solver == "pca"), tolerance)
    return Race("scikit-learn", ours, theirs, lambda found, peers: found >= peers * (1 - 1e-4))


@cache
def tensor(source, rank=16, dtype="f8"):
    if isinstance(source, str):
        return np.load(DATA / f"tensors/{source}.npy")
    random = np.random.default_rng(1)
    signal = tensorly.cp_to_tensor((None, [random.random((size, rank)) ** 3 for size in source]))
    return (signal + 0.1 * signal.std() * random.normal(size=source)).astype(dtype)


def cp(source, rank, steps, non_negative=False, dtype="f8"):
    """So many steps from the same start, or each side's default call."""
    data = tensor(source, rank, dtype)
    random = np.random.default_rng(2)
    start = [random.random((size, rank)) for size in data.shape]
    observed = ~np.isnan(data)
    filled = np.nan_to_num(data)
    settings = {} if observed.all() else {"mask": observed}

    def theirs():
        if steps:
            settings.update(n_iter_max=steps, tol=0, init=(np.ones(rank, dtype), [f.astype(dtype) for f in start]))
        return (non_negative_parafac_hals if non_negative else parafac)(filled, rank, **settings)

    def no_worse(error, model):
        return error <= 1.01 * np.linalg.norm((filled - tensorly.cp_to_tensor(model)) * observed) / np.linalg.norm(filled)

    shape = (np.array(data.shape), data.ndim, data, data.itemsize)
    return Race("TensorLy", partial(native, "cp_error", *shape, rank, np.vstack(start), steps, int(non_negative)), theirs, no_worse)


def tucker_race(source, ranks):
    data = tensor(source)

    def no_worse(error, model):
        return error <= 1.0001 * np.linalg.norm(data - tensorly.tucker_to_tensor(model)) / np.linalg.norm(data)

    ours = partial(native, "tucker_error", np.array(data.shape), data.ndim, data, data.itemsize, np.array(ranks))
    return Race("TensorLy", ours, partial(tucker, data, ranks), no_worse)


def races():
    for name, rank in [("2M counts", 20), ("2M counts, float", 20), ("AP", 20), ("Fashion-MNIST", 20),
                       ("Fashion-MNIST, float", 50), ("5k x 4k, column-major", 10), ("500k x 30", 5), ("100 x 20", 3)]:
        yield f"NMF, to the loss of 50 steps, {name}, rank {rank}", partial(nmf, name, rank, 0, 50)
    for name, rank in [("2M counts", 20), ("AP", 10), ("Fashion-MNIST", 20), ("100 x 20", 3)]:
        yield f"NMF, Kullback-Leibler, 20 steps, {name}, rank {rank}", partial(nmf, name, rank, 1, 20)
    for name, loss in [("AP", 0), ("AP", 1), ("Fashion-MNIST", 0)]:
        yield f"NMF, default call{', Kullback-Leibler' * loss}, {name}, rank 10", partial(nmf, name, 10, loss, 0)
    for name, rank in [("2M counts", 20), ("AP", 100), ("Fashion-MNIST", 10), ("5k x 4k", 20), ("100 x 20", 3)]:
        yield f"SVD against ARPACK, {name}, rank {rank}", partial(svd, name, rank, "arpack")
        yield f"SVD against the randomised solver, {name}, rank {rank}", partial(svd, name, rank, "randomized")
    for name, rank in [("AP", 20), ("Fashion-MNIST", 50), ("Fashion-MNIST, float", 50), ("500k x 30", 5), ("100 x 50k", 10), ("100 x 20", 2)]:
        yield f"PCA, {name}, {rank} components", partial(svd, name, rank, "pca")
    cube = (200, 200, 200)
    yield "CP, 20 steps, 200^3, rank 16", partial(cp, cube, 16, 20)
    yield "CP, 20 steps, 200^3, float, rank 16", partial(cp, cube, 16, 20, dtype="f4")
    yield "CP, 20 steps, 200^3, non-negative, rank 16", partial(cp, cube, 16, 20, True)
    yield "CP, 20 steps, 2000 x 3 x 700, rank 5", partial(cp, (2000, 3, 700), 5, 20)
    yield "CP, 20 steps, 20^5, rank 30", partial(cp, (20,) * 5, 30, 20)
    for name, rank in [("amino", 3), ("covid19_serology", 4), ("il2_response", 3)]:
        yield f"CP, default call, {name}, rank {rank}", partial(cp, name, rank, 0)
    yield "Tucker, 200^3 to 16^3", partial(tucker_race, cube, [16] * 3)
    yield "Tucker, 20^5 to 5^5", partial(tucker_race, (20,) * 5, [5] * 5)
    yield "Tucker, amino to 3^3", partial(tucker_race, "amino", [3] * 3)
