// How much one variable tells of another in some cases, given a few more.
//
// Each count uses the cases in which all its variables are known.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/graphical/bayes_net.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct Dependence {
  double gain = 0;   ///< In log-likelihood: the cases times the conditional mutual information.
  double cases = 0;  ///< That were used.
};

class CaseColumns {
 public:
  /// A table of counts has at most this many entries.
  static constexpr double most_counts = 1 << 24;

  explicit CaseColumns(const Cases& cases)
      : sizes_(cases.variables.sizes()), rows_(static_cast<std::size_t>(cases.states.rows())) {
    check_cases(cases);
    checked("the number of cases", cases.states.rows(), 1);
    states_.resize(rows_ * sizes_.size());
    const Blocks blocks{rows_, 256};
    for (std::size_t b = 0; b < blocks.count(); ++b) {
      for (Node v = 0; v < sizes_.size(); ++v) {
        for (std::size_t i = blocks[b].first; i < blocks[b].end(); ++i) {
          states_[v * rows_ + i] = static_cast<std::uint32_t>(cases.states(signed_size(i), v) + 1);
        }
      }
    }
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] StateCounts sizes() const { return sizes_; }

  /// For each case, its joint state of the variables from 1, or 0 if one is missing.
  [[nodiscard]] Buffer<std::uint32_t> joint_states_of(const Scope& scope) const {
    Buffer<std::uint32_t> joint(rows_, 1);
    for (const Node v : scope) {
      const std::uint32_t* const own = &states_[v * rows_];
      const auto size = static_cast<std::uint32_t>(sizes_[v]);
      for (std::size_t i = 0; i < rows_; ++i) {
        joint[i] = std::min(joint[i], own[i]) == 0 ? 0 : (joint[i] - 1) * size + own[i];
      }
    }
    return joint;
  }

  /// Times the number of cases.
  [[nodiscard]] double entropy(Node v) const {
    std::vector<double> counts(sizes_[v] + 1);
    for (const std::uint32_t state : std::span(&states_[v * rows_], rows_)) ++counts[state];
    double total = weighted_log(static_cast<double>(rows_));
    for (const double count : counts) total -= weighted_log(count);
    return total;
  }

  /// Between the last of the `family`, whose joint states are given, and `other`.
  [[nodiscard]] Dependence dependence(const Scope& family, std::span<const std::uint32_t> joint,
                                      Node other) const {
    const std::size_t across = sizes_[other] + 1;
    const std::size_t entries = (entry_count(family, sizes_) + 1) * across;
    // Runs of equal cases would wait on one counter, so small tables are counted four times over.
    const std::size_t copy = entries * 16 < rows_ ? entries : 0;
    std::vector<std::uint32_t> counts(entries + 3 * copy);
    const std::uint32_t* const own = &states_[other * rows_];
    std::size_t i = 0;
    for (; i + 4 <= rows_; i += 4) {
      LODE_UNROLL
      for (std::size_t k = 0; k < 4; ++k) ++counts[k * copy + joint[i + k] * across + own[i + k]];
    }
    for (; i < rows_; ++i) ++counts[joint[i] * across + own[i]];
    for (std::size_t e = 0; e < copy; ++e) {
      counts[e] += counts[e + copy] + counts[e + 2 * copy] + counts[e + 3 * copy];
    }

    Dependence found;
    const std::size_t down = sizes_[family.back()];
    for (std::size_t first = across; first < entries; first += down * across) {
      add_square(&counts[first], down, across, found);
    }
    return found;
  }

 private:
  static double weighted_log(double count) { return count > 0 ? count * std::log(count) : 0; }

  /// The first column holds the cases that lack the other variable.
  static void add_square(const std::uint32_t* counts, std::size_t down, std::size_t across,
                         Dependence& found) {
    double total = 0;
    for (std::size_t a = 0; a < down; ++a) {
      double row = 0;
      for (std::size_t b = 1; b < across; ++b) {
        row += counts[a * across + b];
        found.gain += weighted_log(counts[a * across + b]);
      }
      found.gain -= weighted_log(row);
      total += row;
    }
    for (std::size_t b = 1; b < across && total > 0; ++b) {
      double column = 0;
      for (std::size_t a = 0; a < down; ++a) column += counts[a * across + b];
      found.gain -= weighted_log(column);
    }
    found.gain += weighted_log(total);
    found.cases += total;
  }

  StateCounts sizes_;
  std::size_t rows_;
  Buffer<std::uint32_t> states_;  ///< Column after column, from 1, with 0 for missing.
};

}  // namespace lode::inline LODE_ISA::detail
