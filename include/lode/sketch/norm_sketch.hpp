// NormSketch gives the p-norm, for 0 < p <= 2, of a vector that arrives as signed changes.
//
// It keeps projections of the vector on random p-stable directions. The median of their magnitudes
// is the norm times a known constant. An update touches all O(1 / (p epsilon)^2) of them, so for
// p = 2 AmsSketch is much faster. Indyk, "Stable distributions, pseudorandom generators,
// embeddings, and data stream computation" (2006).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/save.hpp>
#include <lode/core/simd.hpp>
#include <lode/sketch/detail/stable_law.hpp>
#include <lode/sketch/detail/turnstile.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct NormSketchOptions {
  double p = 1;
  double epsilon = 0.1;  ///< The norm is within this share of the truth ...
  double delta = 0.05;   ///< ... except with about this probability.
  Seed seed = 0;
};

template <Hasher H>
class BasicNormSketch : public detail::TurnstileUpdates<BasicNormSketch<H>> {
 public:
  BasicNormSketch() : BasicNormSketch(NormSketchOptions{}) {}

  explicit BasicNormSketch(const NormSketchOptions& options)
      : BasicNormSketch(options.p, options.seed) {
    const double z =
        detail::normal_half_width(1 - detail::checked_fraction("delta", options.delta));
    const double slope = (law_.log_quantile(0.55) - law_.log_quantile(0.45)) / 0.1;
    const double count = std::pow(
        z * slope / 2 / std::log1p(detail::checked_fraction("epsilon", options.epsilon)), 2);
    const std::size_t size = detail::checked("the number of projections for this p and epsilon",
                                             detail::to_integer(count + 1), 1, 1 << 24);
    projections_.assign(detail::round_up(size, 16), 0);
    peaks_ = projections_;
  }

  void merge(const BasicNormSketch& other) { combine(other, std::plus{}); }
  /// Makes this the sketch of the difference, whose norm is the distance between the vectors.
  void subtract(const BasicNormSketch& other) { combine(other, std::minus{}); }

  /// Deleting much more than remains leaves rounding errors, and widens the bounds.
  [[nodiscard]] Estimate norm(double confidence = default_confidence) const {
    const auto count = static_cast<double>(projections_.size());
    const double reach = detail::normal_half_width(confidence) * std::sqrt(count) / 2 + 0.5;
    const double rounding = 0x1p-50 * std::sqrt(static_cast<double>(updates_));
    std::vector<double> sizes(projections_.size());
    const auto size_at_rank = [&](double rank, double side) {
      for (std::size_t j = 0; j < sizes.size(); ++j) {
        const double size = std::abs(projections_[j]);
        const double error = rounding * peaks_[j];
        sizes[j] = size <= error && side <= 0 ? 0 : size + side * error;
      }
      const auto chosen = sizes.begin() + std::lround(std::clamp(rank, 0.0, count - 1));
      std::ranges::nth_element(sizes, chosen);
      return *chosen * std::exp(-log_median_);
    };
    const double middle = (count - 1) / 2;
    const Estimate norm{size_at_rank(middle, 0), size_at_rank(middle - reach, -1),
                        size_at_rank(middle + reach, 1)};
    if (std::log(norm.upper + 1) + log_median_ > detail::StableLaw::largest_log - 20) {
      detail::fail("the norm for p = ", p(),
                   " is beyond 1e160; expected a larger p or smaller changes");
    }
    return norm;
  }

  [[nodiscard]] double p() const { return law_.p(); }
  [[nodiscard]] std::size_t projections() const { return projections_.size(); }
  [[nodiscard]] std::uint64_t seed() const { return hasher_.seed(); }
  /// Whether there has been no update. Changes that cancel leave rounding errors.
  [[nodiscard]] bool empty() const { return updates_ == 0; }
  [[nodiscard]] std::size_t memory_bytes() const { return sizeof *this + 16 * projections_.size(); }

