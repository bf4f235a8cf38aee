// Rows of counters to which an index adds its change, times a random sign, in one bucket a row.
//
// Signs and buckets come from a random cubic over the field of 2^61 - 1 elements, so those of any
// four indices are independent. That is what the variance bounds of AMS and Count Sketch need.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/random.hpp>
#include <lode/core/serial.hpp>
#include <lode/core/simd.hpp>
#include <lode/sketch/detail/turnstile.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::uint64_t field_size = (std::uint64_t{1} << 61U) - 1;
inline constexpr std::size_t most_signed_rows = 63;

/// For a value below 2^124.
[[gnu::always_inline]] inline std::uint64_t reduce(__uint128_t value) {
  std::uint64_t folded =
      (static_cast<std::uint64_t>(value) & field_size) + static_cast<std::uint64_t>(value >> 61U);
  folded = (folded & field_size) + (folded >> 61U);
  return folded >= field_size ? folded - field_size : folded;
}

/// An index as a field element x, with its square and cube.
struct Powers {
  explicit Powers(std::uint64_t hash)
      : x(reduce(hash)),
        square(reduce(__uint128_t{x} * x)),
        cube(reduce(__uint128_t{square} * x)) {}

  std::uint64_t x;
  std::uint64_t square;
  std::uint64_t cube;
};

struct SignedBucket {
  std::size_t bucket;
  double sign;
};

class SignedHash {
 public:
  explicit SignedHash(Random& random) {
    for (std::uint64_t& coefficient : coefficients_) coefficient = random.below(field_size);
  }

  [[gnu::always_inline]] SignedBucket operator()(const Powers& index, std::size_t buckets) const {
    const auto [a, b, c, d] = coefficients_;
    const std::uint64_t value = reduce(a + __uint128_t{b} * index.x +
                                       __uint128_t{c} * index.square + __uint128_t{d} * index.cube);
    return {multiply_wide(value << 3U, buckets).high,
            std::bit_cast<double>(std::bit_cast<std::uint64_t>(1.0) | value << 63U)};
  }

 private:
  std::array<std::uint64_t, 4> coefficients_{};
};

