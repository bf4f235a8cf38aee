#include <lode/core/random.hpp>

#include "programs/shell.hpp"

namespace {

struct RawObject {
  explicit RawObject(std::istream& in) : type(lode::detail::read_saved_type(in)) {
    lode::detail::read_exactly(in, lode::detail::read_number<std::uint64_t>(in), payload);
    in.ignore(8);
  }

  /// Changes a bit, or takes the first member out of what may be a list.
  void damage(lode::Random& random) {
    std::vector<std::size_t> counts;
    for (std::size_t i = 0; i + 16 <= payload.size(); ++i) {
      if (payload[i] != 0 && word_at(i) < 16) counts.push_back(i);
    }
    if (counts.empty() || random.below(2) == 0) {
      char& byte = payload[random.below(payload.size())];
      byte = static_cast<char>(byte ^ 1 << random.below(8));
      return;
    }
    const std::size_t place = counts[random.below(counts.size())];
    --payload[place];
    payload.erase(place + 8, word_at(place + 8) < 16 ? 8 + word_at(place + 8) : 8);
  }

  [[nodiscard]] std::uint64_t word_at(std::size_t place) const {
    return lode::ByteReader(std::string_view(payload).substr(place)).get<std::uint64_t>();
  }

  [[nodiscard]] std::string bytes() const {
    lode::ByteWriter out = lode::detail::write_saved_header(type, payload.size());
    const std::uint64_t checksum = lode::detail::saved_checksum(out.bytes(), payload);
    out.put_all(std::span<const char>(payload));
    out.put(checksum);
    return std::string(out.bytes());
  }

  lode::SavedType type;
  std::string payload;
};

}  // namespace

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

TEST_CASE("a program's own file that is damaged behind a right checksum is used or refused") {
  const test::Shell shell;
  shell.write("words.csv", "word\ncat\nthe\n");
  shell.write("pets.csv", "weight,sound\n30,woof\n4,purr\n");
  shell.write("four.csv", "a,b,c,d\n0,0,6,2\n");
  shell.write("two.csv", "x,y\n13,106\n");
  const std::vector<std::pair<std::string, std::string>> uses{
      {"factor-topics", "lode-factor topics words.csv -o - --model damaged.lode"},
      {"factor-nmf", "lode-factor nmf four.csv -o - --model damaged.lode"},
      {"factor-svd", "lode-factor svd two.csv -o - --model damaged.lode"},
      {"factor-recommend", "lode-factor recommend -o - --model damaged.lode"},
      {"tagger", "lode-infer hmm decode damaged.lode words.csv -o -"},
      {"learn-pets", "lode-learn predict damaged.lode pets.csv"},
      {"wavelet-file", "lode-wavelet restore damaged.lode -o -"}};
  lode::Random random(1);
  for (const auto& [fixture, command] : uses) {
    std::istringstream in(test::contents(test::fixture_path(fixture + "-v1.lode")));
    std::vector<RawObject> objects;
    while (in.peek() != EOF) objects.emplace_back(in);
    for (int trial = 0; trial <= 100; ++trial) {
      std::vector<RawObject> copy = objects;
      if (trial > 0) copy[random.below(copy.size())].damage(random);
      std::string file;
      for (const RawObject& object : copy) file += object.bytes();
      shell.write("damaged.lode", file);
      INFO(fixture << ", trial " << trial);
      CHECK(shell.status_of(command) <= (trial == 0 ? 0 : 1));
    }
  }
}
