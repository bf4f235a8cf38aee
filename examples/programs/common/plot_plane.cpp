#include "common/plot_plane.hpp"

#include <lode/linalg/pca.hpp>

#include "common/text.hpp"

namespace programs {

PlotPlane::PlotPlane(const lode::Matrix<double>& rows, const std::vector<std::string>& names)
    : origin(Eigen::RowVectorXd::Zero(rows.cols())),
      across(Eigen::VectorXd::Unit(rows.cols(), 0)),
      up(Eigen::VectorXd::Unit(rows.cols(), rows.cols() - 1)),
      x_label(names.front()),
      y_label(names.back()) {
  if (rows.cols() <= 2 || rows.rows() < 2) return;
  const lode::Pca<double> pca = lode::fit_pca(rows, {.components = 2, .tolerance = 1e-3});
  origin = lode::detail::as_vector(pca.means);
  across = pca.components.row(0);
  up = pca.components.row(1);
  for (const int j : {0, 1}) {
    (j == 0 ? x_label : y_label) =
        formatted("principal component {} ({:.1f}% of the variance)", j + 1, 100 * pca.share(j));
  }
}

PlotPoint PlotPlane::place(const Eigen::RowVectorXd& row, int group) const {
  return {(row - origin).dot(across), (row - origin).dot(up), group};
}

}  // namespace programs
