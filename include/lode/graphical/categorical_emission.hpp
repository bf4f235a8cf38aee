// Each state emits one of the symbols 0, 1, ..., with probabilities of its own.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/serial.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/detail/likelihood_rows.hpp>
#include <lode/graphical/emission.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace lode::inline LODE_ISA {

namespace detail {

inline void check_symbols(std::span<const int> values, std::size_t symbols) {
  unsigned largest = 0;
  for (const int symbol : values) largest = std::max(largest, static_cast<unsigned>(symbol));
  for (std::size_t t = 0; t < values.size() && largest >= symbols; ++t) {
    checked(concat("the symbol at position ", t), values[t], 0, Integer(symbols) - 1);
  }
}

}  // namespace detail

class CategoricalEmission {
 public:
  using Value = int;

  CategoricalEmission() = default;
  /// A row for each state and a column for each symbol.
  explicit CategoricalEmission(NumberRows probabilities)
      : probabilities_(std::move(probabilities).release()) {
    for (std::size_t state = 0; state < states(); ++state) {
      detail::make_distribution(detail::span_of_row(probabilities_, state),
                                [&] { return detail::concat("row ", state, " of the emissions"); });
    }
    tabulate();
  }

  [[nodiscard]] std::size_t states() const {
    return static_cast<std::size_t>(probabilities_.rows());
  }
  [[nodiscard]] std::size_t symbols() const {
    return static_cast<std::size_t>(probabilities_.cols());
  }
  [[nodiscard]] static std::size_t dimensions() { return 1; }
  [[nodiscard]] std::size_t parameter_count() const { return states() * (symbols() - 1); }
  [[nodiscard]] const Matrix<double>& probabilities() const { return probabilities_; }
  /// What a filter predicts from: here, the probability of each symbol.
  [[nodiscard]] const Matrix<double>& expectations() const { return probabilities_; }

  void check(std::span<const int> values) const { detail::check_symbols(values, symbols()); }

  void log_probabilities(std::span<const int> values, StateTable to) const {
    for (Eigen::Index t = 0; t < to.rows(); ++t) {
      to.row(t) =
          probabilities_.col(values[static_cast<std::size_t>(t)]).unaryExpr(&detail::log_or_floor);
    }
  }

  void draw(std::size_t state, Random& random, std::span<int> to) const {
    to[0] =
        static_cast<int>(detail::draw_index(detail::span_of_row(probabilities_, state), random));
  }

  [[nodiscard]] detail::SummedTable statistics() const {
    return {Matrix<double>::Zero(probabilities_.cols(),
                                 detail::signed_size(detail::state_width(states())))};
  }

  void collect(std::span<const int> values, const StateTable& weights,
               detail::SummedTable& counts) const {
    const auto width = static_cast<std::size_t>(counts.sums.cols());
    double* const sums = counts.sums.data();
    const double* row = weights.data();
    for (const int symbol : values) {
      double* const to = sums + static_cast<std::size_t>(symbol) * width;
      detail::for_each_batch<double>(width, [&, count = states()](std::size_t j) {
        (simd::load(to + j) + simd::load_first(row + j, std::min(count - j, simd::lanes<double>)))
            .store_unaligned(to + j);
      });
      row += weights.outerStride();
    }
  }

  void maximize(const detail::SummedTable& counts, const EmissionUpdate& update) {
    for (std::size_t state = 0; state < states(); ++state) {
      detail::reestimate(
          detail::span_of_row(probabilities_, state), update.pseudocount,
          [&](std::size_t symbol) { return detail::span_of_row(counts.sums, symbol)[state]; });
    }
    tabulate();
  }

  /// The recursions copy rows from this, in place of `log_probabilities`.
  [[nodiscard]] const detail::LikelihoodRows& table() const { return table_; }

  static SavedType saved_type() { return {.kind = "categorical"}; }
  void write(ByteWriter& out) const { detail::write_matrix(out, probabilities_); }
  static CategoricalEmission read(ByteReader& in, std::uint16_t /*version*/) {
    return CategoricalEmission(detail::read_matrix<double>(in));
  }

 private:
  void tabulate() {
    const detail::Observed alphabet{
        symbols(), [&](detail::IndexRange /*all*/, double* rows) {
          detail::state_table(rows, symbols(), states(), detail::state_width(states())) =
              probabilities_.transpose().unaryExpr(&detail::log_or_floor);
        }};
    table_.load(alphabet, {0, symbols()},
                detail::checked("the number of states", Integer(states()), 1));
    table_.factors();
  }

  Matrix<double> probabilities_;
  detail::LikelihoodRows table_;
};

}  // namespace lode::inline LODE_ISA
