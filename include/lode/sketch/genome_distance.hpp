// Compares genome sketches, in O(size) a pair, as Mash does (Ondov et al. 2016).
//
// The smallest hashes of the union are a sample of it, and the share j of them in both genomes
// estimates the Jaccard similarity. -log(2j / (1 + j)) / k then estimates the rate of mutation.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/sketch/genome.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct MashDistance : Estimate {
  /// Of the `sampled` smallest hashes of the union, those in both genomes.
  std::size_t shared = 0;
  std::size_t sampled = 0;
  double p_value = 1;  ///< Of sharing so many by chance, for random genomes of these lengths.
  /// False if nothing is shared. The value is then 1, and only `lower` informs.
  bool resolved = false;
  bool empty = false;  ///< Whether either sketch has no k-mer, so that nothing is known.
};

struct PairwiseOptions {
  double confidence = default_confidence;
  Integer threads = 0;
};

namespace detail {

/// What comparisons need of a sketch.
struct GenomeSample {
  template <Hasher H>
  explicit GenomeSample(const BasicGenomeSketch<H>& sketch)
      : hashes(sketch.hashes()),
        size(sketch.size()),
        k(static_cast<double>(sketch.k())),
        chance_of_kmer(
            1 / (1 + std::pow(4.0, k) / std::max(static_cast<double>(sketch.length()), 1.0))) {}

  /// Whether every k-mer is in the sample.
  [[nodiscard]] bool complete() const { return hashes.size() < size; }

  std::vector<std::uint64_t> hashes;
  std::size_t size;
  double k;
  double chance_of_kmer;
};

struct Overlap {
  std::size_t shared = 0;
  std::size_t sampled = 0;
};

/// Walks up to `most` hashes of the union, without branches on the values.
inline Overlap overlap(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b,
                       std::size_t most) {
  std::size_t i = 0;
  std::size_t j = 0;
  std::size_t steps = 0;
  for (; steps < most && i < a.size() && j < b.size(); ++steps) {
    const std::uint64_t from_a = a[i];
    i += static_cast<std::size_t>(from_a <= b[j]);
    j += static_cast<std::size_t>(b[j] <= from_a);
  }
  const std::size_t shared = i + j - steps;
  return {shared, std::min(most, a.size() + b.size() - shared)};
}

inline Estimate share_of(Overlap counts, bool exact, double confidence) {
  const Estimate share = estimate_share(counts.shared, counts.sampled, confidence);
  return exact && counts.sampled > 0 ? Estimate{share.value, share.value, share.value} : share;
}

inline MashDistance compare_genomes(const GenomeSample& a, const GenomeSample& b,
                                    double confidence) {
  const std::size_t most = std::min(a.size, b.size);
  const Overlap counts = overlap(a.hashes, b.hashes, most);
  if (a.hashes.empty() || b.hashes.empty()) return {{1, 0, 1}, 0, counts.sampled, 1, false, true};
  const Estimate jaccard = share_of(counts, counts.sampled < most, confidence);
  const auto distance = [&](double j) {
    return j == 0 ? 1 : std::min(std::log((1 + j) / (2 * j)) / a.k, 1.0);
  };
  const double both = a.chance_of_kmer * b.chance_of_kmer;
  const double by_chance = both / (a.chance_of_kmer + b.chance_of_kmer - both);
  return {{distance(jaccard.value), distance(jaccard.upper), distance(jaccard.lower)},
          counts.shared,
          counts.sampled,
          binomial_tail(counts.shared, counts.sampled, by_chance),
          counts.shared > 0,
          false};
}

template <class Sketches>
std::vector<GenomeSample> comparable_samples(const Sketches& sketches,
                                             const std::ranges::range_value_t<Sketches>& model) {
  std::vector<GenomeSample> samples;
  for (const auto& sketch : sketches) {
    model.require_comparable(sketch);
    samples.emplace_back(sketch);
  }
  return samples;
}

template <class T>
inline constexpr bool is_genome_sketch = false;
template <class H>
inline constexpr bool is_genome_sketch<BasicGenomeSketch<H>> = true;

}  // namespace detail

