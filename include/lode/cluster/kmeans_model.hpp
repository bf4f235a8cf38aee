// What a k-means fit returns: centres that label new rows, and that can be saved.
#pragma once

#include <lode/cluster/detail/nearest_center.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/error.hpp>
#include <lode/core/save.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/matrix.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

template <Real Scalar>
struct KMeans {
  /// One row a cluster. There are fewer than were asked for only if fewer rows are distinct.
  Matrix<Scalar> centers = {};
  /// The nearest centre of each training row. Empty after a fit to a stream.
  std::vector<int> labels = {};
  /// The total weight of each cluster: without weights, its number of rows.
  std::vector<double> sizes = {};
  /// The weighted sum of squared distances from the training rows to their centres.
  double inertia = 0;
  Convergence convergence = {};

  /// The nearest centre of each row. Ties go to the lowest index.
  template <DenseMatrix Dense>
    requires(!NumberVector<Dense>)
  [[nodiscard]] std::vector<int> predict(const Dense& rows,
                                         const PredictOptions& options = {}) const {
    require_shape(rows.rows(), rows.cols());
    if constexpr (std::same_as<typename Dense::Scalar, Scalar>) {
      return label_rows(rows, centers, options);
    } else {
      return label_rows(rows.template cast<double>(),
                        Matrix<double>(centers.template cast<double>()), options);
    }
  }

  /// The nearest centre of one row.
  template <NumberVector Vector = std::initializer_list<double>>
  [[nodiscard]] int predict(const Vector& row, const PredictOptions& /*options*/ = {}) const {
    const std::vector<double> values = detail::to_vector<double>(row);
    require_shape(1, detail::signed_size(values.size()));
    for (std::size_t j = 0; j < values.size(); ++j) detail::require_usable("rows", 0, j, values[j]);
    return detail::nearest_directly(detail::rows_in_place(centers), values.data());
  }

  static SavedType saved_type() {
    return {.kind = "kmeans", .scalar = detail::scalar_name<Scalar>};
  }

  void write(ByteWriter& out) const {
    detail::write_matrix(out, centers);
    out.put_counted<double>(sizes);
    out.put_counted<std::int32_t>(labels);
    out.put(inertia);
    convergence.write(out);
  }

  static KMeans read(ByteReader& in, std::uint16_t /*version*/) {
    KMeans model{.centers = detail::read_matrix<Scalar>(in)};
    model.sizes = in.get_counted<double>();
    model.labels = in.get_counted<std::int32_t>();
    model.inertia = detail::checked_non_negative("saved inertia", in.get<double>());
    model.convergence = Convergence::read(in);
    detail::checked_magnitude("saved centers", detail::rows_in_place(model.centers), 1);
    for (const int label : model.labels) {
      detail::checked("saved label", label, 0, model.centers.rows() - 1);
    }
    return model;
  }

 private:
  void require_shape(Eigen::Index rows, Eigen::Index columns) const {
    detail::require_fitted(centers.size() > 0);
    if (columns != centers.cols()) {
      detail::fail("rows is ", rows, " x ", columns, " and the centers are ", centers.rows(), " x ",
                   centers.cols(), "; expected the same number of columns");
    }
  }

  template <DenseMatrix Dense, Real Common>
  static std::vector<int> label_rows(const Dense& rows, const Matrix<Common>& centers,
                                     const PredictOptions& options) {
    const detail::RowMajorInput<Common> input(rows, options.threads);
    const detail::Rows<Common> center_rows = detail::rows_in_place(centers);
    const double magnitude =
        std::max(detail::checked_magnitude("rows", input.rows(), options.threads),
                 detail::checked_magnitude("centers", center_rows, 1));
    std::vector<int> labels(input.rows().count);
    detail::label_rows(input.rows(), center_rows, magnitude, options.threads, labels.data());
    return labels;
  }
};

}  // namespace lode::inline LODE_ISA
