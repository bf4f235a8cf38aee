import gzip
import tempfile
import warnings
from functools import cache, partial

import igraph
import networkit
import numpy as np

from harness import DATA, Race, native, prepared, within

warnings.filterwarnings("ignore", module="igraph")
MILLION = 1_000_000


class Input:
    """One graph, as lode and each peer hold it."""

    def __init__(self, edge_count):
        self.nodes = int(native("graph_node_count"))
        self.edges = np.empty((int(edge_count), 2), np.uint32)
        self.directed = bool(native("graph_list_edges", self.edges))

    def for_lode(self):
        return native("graph_build", self.nodes, self.edges, len(self.edges), self.directed)

    def for_igraph(self):
        return igraph.Graph(self.nodes, self.edges, self.directed)

    def for_networkit(self):
        ends = tuple(np.ascontiguousarray(self.edges.T, np.uint64))
        return networkit.GraphFromCoo(ends, self.nodes, directed=self.directed)


def lfr(nodes, mixing):
    networkit.setSeed(1, True)
    generator = networkit.generators.LFRGenerator(nodes)
    generator.generatePowerlawDegreeSequence(20, 200, -2)
    generator.generatePowerlawCommunitySizeSequence(50, 1000, -1)
    generator.setMu(mixing)
    edges = np.array(list(generator.generate().iterEdges()), np.uint32)
    return native("graph_build", nodes, edges, len(edges), False)


def public(name):
    data = (DATA / "graphs" / name).read_bytes()
    with tempfile.NamedTemporaryFile(suffix=name.removesuffix(".gz")) as file:
        file.write(gzip.decompress(data) if name.endswith(".gz") else data)
        file.flush()
        return native("graph_read", file.name.encode())


MAKERS = {
    "directed G(n,p)": partial(native, "graph_gnp", MILLION, 1e-5, True),
    "preferential": partial(native, "graph_preferential", MILLION, 10),
    "Kronecker 20": partial(native, "graph_rmat", 20, 16 << 20),
    "LFR 500k": partial(lfr, 500_000, 0.3),
    "LFR 200k, mixing 0.55": partial(lfr, 200_000, 0.55),
    "karate": partial(public, "karate.mtx"),
    "polblogs": partial(public, "polblogs.gml.gz"),
    "wiki-Vote": partial(public, "wiki-Vote.txt.gz"),
    "power": partial(public, "power.graph"),
    "astro-ph": partial(public, "astro-ph.graph.gz"),
    "mdual": partial(public, "mdual.graph.gz"),
}


@cache
def _made(name):
    return Input(MAKERS[name]())


def use(name):
    _made(name).for_lode()
    return _made(name)


def generate(peer, entry, arguments, make):
    count = igraph.Graph.ecount if peer == "igraph" else networkit.Graph.numberOfEdges
    return Race(peer, lambda: native(entry, *arguments), lambda: count(make()), within(0.01))


def generators():
    models, degrees = networkit.generators, np.full(MILLION, 20)
    yield "G(n,p)", "NetworKit", "graph_gnp", (MILLION, 2e-5, False), (
        lambda: models.ErdosRenyiGenerator(MILLION, 2e-5).generate())
    yield "Preferential attachment", "NetworKit", "graph_preferential", (MILLION, 10), (
        lambda: models.BarabasiAlbertGenerator(10, MILLION, sequential=False).generate())
    yield "Configuration model", "igraph", "graph_configuration", (degrees, MILLION), (
        lambda: igraph.Graph.Degree_Sequence(degrees.tolist(), method="configuration"))
    yield "Watts-Strogatz", "NetworKit", "graph_small_world", (MILLION, 20, 0.1), (
        lambda: models.WattsStrogatzGenerator(MILLION, 10, 0.1).generate())


def build(name):
    graph = use(name)
    return Race("NetworKit", graph.for_lode, lambda: graph.for_networkit().numberOfEdges(), within(0))


def read(name):
    graph, file = use(name), tempfile.NamedTemporaryFile(suffix=".txt")
    graph.for_igraph().write_edgelist(file.name)
    reader = networkit.graphio.EdgeListReader(" ", 0, directed=graph.directed)
    return Race("NetworKit", lambda: native("graph_read", file.name.encode()),
                lambda: reader.read(file.name).numberOfEdges(), within(0))


def scored(entry, graph, *arguments):
    scores = np.empty(graph.nodes)
    native(entry, *arguments, scores)
    return scores


def same_shares(tolerance):
    return lambda ours, theirs: np.abs(ours / ours.sum() - theirs / np.sum(theirs)).sum() < tolerance