template <class R>
concept GenomeSketches =
    std::ranges::forward_range<const R> && detail::is_genome_sketch<std::ranges::range_value_t<R>>;

template <Hasher H>
MashDistance mash_distance(const BasicGenomeSketch<H>& a, const BasicGenomeSketch<H>& b,
                           double confidence = default_confidence) {
  a.require_comparable(b);
  return detail::compare_genomes(detail::GenomeSample(a), detail::GenomeSample(b), confidence);
}

/// Of the two sets of k-mers. With two empty sketches it is unknown: from 0 to 1.
template <Hasher H>
Estimate jaccard(const BasicGenomeSketch<H>& a, const BasicGenomeSketch<H>& b,
                 double confidence = default_confidence) {
  a.require_comparable(b);
  const std::size_t most = std::min(a.size(), b.size());
  const detail::Overlap counts = detail::overlap(a.hashes(), b.hashes(), most);
  return detail::share_of(counts, counts.sampled < most, confidence);
}

/// The share of a's k-mers that are in b. The bounds widen, up to 0 and 1, as a gets much smaller.
template <Hasher H>
Estimate containment(const BasicGenomeSketch<H>& a, const BasicGenomeSketch<H>& b,
                     double confidence = default_confidence) {
  a.require_comparable(b);
  detail::GenomeSample part(a);
  const detail::GenomeSample whole(b);
  const bool exact = part.complete() && whole.complete();
  if (!whole.complete()) {
    std::erase_if(part.hashes, [&](std::uint64_t hash) { return hash > whole.hashes.back(); });
  }
  const std::size_t shared =
      detail::overlap(part.hashes, whole.hashes, part.size + whole.size).shared;
  return detail::share_of({shared, part.hashes.size()}, exact, confidence);
}

/// Each pair once, in the order (0, 1), (0, 2), ..., (1, 2), ...
template <GenomeSketches Sketches>
std::vector<MashDistance> pairwise_distances(const Sketches& sketches,
                                             const PairwiseOptions& options = {}) {
  if (std::ranges::empty(sketches)) return {};
  const auto samples = detail::comparable_samples(sketches, *std::ranges::begin(sketches));
  const std::size_t n = samples.size();
  const std::size_t pairs = n * (n - 1) / 2;
  detail::require_memory("the distances", static_cast<double>(pairs) * sizeof(MashDistance));
  std::vector<MashDistance> distances(pairs);
  detail::parallel_for(
      n, detail::choose_threads(options.threads, pairs / 32), [&](std::size_t i, std::size_t) {
        MashDistance* next = distances.data() + i * (2 * n - i - 1) / 2;
        for (std::size_t j = i + 1; j < n; ++j) {
          *next++ = detail::compare_genomes(samples[i], samples[j], options.confidence);
        }
      });
  return distances;
}

/// From one sketch to each of many.
template <Hasher H, GenomeSketches Sketches>
std::vector<MashDistance> distances_to(const BasicGenomeSketch<H>& query,
                                       const Sketches& references,
                                       const PairwiseOptions& options = {}) {
  const detail::GenomeSample sample(query);
  // A view may make each sketch as it is asked for, and then they must be kept.
  using Sketch = BasicGenomeSketch<H>;
  constexpr bool stored =
      std::is_lvalue_reference_v<std::ranges::range_reference_t<const Sketches>>;
  const std::vector<std::conditional_t<stored, std::reference_wrapper<const Sketch>, Sketch>> all(
      std::from_range, references);
  std::vector<MashDistance> distances(all.size());
  const detail::Blocks blocks{all.size(), 16};
  detail::parallel_for(blocks.count(), detail::choose_threads(options.threads, blocks.count() / 2),
                       [&](std::size_t block, std::size_t) {
                         for (std::size_t i = blocks[block].first; i < blocks[block].end(); ++i) {
                           const Sketch& reference = all[i];
                           query.require_comparable(reference);
                           distances[i] = detail::compare_genomes(detail::GenomeSample(reference),
                                                                  sample, options.confidence);
                         }
                       });
  return distances;
}

}  // namespace lode::inline LODE_ISA
