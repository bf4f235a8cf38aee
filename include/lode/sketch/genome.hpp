// GenomeSketch keeps the smallest hashes of a genome's canonical k-mers, a uniform sample of them.
//
// Sketching is O(1) a base. Case is ignored, and a k-mer with any letter but A, C, G or T is
// skipped. genome_distance.hpp compares sketches. Ondov et al., "Mash: fast genome and metagenome
// distance estimation using MinHash" (2016).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/murmur3.hpp>
#include <lode/core/save.hpp>
#include <lode/sketch/detail/bottom_hashes.hpp>
#include <lode/sketch/detail/kmers.hpp>
#include <lode/sketch/detail/mash_kmers.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct GenomeSketchOptions {
  Integer k = 21;          ///< From 1 to 32.
  Integer size = 1000;     ///< The hashes to keep.
  Integer min_copies = 1;  ///< 2 or more leaves out the errors of sequencing reads.
  /// Reads overlap, so `length` is estimated. Implied by `min_copies` above 1.
  bool reads = false;
  Seed seed = 42;
};

template <Hasher H>
class BasicGenomeSketch {
 public:
  BasicGenomeSketch() : BasicGenomeSketch(GenomeSketchOptions{}) {}

  explicit BasicGenomeSketch(const GenomeSketchOptions& options)
      : hasher_(options.seed),
        k_(detail::checked("k", options.k, 1, 32)),
        reads_(options.reads || options.min_copies > 1),
        bottom_(detail::checked("size", options.size, 1, 1 << 28),
                static_cast<std::uint32_t>(detail::checked("min_copies", options.min_copies, 1))) {
    if (std::same_as<H, Murmur3> && seed() >> 32U != 0) {
      detail::fail("seed is ", seed(), "; Mash's seeds are below 2^32");
    }
  }

  /// The standard error of a Jaccard similarity is at most `error`.
  static BasicGenomeSketch with_error(double error, Integer k = 21) {
    return BasicGenomeSketch({.k = k,
                              .size = detail::to_integer(std::ceil(
                                  0.25 / std::pow(detail::checked_fraction("error", error), 2)))});
  }

  /// A sketch from the hashes that another tool kept of a genome of this length.
  static BasicGenomeSketch from_hashes(std::span<const std::uint64_t> hashes, std::uint64_t length,
                                       const GenomeSketchOptions& options) {
    BasicGenomeSketch sketch({.k = options.k, .size = options.size, .seed = options.seed});
    sketch.bottom_.add(hashes);
    sketch.bottom_.settle_after(std::numeric_limits<std::size_t>::max());
    sketch.bases_ = length;
    return sketch;
  }

  /// One record or read. No k-mer spans two calls.
  void insert_sequence(std::string_view sequence) {
    Scanner scanner;
    for (std::size_t first = 0; first + k_ <= sequence.size(); first += detail::kmers_a_scan) {
      const std::string_view piece = sequence.substr(first, detail::kmers_a_scan + k_ - 1);
      const detail::KmerScan scan = scanner.scan(piece, k_, hasher_, bottom_.limit());
      bottom_.add(scan.hashes);
      kmers_ += scan.valid;
      skipped_ += piece.size() - k_ + 1 - scan.valid;
    }
    bases_ += sequence.size();
    bottom_.settle_after(sequence.size());
  }

  /// More of the last record, starting again with its last k - 1 bases.
  void continue_sequence(std::string_view piece) {
    insert_sequence(piece);
    bases_ -= std::min(piece.size(), k_ - 1);
  }

  void insert(std::string_view sequence) { insert_sequence(sequence); }

  template <std::ranges::input_range Sequences>
    requires std::convertible_to<std::ranges::range_reference_t<Sequences>, std::string_view>
  void insert_all(Sequences&& sequences) {
    for (auto&& sequence : sequences) insert_sequence(sequence);
  }