  bool operator==(const BasicNormSketch& other) const {
    return seed() == other.seed() && p() == other.p() && projections_ == other.projections_;
  }

  static SavedType saved_type() { return {.kind = "p-norm", .hasher = std::string(H::name)}; }

  void write(ByteWriter& out) const {
    out.put(p());
    for (const std::uint64_t field : {seed(), updates_, std::uint64_t{projections_.size() / 16}}) {
      out.put(field);
    }
    out.put_all<double>(projections_);
    out.put_all<double>(peaks_);
  }

  static BasicNormSketch read(ByteReader& in, std::uint16_t /*version*/) {
    const auto p = in.get<double>();
    BasicNormSketch sketch(p, in.get<std::uint64_t>());
    sketch.updates_ = in.get<std::uint64_t>();
    const std::size_t count = 16 * in.get_within<std::uint64_t>("projection count", 1, 1 << 20);
    sketch.projections_ = detail::read_finite(in, count);
    sketch.peaks_ = detail::read_finite(in, count);
    return sketch;
  }

 private:
  friend detail::TurnstileUpdates<BasicNormSketch>;

  static double checked_p(double p) {
    if (!detail::is_finite(p) || p <= 0 || p > 2) {
      detail::fail("p is ", p, "; expected a number above 0 and at most 2");
    }
    return p;
  }

  BasicNormSketch(double p, std::uint64_t seed)
      : hasher_(seed), law_(checked_p(p)), log_median_(law_.log_quantile(0.5)) {}

  template <class Key>
  void add(const Key& index, double change) {
    project(detail::low_word(lode::hash(index, hasher_)), change);
  }

  /// An update is costly, so those of one index are added up first.
  template <class ForEach>
  void add_many(ForEach for_each) {
    std::unordered_map<std::uint64_t, std::size_t> places;
    std::vector<std::pair<std::uint64_t, double>> sums;
    const auto flush = [&] {
      for (const auto& [hash, change] : sums) {
        if (change != 0) project(hash, change);
      }
      places.clear();
      sums.clear();
    };
    for_each([&](const auto& index, double change) {
      const std::uint64_t hash = detail::low_word(lode::hash(index, hasher_));
      const auto [place, is_new] = places.try_emplace(hash, sums.size());
      if (is_new) sums.emplace_back(hash, 0);
      sums[place->second].second += change;
      if (sums.size() == 1U << 18U) flush();
    });
    flush();
  }

  [[gnu::flatten]] void project(std::uint64_t hash, double change) {
    using Words = simd::Batch<std::uint64_t>;
    using Batch = simd::Batch<double>;
    static constexpr std::array<std::uint64_t, 8> steps{0, 1, 2, 3, 4, 5, 6, 7};
    ++updates_;
    for (std::size_t j = 0; j < projections_.size(); j += Batch::size) {
      const Batch term = law_.draw(simd::load(steps.data()) + Words(hash + j)) * Batch(change);
      const Batch sum = simd::load(&projections_[j]) + term;
      sum.store_unaligned(&projections_[j]);
      xsimd::max(simd::load(&peaks_[j]), xsimd::abs(sum)).store_unaligned(&peaks_[j]);
    }
  }

  template <class Operation>
  void combine(const BasicNormSketch& other, Operation operation) {
    detail::require_same("seeds", seed(), other.seed());
    detail::require_same("p", p(), other.p());
    detail::require_same("projection counts", projections(), other.projections());
    updates_ += other.updates_;
    simd::combine<double>(projections_, other.projections_, operation);
    simd::combine<double>(peaks_, other.peaks_, std::plus{});
  }

  H hasher_;
  detail::StableLaw law_;
  double log_median_;
  std::uint64_t updates_ = 0;
  detail::Buffer<double> projections_;
  detail::Buffer<double>
      peaks_;  ///< The most that each projection has been, which scales its rounding error.
};

using NormSketch = BasicNormSketch<Xxh3>;

}  // namespace lode::inline LODE_ISA
