// Each state emits counts: one for each column, independent and Poisson with rates of its own.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/serial.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/detail/log_space.hpp>
#include <lode/graphical/emission.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>

namespace lode::inline LODE_ISA {
namespace detail {

inline constexpr double largest_poisson_count = 1e12;

/// The log-probability of a count at the rate that equals it: x log x - x - log x!.
inline double poisson_peak(double count) {
  static const auto small = [] {
    std::array<double, 256> all{};
    for (std::size_t x = 1; x < all.size(); ++x) {
      const auto before = static_cast<double>(x - 1);
      all[x] = all[x - 1] - 1 + (x > 1 ? before * std::log1p(1 / before) : 0);
    }
    return all;
  }();
  if (count < small.size()) return small[static_cast<std::size_t>(count)];
  return -std::log(2 * std::numbers::pi * count) / 2 -
         (1 - 1 / (30 * count * count)) / (12 * count);
}

/// Arranged so that large counts do not cancel (Loader 2000).
inline double poisson_log_probability(double count, double rate) {
  if (count == 0) return -rate;
  if (rate == 0) return log_of_zero;
  const double gap = rate - count;
  return poisson_peak(count) - gap +
         count * (std::abs(gap) < count / 2 ? std::log1p(gap / count) : std::log(rate / count));
}

/// By inversion for small rates, and else by transformed rejection (Hormann 1993).
inline double draw_poisson(double rate, Random& random) {
  if (rate < 10) {
    double count = 0;
    double left = random.uniform();
    for (double term = std::exp(-rate); (left -= term) >= 0 && term > 0;) term *= rate / ++count;
    return count;
  }
  const double b = 0.931 + 2.53 * std::sqrt(rate);
  const double a = 0.02483 * b - 0.059;
  while (true) {
    const double u = random.uniform() - 0.5;
    const double edge = std::max(0.5 - std::abs(u), 1e-17);
    const double count = std::floor((2 * a / edge + b) * u + rate + 0.43);
    const double height =
        random.uniform() * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (count >= 0 && height < std::exp(poisson_log_probability(count, rate))) return count;
  }
}

}  // namespace detail

class PoissonEmission {
 public:
  using Value = double;

  PoissonEmission() = default;
  /// A row for each state.
  explicit PoissonEmission(const NumberRows& rates) : rates_(rates) {
    detail::checked("the number of columns of rates", rates_.cols(), 1);
    for (const double rate : rates_.reshaped()) {
      if (detail::checked_non_negative("a rate", rate) > detail::largest_poisson_count) {
        detail::fail("a rate is ", rate, "; expected at most ", detail::largest_poisson_count);
      }
    }
    tabulate();
  }

  [[nodiscard]] std::size_t states() const { return static_cast<std::size_t>(rates_.rows()); }
  [[nodiscard]] std::size_t dimensions() const { return static_cast<std::size_t>(rates_.cols()); }
  [[nodiscard]] std::size_t parameter_count() const { return states() * dimensions(); }
  [[nodiscard]] const Matrix<double>& rates() const { return rates_; }
  [[nodiscard]] const Matrix<double>& expectations() const { return rates_; }

  void check(std::span<const double> values) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double count = values[i];
      if (!detail::is_finite(count) || count < 0 || count > detail::largest_poisson_count ||
          count != std::floor(count)) {
        detail::fail("the count at position ", i / dimensions(), " is ", count,
                     "; expected an integer from 0 to ", detail::largest_poisson_count);
      }
    }
  }

  void log_probabilities(std::span<const double> values, StateTable to) const {
    const double* count = values.data();
    for (Eigen::Index t = 0; t < to.rows(); ++t) {
      double* const row = to.row(t).data();
      for (Eigen::Index j = 0; j < rates_.cols(); ++j, ++count) {
        const bool listed = *count < listed_counts;
        const double* const known =
            small_.row(listed ? j * listed_counts + static_cast<Eigen::Index>(*count) : 0).data();
        for (Eigen::Index state = 0; state < rates_.rows(); ++state) {
          row[state] =
              (j == 0 ? 0 : row[state]) +
              (listed ? known[state] : detail::poisson_log_probability(*count, rates_(state, j)));
        }
      }
    }
  }

  void draw(std::size_t state, Random& random, std::span<double> to) const {
    for (std::size_t j = 0; j < to.size(); ++j) {
      to[j] = detail::draw_poisson(detail::span_of_row(rates_, state)[j], random);
    }
  }

  /// A row of weighted counts for each column, and then a row of weights.
  [[nodiscard]] detail::SummedTable statistics() const {
    return {Matrix<double>::Zero(rates_.cols() + 1, rates_.rows())};
  }

  void collect(std::span<const double> values, const StateTable& weights,
               detail::SummedTable& totals) const {
    const auto counts = as_matrix(values.data(), weights.rows(), rates_.cols());
    for (Eigen::Index state = 0; state < rates_.rows(); ++state) {
      totals.sums(rates_.cols(), state) += weights.col(state).sum();
      for (Eigen::Index j = 0; j < rates_.cols(); ++j) {
        totals.sums(j, state) += weights.col(state).dot(counts.col(j));
      }
    }
  }

  /// The pseudocount is a number of imagined steps, each with a count of 1.
  void maximize(const detail::SummedTable& totals, const EmissionUpdate& update) {
    for (Eigen::Index state = 0; state < rates_.rows() && !update.frozen.means; ++state) {
      const double weight = totals.sums(rates_.cols(), state);
      for (Eigen::Index j = 0; j < rates_.cols() && weight >= detail::least_count; ++j) {
        if (rates_(state, j) == 0) continue;
        rates_(state, j) =
            (totals.sums(j, state) + update.pseudocount) / (weight + update.pseudocount);
      }
    }
    tabulate();
  }

  static SavedType saved_type() { return {.kind = "poisson"}; }
  void write(ByteWriter& out) const { detail::write_matrix(out, rates_); }
  static PoissonEmission read(ByteReader& in, std::uint16_t /*version*/) {
    return PoissonEmission(detail::read_matrix<double>(in));
  }

 private:
  static constexpr int listed_counts = 64;

  void tabulate() {
    small_.resize(rates_.cols() * listed_counts, rates_.rows());
    for (Eigen::Index i = 0; i < small_.rows(); ++i) {
      for (Eigen::Index state = 0; state < rates_.rows(); ++state) {
        small_(i, state) = detail::poisson_log_probability(static_cast<double>(i % listed_counts),
                                                           rates_(state, i / listed_counts));
      }
    }
  }

  Matrix<double> rates_;
  Matrix<double> small_;  ///< The log-probabilities of the first counts, column after column.
};

}  // namespace lode::inline LODE_ISA
