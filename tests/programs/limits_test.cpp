#include "programs/shell.hpp"

TEST_CASE("a file that only claims to be huge is refused by name under a memory cap") {
  using namespace std::string_literals;
  const test::Shell shell;
  const auto npy = [](const std::string& shape) {
    std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (" + shape + ")}";
    header.resize(118, ' ');
    return "\x93NUMPY\x01\0\x76\0"s + header + "12345678";
  };
  const std::string market = "%%MatrixMarket matrix coordinate real general\n";
  const std::vector<std::array<std::string, 3>> claims{
      {"lode-graph stats", "nodes.mtx", market + "200000000 200000000 1\n1 2 3\n"},
      {"lode-graph stats", "entries.mtx", market + "9 9 900000000\n1 2 3\n"},
      {"lode-graph stats", "a.graph", "200000000 900000000\n2\n1\n"},
      {"lode-graph stats", "edges.txt", "# Nodes: 200000000 Edges: 1\n0 1\n"},
      {"lode-graph stats", "a.lode", "LODE\x01\x05graph\x01\0\0\0\0\0\0\0\0\x01\0\0\0abc"s},
      {"lode-factor svd", "sparse.mtx", market + "200000000 200000000 1\n1 2 3\n"},
      {"lode-factor tensor -k 1", "tensor.npy", npy("900, 900, 900")},
      {"lode-cluster kmeans -k 2", "rows.npy", npy("200000000, 4")},
      {"lode-cluster kmeans -k 2 --stream", "wide.npy", npy("4, 200000000")},
      {"lode-wavelet denoise", "binary.pgm", "P5 30000 30000 255\nabc"},
      {"lode-wavelet denoise", "plain.pgm", "P2 30000 30000 255\n1 2 3"},
      {"lode-infer uai", "variables.uai", "MARKOV 200000000 2 2"},
      {"lode-infer uai", "table.uai", "MARKOV 2 30000 30000 1 2 0 1 900000000 1 1"},
      {"lode-infer query", "a.bif", "variable a { type discrete [900000000] { y, n }; }"},
  };
  for (const auto& [command, name, bytes] : claims) {
    shell.write(name, bytes);
    CHECK_THAT(shell.complaint_of(lode::detail::concat("ulimit -d 300000 && ", command, ' ', name)),
               test::contains(name));
  }
}