  /// Makes this the sketch of both inputs, at the lower size. It keeps its name.
  void merge(const BasicGenomeSketch& other) {
    if (&other == this) return merge(BasicGenomeSketch(other));
    require_comparable(other);
    detail::require_same("min_copies", bottom_.min_copies(), other.bottom_.min_copies());
    bottom_.merge(other.bottom_);
    reads_ = reads_ || other.reads_;
    bases_ += other.bases_;
    kmers_ += other.kmers_;
    skipped_ += other.skipped_;
  }

  void require_comparable(const BasicGenomeSketch& other) const {
    detail::require_same("k", k_, other.k_);
    detail::require_same("seeds", seed(), other.seed());
  }

  /// The number of distinct k-mers with enough copies. Exact if they all fit.
  [[nodiscard]] Estimate estimate(double confidence = default_confidence) const {
    const std::vector<std::uint64_t> kept = hashes();
    const auto count = static_cast<double>(kept.size());
    if (kept.size() < size()) return detail::estimate_count_around(count, 0, count, confidence);
    const double share_of_all =
        std::ldexp(static_cast<double>(kept.back()) + 1, -static_cast<int>(Scanner::hash_bits(k_)));
    return detail::estimate_count_around(count / share_of_all, 1 / count, count, confidence);
  }

  /// The bases of a genome, or the estimated size of the genome behind reads.
  [[nodiscard]] std::uint64_t length() const {
    return reads_ ? static_cast<std::uint64_t>(std::min(estimate().value, 1e18)) : bases_;
  }

  /// Ascending.
  [[nodiscard]] std::vector<std::uint64_t> hashes() const { return bottom_.smallest(); }
  [[nodiscard]] std::size_t k() const { return k_; }
  [[nodiscard]] std::size_t size() const { return bottom_.size(); }
  [[nodiscard]] std::uint64_t seed() const { return hasher_.seed(); }
  /// The k-mers that were hashed, repeats included, and those that were skipped for another letter.
  [[nodiscard]] std::uint64_t kmers() const { return kmers_; }
  [[nodiscard]] std::uint64_t skipped_kmers() const { return skipped_; }
  [[nodiscard]] bool empty() const { return hashes().empty(); }
  [[nodiscard]] std::size_t memory_bytes() const { return sizeof *this + bottom_.heap_bytes(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  void set_name(std::string name) { name_ = std::move(name); }

  bool operator==(const BasicGenomeSketch& other) const {
    return k_ == other.k_ && seed() == other.seed() && bottom_ == other.bottom_;
  }

  static SavedType saved_type() { return {.kind = "genome", .hasher = std::string(H::name)}; }

  void write(ByteWriter& out) const {
    for (const std::uint64_t field : std::array<std::uint64_t, 8>{
             k_, size(), bottom_.min_copies(), reads_, seed(), bases_, kmers_, skipped_}) {
      out.put(field);
    }
    out.put_counted<char>(name_);
    bottom_.write(out);
  }

  static BasicGenomeSketch read(ByteReader& in, std::uint16_t /*version*/) {
    const auto next = [&] { return in.get<std::uint64_t>(); };
    BasicGenomeSketch sketch(
        {.k = next(), .size = next(), .min_copies = next(), .reads = next() != 0, .seed = next()});
    for (std::uint64_t* count : {&sketch.bases_, &sketch.kmers_, &sketch.skipped_}) *count = next();
    sketch.name_ = in.get_text();
    sketch.bottom_.read(in);
    return sketch;
  }

 private:
  using Scanner =
      std::conditional_t<std::same_as<H, Murmur3>, detail::MashScanner, detail::RollingScanner>;

  H hasher_;
  std::size_t k_;
  bool reads_;
  detail::BottomHashes bottom_;
  std::uint64_t bases_ = 0;
  std::uint64_t kmers_ = 0;
  std::uint64_t skipped_ = 0;
  std::string name_;
};

using GenomeSketch = BasicGenomeSketch<Xxh3>;
/// Has the same hashes as Mash, so it can be compared with Mash's sketches. A little slower.
using MashSketch = BasicGenomeSketch<Murmur3>;

}  // namespace lode::inline LODE_ISA
