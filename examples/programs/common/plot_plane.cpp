#include "common/plot_plane.hpp"

#include <lode/core/random.hpp>

#include <algorithm>
#include <format>
#include <limits>

namespace programs {
namespace {

using Matrix = lode::Matrix<double>;

/// The direction of most variance in centred rows, by power iteration. It is then removed from
/// them.
Eigen::VectorXd take_principal_axis(Matrix& rows) {
  lode::Random random;
  Eigen::VectorXd axis(rows.cols());
  for (double& entry : axis) entry = random.normal();
  for (int step = 0; step < 40; ++step) {
    const Eigen::VectorXd scores = rows.lazyProduct(axis).normalized();
    axis.setZero();
    for (Eigen::Index i = 0; i < rows.rows(); ++i) axis += scores(i) * rows.row(i);
    axis.normalize();
  }
  if (axis.sum() < 0) axis = -axis;
  for (auto row : rows.rowwise()) row -= row.dot(axis) * axis;
  return axis;
}

}  // namespace

PlotPlane::PlotPlane(const Matrix& rows, const std::vector<std::string>& names)
    : origin(Eigen::RowVectorXd::Zero(rows.cols())),
      across(Eigen::VectorXd::Unit(rows.cols(), 0)),
      up(Eigen::VectorXd::Unit(rows.cols(), rows.cols() - 1)),
      x_label(names.front()),
      y_label(names.back()) {
  if (rows.cols() <= 2 || rows.rows() == 0) return;
  origin = rows.colwise().mean();
  Matrix rest = rows.rowwise() - origin;
  const double variance = std::max(rest.squaredNorm(), std::numeric_limits<double>::min());
  const auto take_axis = [&](Eigen::VectorXd& axis, int number) {
    const double before = rest.squaredNorm();
    axis = take_principal_axis(rest);
    return std::format("principal component {} ({:.1f}% of the variance)", number,
                       100 * std::max(before - rest.squaredNorm(), 0.0) / variance);
  };
  x_label = take_axis(across, 1);
  y_label = take_axis(up, 2);
}

PlotPoint PlotPlane::place(const Eigen::RowVectorXd& row, int group) const {
  return {(row - origin).dot(across), (row - origin).dot(up), group};
}

}  // namespace programs
