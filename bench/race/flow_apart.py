"""Minimum cuts against Boost.Graph, through a few lines compiled here against its headers."""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from functools import cache, partial

import numpy as np

from harness import DATA, Race, native, within

SOURCE = """
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>
using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                 boost::no_property, unsigned, unsigned>;
Graph graph;
std::vector<double> capacities, residuals;
std::vector<Graph::edge_descriptor> reverses;
extern "C" void load(const std::pair<unsigned, unsigned>* ends, const double* values, const long* mates,
                     long count, long nodes) {
  graph = Graph(boost::edges_are_sorted, ends, ends + count, nodes);
  residuals = capacities = std::vector(values, values + count);
  reverses.clear();
  for (long i = 0; i < count; ++i) reverses.emplace_back(ends[i].second, mates[i]);
}
extern "C" double solve(int method) {
  const auto by_edge = [](auto& all) { return boost::make_iterator_property_map(all.begin(), get(boost::edge_index, graph)); };
  const auto index = get(boost::vertex_index, graph);
  if (method == 1) return push_relabel_max_flow(graph, 0, 1, by_edge(capacities), by_edge(residuals), by_edge(reverses), index);
  return boykov_kolmogorov_max_flow(graph, by_edge(capacities), by_edge(residuals), by_edge(reverses), index, 0, 1);
}
"""
METHODS = ("Boost Boykov-Kolmogorov", "Boost push-relabel")


@cache
def boost():
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-std=c++17", "-O3", "-march=native", "-DNDEBUG", "-shared", "-fPIC", "-w", f"-I{sys.prefix}/include"]
        compiler = os.environ.get("CXX", "c++")
        subprocess.run([compiler, *flags, "-xc++", "-", "-o", f"{folder}/peer.so"], input=SOURCE.encode(), check=True)
        library = ctypes.CDLL(f"{folder}/peer.so")
    library.solve.restype = ctypes.c_double
    return library


def arcs_of(tails, heads, capacities):
    return np.stack([part.ravel() for part in np.broadcast_arrays(tails, heads, capacities)], axis=1).astype("f8")


def segmentation(pull, coupling):
    """Each cell of the array is joined to its neighbours, and by its sign to the source or the sink."""
    nodes = np.arange(pull.size).reshape(pull.shape) + 2
    parts = [arcs_of(0, nodes[pull > 0], pull[pull > 0]), arcs_of(nodes[pull < 0], 1, -pull[pull < 0])]
    for axis in range(pull.ndim):
        first, second = np.delete(nodes, -1, axis), np.delete(nodes, 0, axis)
        parts += [arcs_of(first, second, coupling), arcs_of(second, first, coupling)]
    return np.concatenate(parts)


def camera(random, coupling):
    pixels = np.frombuffer((DATA / "signals/camera.pgm").read_bytes()[-512 * 512 :], "u1").reshape(512, 512)
    return segmentation(np.round(pixels - 128.0 + random.normal(0, 40, pixels.shape)), coupling)


def ball(random):
    radii = np.linalg.norm(np.indices((80, 80, 80)) - 40.0, axis=0)
    return segmentation(np.round(np.where(radii < 30, 20, -20) + random.normal(0, 100, radii.shape)), 30)


def layers(random):
    nodes = np.arange(256 * 256).reshape(256, 256) + 2
    tails = np.repeat(nodes[:-1], 3, axis=1)
    heads = nodes[1:, :1] + random.integers(256, size=tails.shape)
    inner = arcs_of(tails, heads, random.integers(1, 10_000, tails.shape))
    return np.concatenate([arcs_of(0, nodes[0], 30_000), inner, arcs_of(nodes[-1], 1, 30_000)])


def matching(random):
    left = np.arange(100_000) + 2
    pairs = arcs_of(random.choice(left, 400_000), random.choice(left, 400_000) + len(left), 1)
    return np.concatenate([arcs_of(0, left, 1), pairs, arcs_of(left + len(left), 1, 1)])


def cut(make, with_flows):
    arcs = make(np.random.default_rng(1))
    nodes = int(arcs[:, :2].max()) + 1
    native("load_flow", arcs, len(arcs), nodes)
    # The peer gets its best form: compressed rows, and one pair of arcs for each pair of nodes.
    tails, heads = arcs[:, 0].astype("i8"), arcs[:, 1].astype("i8")
    keys, places = np.unique(np.concatenate([tails * nodes + heads, heads * nodes + tails]), return_inverse=True)
    capacities = np.bincount(places[: len(arcs)], arcs[:, 2], len(keys))
    ends = np.stack(np.divmod(keys, nodes), axis=1).astype("u4")
    mates = np.searchsorted(keys, keys % nodes * nodes + keys // nodes)
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in (ends, capacities, mates)]
    boost().load(*pointers, ctypes.c_long(len(keys)), ctypes.c_long(nodes))

    def time_of(method):
        start = time.perf_counter()
        boost().solve(method)
        return time.perf_counter() - start

    method = min((0, 1), key=time_of)
    return Race(METHODS[method], partial(native, "flow", with_flows), partial(boost().solve, method), within(1e-12))


def races():
    inputs = [
        ("noisy camera, 512 x 512, coupling 20", partial(camera, coupling=20)),
        ("noisy camera, 512 x 512, coupling 200", partial(camera, coupling=200)),
        ("noisy ball, 80 x 80 x 80", ball),
        ("256 random layers of 256", layers),
        ("matching, 100k + 100k nodes", matching),
    ]
    for name, make in inputs:
        yield f"Flow, minimum cut, {name}", partial(cut, make, 0)
    for name, make in inputs[::3]:
        yield f"Flow, with each arc's flow, {name}", partial(cut, make, 1)
