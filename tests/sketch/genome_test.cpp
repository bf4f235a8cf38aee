#include <lode/core/random.hpp>
#include <lode/io/mash_json.hpp>
#include <lode/io/sequences.hpp>
#include <lode/sketch/genome_distance.hpp>

#include "support/coverage.hpp"
#include "support/test.hpp"

#include <map>
#include <ranges>

using lode::GenomeSketch;
using lode::MashSketch;

namespace {

std::string random_bases(std::size_t count, lode::Seed seed, std::string_view alphabet = "ACGT") {
  lode::Random random(seed);
  std::string bases(count, ' ');
  for (char& base : bases) base = alphabet[random.below(alphabet.size())];
  return bases;
}

std::string reverse_complement(const std::string& bases) {
  std::string other(bases.rbegin(), bases.rend());
  for (char& base : other) base = "TGCA"[std::string_view("ACGT").find(base)];
  return other;
}

template <class Sketch = GenomeSketch>
Sketch sketch_of(const std::string& bases, const lode::GenomeSketchOptions& options = {}) {
  Sketch sketch(options);
  sketch.insert_sequence(bases);
  return sketch;
}

/// How often each canonical k-mer's hash occurs, worked out one k-mer at a time.
template <class Sketch>
std::map<std::uint64_t, int> hash_counts(std::string bases, std::size_t k) {
  for (char& base : bases) base = static_cast<char>(std::toupper(base));
  std::map<std::uint64_t, int> counts;
  for (std::size_t i = 0; i + k <= bases.size(); ++i) {
    std::string kmer = bases.substr(i, k);
    if (kmer.find_first_not_of("ACGT") != std::string::npos) continue;
    kmer = std::min(kmer, reverse_complement(kmer));
    std::uint64_t packed = 0;
    for (const char base : kmer) packed = 4 * packed + std::string_view("ACGT").find(base);
    const std::uint64_t mash =
        lode::hash(kmer, lode::Murmur3(42)).low & (k <= 16 ? 0xFFFF'FFFF : ~std::uint64_t{0});
    ++counts[std::same_as<Sketch, MashSketch> ? mash : lode::hash(packed, lode::Xxh3(42))];
  }
  return counts;
}

/// Two sketches of 1000 hashes that share `shared` of the union's smallest.
lode::MashDistance distance_sharing(std::uint64_t shared) {
  std::vector<std::uint64_t> a;
  std::vector<std::uint64_t> b;
  for (std::uint64_t i = 0; i < 1000; ++i) {
    a.push_back(2 * i);
    b.push_back(2 * i + (i < shared ? 0 : 1));
  }
  return lode::mash_distance(MashSketch::from_hashes(a, 1'000'000, {}),
                             MashSketch::from_hashes(b, 1'000'000, {}));
}

MashSketch sketch_files(std::initializer_list<const char*> names, bool reads) {
  MashSketch sketch({.reads = reads});
  for (const std::string name : names) {
    std::istringstream in(test::contents(test::data_path("genomes/" + name)));
    for (lode::SequenceReader reader(in); reader.next();) sketch.insert_sequence(reader.sequence());
  }
  return sketch;
}

}  // namespace

TEST_CASE("MurmurHash3 passes SMHasher's verification") {
  std::string key;
  std::string hashes;
  for (std::uint64_t length = 0; length < 256; ++length) {
    const lode::Hash128 hash = lode::Murmur3(256 - length)(key);
    hashes.append(reinterpret_cast<const char*>(&hash), sizeof hash);
    key += static_cast<char>(length);
  }
  CHECK(static_cast<std::uint32_t>(lode::Murmur3(0)(hashes).low) == 0x6384'BA69);
}

TEMPLATE_TEST_CASE("M1: sketches equal brute force for every k, with lower case and other letters",
                   "", GenomeSketch, MashSketch) {
  for (std::size_t k = 1; k <= 32; ++k) {
    for (const std::size_t length : {k - 1, k, k + 70, std::size_t{4200}}) {
      // Runs of A and T alone make k-mers that start as their reverse complements do.
      std::string bases = random_bases(length, k, k % 2 == 0 ? "ACGTacgt" : "AT");
      for (std::size_t i = 90; i < length; i += 1 + 7 * i % 400) bases[i] = "NnRU- \n"[i % 7];
      const auto counts = hash_counts<TestType>(bases, k);
      for (const int copies : {1, 2}) {
        const std::size_t size = k % 3 == 0 ? 50 : 5000;
        std::vector<std::uint64_t> expected;
        std::uint64_t kmers = 0;
        for (const auto& [hash, count] : counts) {
          if (count >= copies && expected.size() < size) expected.push_back(hash);
          kmers += static_cast<std::uint64_t>(count);
        }
        const auto sketch =
            sketch_of<TestType>(bases, {.k = k, .size = size, .min_copies = copies});
        CAPTURE(k, length, copies);
        CHECK((sketch.hashes() == expected));
        CHECK(sketch.kmers() == kmers);
        CHECK(sketch.skipped_kmers() == length + 1 - k - kmers);
      }
    }
  }
}

TEST_CASE("a small Mash sketch of many k-mers, whose strands often start alike, is exact") {
  const std::string bases = random_bases(20'000, 5, "AT");
  for (const std::size_t k : {17U, 21U, 32U}) {
    const auto counts = hash_counts<MashSketch>(bases, k);
    const auto smallest = counts | std::views::keys | std::views::take(30);
    CHECK(
        std::ranges::equal(sketch_of<MashSketch>(bases, {.k = k, .size = 30}).hashes(), smallest));
  }
}

TEST_CASE("M1: the reverse complement is at distance 0, and no k-mer spans two records") {
  const std::string bases = random_bases(30'000, 1);
  const lode::MashDistance distance =
      lode::mash_distance(sketch_of(bases), sketch_of(reverse_complement(bases)));
  CHECK((distance.value == 0 && !std::signbit(distance.value) && distance.shared == 1000));
  GenomeSketch records;
  records.insert_all(std::vector{bases.substr(0, 20), bases.substr(20, 20)});
  CHECK(records.empty());
}

TEST_CASE("M2: distances follow from the shared hashes") {
  CHECK(distance_sharing(440).value == Approx(0.0234513).epsilon(1e-5));
  CHECK(distance_sharing(1).value == Approx(0.295981).epsilon(1e-5));
  const lode::MashDistance none = distance_sharing(0);
  CHECK((none.value == 1 && !none.resolved && none.sampled == 1000 && none.p_value == 1));
  CHECK((none.lower > 0.2 && none.lower < 0.3));
}

TEST_CASE("M3: small sets are exact, sizes may differ, and empty sketches are flagged") {
  const std::string bases = random_bases(20'000, 2);
  const GenomeSketch a = sketch_of(bases.substr(0, 120));
  const GenomeSketch b = sketch_of(bases.substr(50, 120));
  CHECK(lode::jaccard(a, b) == lode::Estimate{1.0 / 3, 1.0 / 3, 1.0 / 3});
  CHECK(lode::containment(a, b) == lode::Estimate{0.5, 0.5, 0.5});
  CHECK(a.estimate() == lode::Estimate{100, 100, 100});
  CHECK(lode::mash_distance(sketch_of(bases), sketch_of(bases, {.size = 77})).sampled == 77);
  const lode::MashDistance of_empty = lode::mash_distance(sketch_of("ACGT"), sketch_of("ACGT"));
  CHECK((of_empty.empty && of_empty.value == 1));
  CHECK_ERROR("k 21 and 15", lode::mash_distance(a, sketch_of(bases, {.k = 15})));
  CHECK_ERROR("seeds 42 and 1", lode::mash_distance(a, sketch_of(bases, {.seed = 1})));
}

TEST_CASE("M4: similarity, containment and counts have honest, tight bounds") {
  const std::string bases = random_bases(12'020, 3);
  std::array<test::Coverage, 3> coverages;
  for (int seed = 0; seed < 400; ++seed) {
    const GenomeSketch small = sketch_of(bases.substr(0, 3020), {.size = 300, .seed = seed});
    const GenomeSketch large = sketch_of(bases.substr(1000), {.size = 300, .seed = seed});
    coverages[0].add(lode::mash_distance(small, large), -std::log(2.0 / 7) / 21);
    coverages[1].add(lode::containment(small, large), 2.0 / 3);
    coverages[2].add(large.estimate(), 11'000);
  }
  for (const test::Coverage& coverage : coverages) {
    CHECK(coverage.honest());
    CHECK(coverage.half_width() < 2.6 * coverage.rms_error());
  }
  CHECK(lode::containment(sketch_of(bases.substr(0, 22)), sketch_of(bases, {.size = 10})) ==
        lode::Estimate{0, 0, 1});
}

TEST_CASE("shards of reads merge, and save, into exactly the sketch of one pass") {
  const std::string genome = random_bases(20'000, 4);
  const lode::GenomeSketchOptions options{.size = 100, .min_copies = 3};
  lode::Random random(5);
  GenomeSketch whole(options);
  std::vector<GenomeSketch> shards(4, whole);
  for (std::size_t i = 0; i < 3000; ++i) {
    const std::string read =
        i % 3 == 0 ? random_bases(100, i) : genome.substr(random.below(19'900), 100);
    whole.insert_sequence(read);
    shards[i % 4].insert_sequence(read);
  }
  const auto path = test::fixture_path("genome-v1.lode");
  auto total = lode::load<GenomeSketch>(path);
  CHECK((total == shards[0]));
  for (std::size_t i = 1; i < 4; ++i) {
    total.merge(test::loaded<GenomeSketch>(test::saved(shards[i])));
  }
  CHECK((test::saved(total) == test::saved(whole)));
  CHECK(lode::containment(whole, sketch_of(genome)).value == 1);
  CHECK_ERROR("min_copies 3 and 1", total.merge(GenomeSketch()));
}

TEST_CASE("all pairs come once, in order, the same on any threads") {
  const std::string bases = random_bases(9000, 6);
  std::vector<GenomeSketch> sketches;
  for (std::size_t first = 0; first < 6000; first += 200) {
    sketches.push_back(sketch_of(bases.substr(first, 3000), {.size = 200}));
  }
  std::vector<double> expected;
  for (std::size_t i = 0; i < sketches.size(); ++i) {
    for (std::size_t j = i + 1; j < sketches.size(); ++j) {
      expected.push_back(lode::mash_distance(sketches[i], sketches[j]).value);
    }
  }
  for (const int threads : {1, 5}) {
    CHECK(std::ranges::equal(lode::pairwise_distances(sketches, {.threads = threads}), expected, {},
                             &lode::MashDistance::value));
  }
  CHECK(lode::distances_to(sketches[0], sketches)[3].value == expected[2]);
}

TEST_CASE("hashes and distances equal Mash's own", "[data]") {
  const auto genomes = lode::read_mash_json(test::data_path("genomes/mash/genomes.json"));
  const MashSketch reads = sketch_files({"mash/reads1.fastq.gz", "mash/reads2.fastq.gz"}, true);
  REQUIRE(genomes.size() == 3);
  CHECK((sketch_files({"ecoli_MG1655-K12.fasta.gz"}, false).hashes() == genomes[0].hashes()));
  CHECK((reads.hashes() ==
         lode::read_mash_json(test::data_path("genomes/mash/reads.json"))[0].hashes()));
  CHECK(reads.length() == 502'359);
  CHECK(lode::mash_distance(genomes[0], genomes[1]).value == Approx(0.0222766).epsilon(1e-5));
  std::ostringstream table;
  for (const MashSketch& genome : genomes) {
    const lode::MashDistance d = lode::mash_distance(genome, reads);
    table << genome.name() << "\treads\t" << d.value << '\t' << d.p_value << '\t' << d.shared << '/'
          << d.sampled << '\n';
  }
  CHECK(table.str() == test::contents(test::data_path("genomes/mash/genomes.dist")));
}

TEST_CASE("distances can be taken to sketches that a view makes as it goes") {
  const auto sketch_of = [](int seed) {
    GenomeSketch sketch;
    sketch.insert_sequence(random_bases(3000, seed));
    return sketch;
  };
  const auto found =
      lode::distances_to(sketch_of(1), std::views::iota(0, 3) | std::views::transform(sketch_of));
  CHECK(std::array{found[0].value, found[1].value, found[2].value} == std::array{1.0, 0.0, 1.0});
}
