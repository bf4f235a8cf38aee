// The AMS sketch gives the sum of squares of a vector that arrives as signed changes, and inner
// products and distances between two such vectors.
//
// An update adds to one signed counter in each of O(log 1/delta) rows of O(1/epsilon^2). A row's
// sum of squares is unbiased, and the median row is within epsilon with probability 1 - delta.
// Alon, Matias and Szegedy (1996), in the bucketed form of Thorup and Zhang (2004).
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/save.hpp>
#include <lode/sketch/detail/signed_table.hpp>
#include <lode/sketch/detail/turnstile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

namespace lode::inline LODE_ISA {

struct AmsOptions {
  double epsilon = 0.05;
  double delta = 0.01;
  Seed seed = 0;
};

/// Bounds hold with probability 1 - delta, for any data.
template <Hasher H>
class BasicAmsSketch : public detail::TurnstileUpdates<BasicAmsSketch<H>> {
 public:
  BasicAmsSketch() : BasicAmsSketch(AmsOptions{}) {}

  explicit BasicAmsSketch(const AmsOptions& options)
      : BasicAmsSketch(options,
                       {detail::smallest_signed_table(
                            2 / std::pow(detail::checked_fraction("epsilon", options.epsilon), 2),
                            options.delta),
                        options.seed}) {}

  void merge(const BasicAmsSketch& other) { combine(other, std::plus{}); }
  /// Makes this the sketch of the difference of the two vectors.
  void subtract(const BasicAmsSketch& other) { combine(other, std::minus{}); }

  [[nodiscard]] Estimate second_moment() const {
    const double value = table_.inner_product(table_);
    return {value, value / (1 + epsilon_), value / (1 - epsilon_)};
  }

  /// The Euclidean length: the square root of the second moment.
  [[nodiscard]] Estimate norm() const {
    const Estimate square = second_moment();
    if (square.value < 1e-300 && !empty())
      detail::fail("the norm is below 1e-150; expected larger changes");
    return {std::sqrt(square.value), std::sqrt(square.lower), std::sqrt(square.upper)};
  }

  /// For two tables' counts of a key column, this is the size of their join. It is within epsilon
  /// of the product of the two norms.
  [[nodiscard]] Estimate inner_product(const BasicAmsSketch& other) const {
    detail::require_same("seeds", seed(), other.seed());
    const double value = table_.inner_product(other.table_);
    const double reach = epsilon_ * norm().upper * other.norm().upper;
    return {value, value - reach, value + reach};
  }

  [[nodiscard]] double epsilon() const { return epsilon_; }
  [[nodiscard]] double delta() const { return delta_; }
  [[nodiscard]] std::uint64_t seed() const { return hasher_.seed(); }
  [[nodiscard]] bool empty() const { return table_.is_zero(); }
  [[nodiscard]] std::size_t memory_bytes() const { return sizeof *this + table_.heap_bytes(); }

  bool operator==(const BasicAmsSketch& other) const {
    return seed() == other.seed() && table_ == other.table_;
  }

  static SavedType saved_type() { return {.kind = "ams", .hasher = std::string(H::name)}; }

  void write(ByteWriter& out) const {
    out.put(epsilon_);
    out.put(delta_);
    out.put(seed());
    table_.write(out);
  }

  static BasicAmsSketch read(ByteReader& in, std::uint16_t /*version*/) {
    const AmsOptions options{.epsilon = detail::checked_fraction("saved epsilon", in.get<double>()),
                             .delta = detail::checked_fraction("saved delta", in.get<double>()),
                             .seed = in.get<std::uint64_t>()};
    return {options, detail::SignedTable::read(in, options.seed)};
  }

 private:
  friend detail::TurnstileUpdates<BasicAmsSketch>;

  BasicAmsSketch(const AmsOptions& options, detail::SignedTable table)
      : hasher_(options.seed),
        epsilon_(options.epsilon),
        delta_(options.delta),
        table_(std::move(table)) {}

  template <class Key>
  [[gnu::always_inline]] void add(const Key& index, double change) {
    table_.add(detail::low_word(lode::hash(index, hasher_)), change);
  }

  template <class Operation>
  void combine(const BasicAmsSketch& other, Operation operation) {
    detail::require_same("seeds", seed(), other.seed());
    table_.combine(other.table_, operation);
  }

  H hasher_;
  double epsilon_;
  double delta_;
  detail::SignedTable table_;
};

using AmsSketch = BasicAmsSketch<Xxh3>;

template <Hasher H>
Estimate inner_product(const BasicAmsSketch<H>& a, const BasicAmsSketch<H>& b) {
  return a.inner_product(b);
}

template <Hasher H>
Estimate l2_distance(BasicAmsSketch<H> a, const BasicAmsSketch<H>& b) {
  a.subtract(b);
  return a.norm();
}

}  // namespace lode::inline LODE_ISA
