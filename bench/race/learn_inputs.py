"""The data of the supervised races, which run in three environments."""

import gzip
from functools import cache

import numpy as np

from harness import DATA, native


def made(rows, columns, dtype, curved, noise=0.5):
    """Gaussian rows, and a noisy function of them whose sign is the label."""
    random = np.random.default_rng(rows)
    data = random.standard_normal((rows, columns))
    values = data @ np.random.default_rng(0).standard_normal(columns) / np.sqrt(columns)
    if curved:
        values += data[:, 0] * data[:, 1] + np.sin(2 * data[:, 2])
    return data.astype(dtype), values + noise * random.standard_normal(rows)


def labelled(*arguments):
    data, values = made(*arguments)
    return data, np.sign(values)


def unzipped(name):
    return gzip.open(DATA / "classification" / name)


def fashion(rows):
    def values(name, offset):
        return np.frombuffer(unzipped(f"fashion-mnist/train20k-{name}-ubyte.gz").read(), "u1", -1, offset)

    chosen = np.arange(rows) % 20_000
    pixels = values("images-idx3", 16).reshape(-1, 784)[chosen]
    return pixels.astype("f4") / 255, values("labels-idx1", 8)[chosen].astype("f8")


def optdigits():
    table = np.loadtxt(unzipped("optdigits.tra.gz"), delimiter=",")
    return table[:, :-1].copy(), table[:, -1].copy()


def a9a():
    from sklearn.datasets import load_svmlight_file
    data, labels = load_svmlight_file(unzipped("a9a.gz"))
    data.indices, data.indptr = data.indices.astype("i4"), data.indptr.astype("i4")
    return data, labels


def text(documents, labels):
    from sklearn.feature_extraction.text import TfidfVectorizer
    return TfidfVectorizer().fit_transform(documents).sorted_indices(), np.array(labels, "f8")


def spam():
    lines = (DATA / "classification/SMSSpamCollection").read_text().splitlines()
    return text([line[4:] for line in lines], [line.startswith("spam") for line in lines])


def made_text(rows, words=50_000):
    random = np.random.default_rng(1)
    chosen = (words ** random.random((rows, 60))).astype(int)
    values = random.standard_normal(words)[chosen].sum(1)
    noisy = values + 2 * random.standard_normal(rows)
    return text([" ".join(f"w{word}" for word in row) for row in chosen], noisy > np.median(values))


INPUTS = {
    "20k x 32": lambda: labelled(20_000, 32, "f8", True),
    "20k x 32, float": lambda: labelled(20_000, 32, "f4", True),
    "30k x 4": lambda: labelled(30_000, 4, "f8", True),
    "200 x 10": lambda: labelled(200, 10, "f8", True),
    "200k x 64": lambda: labelled(200_000, 64, "f8", False),
    "200k x 64, float": lambda: labelled(200_000, 64, "f4", False),
    "8k x 32 values": lambda: made(8000, 32, "f8", True),
    "500 x 8 values": lambda: made(500, 8, "f8", True),
    "200k x 64 values": lambda: made(200_000, 64, "f8", False),
    "Fashion-MNIST 10k": lambda: fashion(10_000),
    "Fashion-MNIST 60k": lambda: fashion(60_000),
    "optdigits": optdigits,
    "a9a": a9a,
    "SMS spam": spam,
    "100k made texts": lambda: made_text(100_000),
}
_made = cache(lambda name: INPUTS[name]())


def use(name):
    data, targets = _made(name)
    if isinstance(data, np.ndarray):
        native("learn_dense", data, *data.shape, data.itemsize, targets)
    else:
        native("learn_sparse", data.data, data.indices, data.indptr, *data.shape, targets)
    return data, targets


def width(data):
    squares = (data * data if isinstance(data, np.ndarray) else data.multiply(data)).mean(0)
    return float(1 / (squares.sum() - np.square(data.mean(0)).sum()))