inline double median_of(std::span<double> values) {
  // Without branches, which on so few values would mostly be mispredicted.
  for (std::size_t end = 1; end < values.size(); ++end) {
    double rising = values[end];
    for (double& value : values.first(end)) {
      rising = std::max(std::exchange(value, std::min(value, rising)), rising);
    }
    values[end] = rising;
  }
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// How often each of `rows` may fail, if their median may fail with probability `delta`.
inline double row_failure_allowed(std::size_t rows, double delta) {
  return std::exp(
      bisect(std::log(delta / static_cast<double>(rows)) - 1, 0, [&](double log_chance) {
        return binomial_tail((rows + 1) / 2, rows, std::exp(log_chance)) > delta;
      }));
}

struct SignedShape {
  Integer width;
  Integer depth;
};

/// The smallest table whose median is off with probability at most `delta`, when by Chebyshev's
/// inequality one row is off with probability `spread` / width.
inline SignedShape smallest_signed_table(double spread, double delta) {
  checked_fraction("delta", delta);
  const auto width_for = [&](std::size_t rows) {
    return std::ceil(spread / row_failure_allowed(rows, delta));
  };
  std::size_t rows = 1;
  while (rows < most_signed_rows && width_for(rows + 2) * static_cast<double>(rows + 2) <
                                        width_for(rows) * static_cast<double>(rows)) {
    rows += 2;
  }
  return {to_integer(width_for(rows)), rows};
}

class SignedTable {
 public:
  SignedTable(SignedShape shape, std::uint64_t seed) : width_(checked("width", shape.width, 1)) {
    const std::size_t depth = checked("depth", shape.depth, 1, most_signed_rows);
    require_memory("the counters", 8 * static_cast<double>(width_ * depth));
    Random random(seed, 1);
    for (std::size_t row = 0; row < depth; ++row) hashes_.emplace_back(random);
    counters_.assign(width_ * depth, 0);
  }

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t depth() const { return hashes_.size(); }
  [[nodiscard]] bool is_zero() const { return largest_magnitude<double>(counters_) == 0; }
  [[nodiscard]] std::size_t heap_bytes() const {
    return 8 * counters_.size() + sizeof(SignedHash) * depth();
  }

  [[gnu::always_inline]] void add(std::uint64_t hash, double change) {
    const Powers index(hash);
    double* row = counters_.data();
    for (const SignedHash& place : hashes_) {
      const auto [bucket, sign] = place(index, width_);
      row[bucket] += sign * change;
      row += width_;
    }
  }

  void require_same_shape(const SignedTable& other) const {
    require_same("widths", width_, other.width_);
    require_same("depths", depth(), other.depth());
  }

  template <class Operation>
  void combine(const SignedTable& other, Operation operation) {
    require_same_shape(other);
    simd::combine<double>(counters_, other.counters_, operation);
  }

  /// The median over the rows of the signed counter of an index.
  [[nodiscard]] double entry(std::uint64_t hash) const {
    const Powers index(hash);
    return median_over_rows([&](std::size_t row) {
      const auto [bucket, sign] = hashes_[row](index, width_);
      return sign * counters_[row * width_ + bucket] + 0.0;
    });
  }

  /// The median over the rows of their inner products.
  [[nodiscard]] double inner_product(const SignedTable& other) const {
    require_same_shape(other);
    return median_over_rows([&](std::size_t row) {
      using Batch = simd::Batch<double>;
      const std::size_t end = (row + 1) * width_;
      std::size_t i = row * width_;
      Batch in_lanes(0);
      for (; i + Batch::size <= end; i += Batch::size) {
        in_lanes = xsimd::fma(simd::load(&counters_[i]), simd::load(&other.counters_[i]), in_lanes);
      }
      double total = simd::sum(in_lanes);
      for (; i < end; ++i) total += counters_[i] * other.counters_[i];
      return total;
    });
  }

  /// A bound on the error of `entry`. The counters beside an index's own carry noise of the same
  /// law, so the worst of n such decoys bounds it with probability n / (n + 1).
  [[nodiscard]] double entry_noise(std::uint64_t hash, double confidence) const {
    const double decoys = std::ceil(checked_fraction("confidence", confidence) / (1 - confidence));
    if (decoys >= static_cast<double>(width_)) {
      return std::sqrt(inner_product(*this) / static_cast<double>(width_) /
                       row_failure_allowed(depth(), 1 - confidence));
    }
    const Powers index(hash);
    std::array<std::size_t, most_signed_rows> buckets{};
    for (std::size_t row = 0; row < depth(); ++row) {
      buckets[row] = hashes_[row](index, width_).bucket;
    }
    double worst = 0;
    for (auto left = static_cast<std::size_t>(decoys); left > 0; --left) {
      worst = std::max(worst, std::abs(median_over_rows([&](std::size_t row) {
                         buckets[row] = buckets[row] + 1 == width_ ? 0 : buckets[row] + 1;
                         return counters_[row * width_ + buckets[row]];
                       })));
    }
    return worst;
  }

  bool operator==(const SignedTable& other) const {
    return width_ == other.width_ && counters_ == other.counters_;
  }

  void write(ByteWriter& out) const {
    out.put<std::uint64_t>(width_);
    out.put<std::uint64_t>(depth());
    out.put_all<double>(counters_);
  }

  static SignedTable read(ByteReader& in, std::uint64_t seed) {
    const auto width = in.get_within<std::uint64_t>("width", 1, largest_count);
    SignedTable table({1, in.get<std::uint64_t>()}, seed);
    table.width_ = width;
    table.counters_ = read_finite(in, width * table.depth());
    return table;
  }

 private:
  template <class OfRow>
  [[nodiscard]] double median_over_rows(OfRow of_row) const {
    std::array<double, most_signed_rows> values;
    for (std::size_t row = 0; row < depth(); ++row) values[row] = of_row(row);
    return median_of(std::span(values).first(depth()));
  }

  std::size_t width_;
  std::vector<SignedHash> hashes_;
  Buffer<double> counters_;
};

}  // namespace lode::inline LODE_ISA::detail
