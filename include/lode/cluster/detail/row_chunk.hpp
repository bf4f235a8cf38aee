// A few hundred rows in SIMD lanes, which stay in the cache while every Gaussian looks at them.
//
// A missing value is filled, for one Gaussian at a time, with its mean given the rest of the row
// (Ghahramani and Jordan 1994). The kernels for whole rows then apply, with small corrections.
#pragma once

#include <lode/cluster/detail/gaussian.hpp>
#include <lode/core/config.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/linalg/detail/panel.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
void require_usable_or_missing(std::size_t row, std::size_t column, Scalar value, bool missing) {
  if (!is_nan(value)) return require_usable("data", row, column, value);
  if (missing) return;
  fail("data(", row, ", ", column, ") is NaN; expected a number, or the option missing_values");
}

/// Rows of float or double, so that what reads them is compiled once.
struct PanelSource {
  template <Real Scalar>
  PanelSource(Rows<Scalar> rows, bool nan_is_missing)
      : count(rows.count),
        columns(rows.columns),
        missing(nan_is_missing),
        pack([rows, frame = Frame<double>{std::vector<double>(rows.columns)}](
                 IndexRange range, Panel<double>& panel) {
          if constexpr (std::same_as<Scalar, double>) {
            panel.pack(rows.from(range.first), consecutive_rows.data(), range.size, frame);
          } else {
            // A panel of doubles need not hold whole batches of floats. The zeros are room to
            // overrun.
            Matrix<double> wide(range.size + simd::lanes<double>, rows.columns);
            wide.bottomRows(simd::lanes<double>).setZero();
            for (std::size_t i = 0; i < range.size; ++i) {
              std::copy_n(rows[range.first + i], rows.columns, row_of(wide, i));
            }
            panel.pack(rows_in_place(wide), consecutive_rows.data(), range.size, frame);
          }
        }) {}

  std::size_t count;
  std::size_t columns;
  bool missing;
  std::function<void(IndexRange, Panel<double>&)> pack;
};

class RowChunk {
 public:
  static constexpr std::size_t width = Panel<double>::width;
  static constexpr std::size_t capacity = round_up(256, width);

  /// Checks the values too.
  void load(const PanelSource& source, IndexRange rows) {
    rows_ = rows;
    const Blocks parts{rows.size, width};
    panels_.resize(parts.count());
    holes_.clear();
    gappy_.clear();
    for (std::size_t i = 0; i < parts.count(); ++i) {
      source.pack({rows.first + parts[i].first, parts[i].size}, panels_[i]);
      if (!is_usable(largest_magnitude<double>({panels_[i].data(), columns() * width}))) {
        find_holes(parts[i], source.missing);
      }
    }
  }

  [[nodiscard]] bool whole() const { return gappy_.empty(); }
  [[nodiscard]] std::span<const Panel<double>> panels() const { return panels_; }
  [[nodiscard]] IndexRange rows() const { return rows_; }
  [[nodiscard]] std::size_t padded_size() const { return panels_.size() * width; }
  [[nodiscard]] std::size_t columns() const { return panels_[0].depth(); }
  /// The row's first value. The others follow `width` apart.
  [[nodiscard]] double* at(std::size_t row) { return panels_[row / width].data() + row % width; }

  /// Writes `offset` plus the log density of each row's known values.
  void log_densities(const Gaussian& gaussian, double offset, double* to) {
    corrections_.clear();
    for (const GappyRow& row : gappy_) corrections_.push_back(fill(gaussian, row));
    for (std::size_t i = 0; i < panels_.size(); ++i) {
      gaussian.log_density(panels_[i], offset, to + i * width);
    }
    for (std::size_t i = 0; i < gappy_.size(); ++i) to[gappy_[i].row] += corrections_[i];
  }