def pagerank(name, peer):
    """Both stop at an error of about 1e-8. NetworKit's own tolerance is on the last change."""
    graph = use(name)
    theirs = graph.for_igraph() if peer == "igraph" else graph.for_networkit()

    def networkit_scores():
        sinks = networkit.centrality.SinkHandling
        handling = sinks.DistributeSinks if graph.directed else sinks.NoSinkHandling
        rank = networkit.centrality.PageRank(theirs, 0.85, 1e-8, distributeSinks=handling)
        rank.norm = networkit.centrality.Norm.L1_NORM
        return rank.run().scores()

    scores = np.empty(graph.nodes)
    ours = prepared("graph_pagerank", 1e-8, scores)
    return Race(peer, lambda: (ours(), scores)[1],
                theirs.pagerank if peer == "igraph" else networkit_scores, same_shares(1e-7))


def hits(name):
    graph = use(name)
    return Race("igraph", lambda: scored("graph_hits", graph), graph.for_igraph().authority_score,
                same_shares(1e-7))


def as_good(ours, theirs):
    return ours >= theirs - 0.001


def against_leiden(name):
    """One run's modularity varies by about 0.001 on either side, so means are compared."""
    graph = use(name).for_igraph()
    theirs = lambda: graph.community_leiden("modularity").modularity
    seeds = range(10)
    return Race("igraph", partial(native, "graph_leiden", 0), theirs,
                lambda *_: as_good(np.mean([native("graph_leiden", seed) for seed in seeds]),
                                   np.mean([theirs() for _ in seeds])))


def against_plm(name):
    graph = use(name).for_networkit()
    quality = partial(networkit.community.Modularity().getQuality, G=graph)
    return Race("NetworKit PLM", partial(native, "graph_leiden", 0),
                lambda: networkit.community.PLM(graph).run().getPartition(),
                lambda ours, theirs: as_good(ours, quality(theirs)))


def strong_count(graph):
    return networkit.components.StronglyConnectedComponents(graph).run().numberOfComponents()


def component_count(graph):
    return networkit.components.ParallelConnectedComponents(graph).run().numberOfComponents()


def measure(peer, entry, call, agree, name):
    theirs = use(name).for_igraph() if peer == "igraph" else use(name).for_networkit()
    return Race(peer, partial(native, entry), partial(call, theirs), agree)


# For each title: the peer, lode's entry, the peer's call, the test of agreement, and the graphs.
MEASURES = {
    "Greedy modularity": ("igraph", "graph_greedy",
                          lambda g: g.community_fastgreedy().as_clustering().modularity,
                          as_good, ("power", "astro-ph")),
    "Spectral bisection": ("igraph", "graph_spectral",
                           lambda g: g.community_leading_eigenvector().modularity,
                           as_good, ("karate",)),
    "Strong components": ("NetworKit", "graph_components", strong_count, within(0),
                          ("directed G(n,p)", "wiki-Vote")),
    "Components": ("NetworKit", "graph_components", component_count, within(0),
                   ("preferential", "mdual")),
    "Breadth-first search": ("NetworKit", "graph_eccentricity",
                             lambda g: networkit.distance.Eccentricity.getValue(g, 0)[1],
                             within(0), ("preferential", "mdual")),
    "Clustering": ("igraph", "graph_clustering",
                   lambda g: g.transitivity_avglocal_undirected("zero"),
                   within(1e-9), ("preferential", "astro-ph")),
    "Mean separation": ("igraph", "graph_separation", igraph.Graph.average_path_length,
                        within(1e-9), ("power", "wiki-Vote")),
    "Diameter": ("igraph", "graph_diameter", igraph.Graph.diameter, within(0),
                 ("power", "wiki-Vote")),
}


def races():
    for model, *race in generators():
        yield f"{model}, 1M nodes, 10M edges", partial(generate, *race)
    yield "Graph from edges: directed G(n,p)", partial(build, "directed G(n,p)")
    yield "Graph from a text file: directed G(n,p)", partial(read, "directed G(n,p)")
    for name in ("directed G(n,p)", "preferential", "Kronecker 20", "mdual"):
        yield f"PageRank: {name}", partial(pagerank, name, "NetworKit")
    for name in ("wiki-Vote", "polblogs", "karate"):
        yield f"PageRank: {name}", partial(pagerank, name, "igraph")
    for name in ("directed G(n,p)", "wiki-Vote", "polblogs"):
        yield f"HITS: {name}", partial(hits, name)
    for name in ("LFR 500k", "LFR 200k, mixing 0.55", "astro-ph", "mdual"):
        yield f"Leiden: {name}", partial(against_plm, name)
    for name in ("karate", "power", "astro-ph", "mdual"):
        yield f"Leiden: {name}", partial(against_leiden, name)
    for title, (*race, names) in MEASURES.items():
        for name in names:
            yield f"{title}: {name}", partial(measure, *race, name)
