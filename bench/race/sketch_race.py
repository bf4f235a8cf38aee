import gzip
import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import datasketch
import datasketches
import numpy as np
import polars

from harness import BIN, DATA, Race, native, within


def random_keys(count):
    return np.random.default_rng(1).integers(0, 2**63, count, dtype=np.uint64)


def words():
    lines = gzip.decompress((DATA / "text/american-english-insane.txt.gz").read_bytes()).split()
    np.random.default_rng(1).shuffle(lines)
    return lines


def string_views(lines):
    """The text, which must stay alive, and an array of std::string_view over it."""
    text, views = b"\n".join(lines) + b"\n", np.zeros((len(lines), 2), np.uint64)
    native("view_lines", text, views, len(lines))
    return text, views


def distinct_integers(bulk):
    keys = random_keys(20_000_000)
    ours = partial(native, "hyperloglog_integers", keys, len(keys), bulk)
    plain = partial(native, "plain_loop_integers", keys, len(keys))
    return Race("plain XXH3 loop", ours, plain, within(0.001), len(keys))


def distinct_words():
    held = string_views(words())
    count = len(held[1])
    return Race(
        "plain XXH3 loop",
        lambda: native("hyperloglog_strings", held[1], count, 1),
        lambda: native("plain_loop_strings", held[1], count),
        within(0.001),
        count,
    )


def merges(count=20_000):
    keys = random_keys(200_000)
    part = datasketches.hll_sketch(14, datasketches.tgt_hll_type.HLL_8)
    for key in keys.tolist():
        part.update(key)

    def theirs():
        total = datasketches.hll_union(14)
        for _ in range(count):
            total.update(part)
        return total.get_estimate()

    ours = partial(native, "hyperloglog_merges", keys, len(keys), count)
    return Race("DataSketches (Python binding)", ours, theirs, within(0.04), count)


def distinct_program(table):
    folder = tempfile.TemporaryDirectory()
    lines = words()
    if table:
        lines = [b"%d,%s,2024-01-%02d,%.2f" % (i, w, i % 28 + 1, i / 7) for i, w in enumerate(lines)]
    text = b"\n".join(lines) + b"\n"
    name = lambda: Path(folder.name) / "input.csv"
    name().write_bytes((b"id,word,day,cost\n" if table else b"") + text * (300_000_000 // len(text)))

    def ours():
        command = [BIN / "lode-sketch", "distinct", name(), "--json"] + ["-c", "word"] * table
        return json.loads(subprocess.check_output(command))["distinct"]["value"]

    def theirs():
        column = polars.nth(1 if table else 0).approx_n_unique()
        return polars.scan_csv(name(), has_header=table).select(column).collect().item()

    return Race("Polars", ours, theirs, within(0.05), name().stat().st_size / 1e9)


def minhash(documents=2000, each=200):
    """Each document shares half of its tokens with the one before."""
    pool = [b"token%07d" % i for i in range(documents * each)]
    texts = [pool[i * each // 2 : (i + 2) * each // 2] for i in range(documents)]
    held = string_views([token for text in texts for token in text])

    def theirs():
        sketches = datasketch.MinHash.bulk(texts, num_perm=128)
        return sum(a.jaccard(b) for a, b in zip(sketches, sketches[1:]))

    ours = lambda: native("minhash_documents", held[1], documents * each, each)
    return Race("datasketch", ours, theirs, within(0.02), documents * each)


def quantiles():
    values = np.random.default_rng(1).random(10_000_000, np.float32)

    def theirs():
        sketch = datasketches.kll_floats_sketch(200)
        sketch.update(values)
        return sketch.get_quantile(0.5)

    ours = partial(native, "kll_median", values, len(values))
    return Race("DataSketches (array call)", ours, theirs, within(0.04), len(values))


def genomes():
    folder = tempfile.TemporaryDirectory()
    names = [path.stem for path in sorted((DATA / "genomes").iterdir()) if path.suffix == ".gz"]
    for name in names:
        (Path(folder.name) / name).write_bytes(gzip.decompress((DATA / "genomes" / f"{name}.gz").read_bytes()))
    run = lambda *command: subprocess.run(command, cwd=folder.name, check=True, capture_output=True).stdout

    def agree(ours, _):
        return set(ours.splitlines()) < set(run("mash", "dist", "all.msh", "all.msh").splitlines())

    ours = partial(run, BIN / "lode-sketch", "genomes", *names, "--save", "all.lode", "-o", "-", "--threads", "2")
    return Race("Mash", ours, partial(run, "mash", "sketch", "-p", "2", "-o", "all", *names), agree)


def races():
    yield "HyperLogLog, 20M integers, a key", partial(distinct_integers, 1)
    yield "HyperLogLog, 20M integers, single inserts", partial(distinct_integers, 0)
    yield "HyperLogLog, shuffled English words, a key", distinct_words
    yield "HyperLogLog, merge", merges
    yield "`lode-sketch distinct`, words, a GB", partial(distinct_program, False)
    yield "`lode-sketch distinct --column`, a GB", partial(distinct_program, True)
    yield "MinHash, 128 slots, 200 tokens a document, a token", minhash
    yield "KLL, k = 200, 10M floats, a value", quantiles
    yield "`lode-sketch genomes`, k = 21, 21 Mbp in six files", genomes