  /// Fills the rows that have weight, and calls `add(i, j, weight * covariance)` for each pair of
  /// missing columns with j <= i.
  template <class Add>
  void fill_weighted(const Gaussian& gaussian, const double* weights, Add add) {
    for (const GappyRow& row : gappy_) {
      const double weight = weights[row.row];
      if (weight == 0) continue;
      fill(gaussian, row);
      const std::span<const Eigen::Index> missing = holes_of(row);
      for (std::size_t a = 0; a < missing.size(); ++a) {
        if (gaussian.diagonal()) {
          add(missing[a], missing[a], weight * gaussian.covariance()(0, missing[a]));
          continue;
        }
        for (std::size_t b = 0; b <= a; ++b) {
          add(missing[a], missing[b], weight * uncertainty_[a * missing.size() + b]);
        }
      }
    }
  }

 private:
  struct GappyRow {
    std::size_t row;
    IndexRange holes;
  };

  [[nodiscard]] std::span<const Eigen::Index> holes_of(const GappyRow& row) const {
    return {&holes_[row.holes.first], row.holes.size};
  }

  void find_holes(IndexRange part, bool missing) {
    for (std::size_t row = part.first; row < part.first + width; ++row) {
      const std::size_t first = holes_.size();
      for (std::size_t j = 0; j < columns(); ++j) {
        double& value = at(row)[j * width];
        if (is_usable(value)) continue;
        if (row < part.end()) {
          require_usable_or_missing(rows_.first + row, j, value, missing);
          holes_.push_back(signed_size(j));
        }
        value = 0;
      }
      if (holes_.size() > first) gappy_.push_back({row, {first, holes_.size() - first}});
    }
  }

  /// Returns what the log density of the known values exceeds that of the filled row by.
  double fill(const Gaussian& gaussian, const GappyRow& row) {
    const std::span<const Eigen::Index> missing = holes_of(row);
    const std::size_t count = missing.size();
    Eigen::Map<Eigen::RowVectorXd, 0, Eigen::InnerStride<width>> values(at(row.row),
                                                                        signed_size(columns()));
    double log_volume = log_two_pi * static_cast<double>(count);
    for (const Eigen::Index j : missing) {
      values[j] = gaussian.mean()[j];
      if (gaussian.diagonal()) log_volume += std::log(gaussian.covariance()(0, j));
    }
    if (gaussian.diagonal()) return log_volume / 2;

    uncertainty_.resize(count * count);
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < count; ++b) {
        uncertainty_[a * count + b] = gaussian.precision()(missing[a], missing[b]);
      }
    }
    log_volume -= invert_uncertainty(count);
    deviation_ = values - gaussian.mean();
    for (std::size_t a = 0; a < count; ++a) {
      const double pull = gaussian.precision().row(missing[a]).dot(deviation_);
      for (std::size_t b = 0; b < count; ++b) {
        values[missing[b]] -= uncertainty_[a * count + b] * pull;
      }
    }
    return log_volume / 2;
  }

  /// By Gauss-Jordan steps. Returns the log determinant that the matrix had.
  double invert_uncertainty(std::size_t size) {
    double log_determinant = 0;
    for (std::size_t p = 0; p < size; ++p) {
      const std::span pivot_row(&uncertainty_[p * size], size);
      const double pivot = std::max(std::exchange(pivot_row[p], 1), 1e-280);
      log_determinant += std::log(pivot);
      for (double& entry : pivot_row) entry *= 1 / pivot;
      for (std::size_t i = 0; i < size; ++i) {
        if (i == p) continue;
        const double factor = std::exchange(uncertainty_[i * size + p], 0);
        for (std::size_t j = 0; j < size; ++j) uncertainty_[i * size + j] -= factor * pivot_row[j];
      }
    }
    return log_determinant;
  }

  IndexRange rows_;
  std::vector<Panel<double>> panels_;
  std::vector<GappyRow> gappy_;
  std::vector<Eigen::Index> holes_;
  std::vector<double> corrections_;
  std::vector<double> uncertainty_;  ///< The covariance of the values last filled.
  Eigen::RowVectorXd deviation_;
};

}  // namespace lode::inline LODE_ISA::detail
