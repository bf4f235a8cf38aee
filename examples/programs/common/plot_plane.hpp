// The plane on which rows are drawn: their own columns if there are at most two, and otherwise
// their first two principal components.
#pragma once

#include <lode/linalg/matrix.hpp>

#include "common/plot.hpp"

#include <string>
#include <vector>

namespace programs {

struct PlotPlane {
  PlotPlane(const lode::Matrix<double>& rows, const std::vector<std::string>& names);

  [[nodiscard]] PlotPoint place(const Eigen::RowVectorXd& row, int group) const;

  Eigen::RowVectorXd origin;
  Eigen::VectorXd across;
  Eigen::VectorXd up;
  std::string x_label;
  std::string y_label;
};

}  // namespace programs
