#include "support/awkward.hpp"

#include <lode/linalg.hpp>

using test::as_row;
using test::drive;
using test::Table;

namespace {

/// Symmetric, with the entries of x, and positive definite unless the unit is far below them.
Table symmetric_of(const Table& x, double unit) {
  Table square = Table::Zero(x.rows() + x.cols(), x.rows() + x.cols());
  square.topRightCorner(x.rows(), x.cols()) = x;
  square.bottomLeftCorner(x.cols(), x.rows()) = x.transpose();
  square.diagonal().setConstant(15 * unit);
  return square;
}

}  // namespace

TEST_CASE("awkward data: neighbours and solvers") {
  for (const lode::Metric metric :
       {lode::Metric::euclidean, lode::Metric::manhattan, lode::Metric::cosine}) {
    drive("neighbours", [&](const Table& x, double unit) {
      const auto found = lode::nearest_neighbors(x, 1, {.metric = metric});
      return as_row(found.distances, metric == lode::Metric::cosine ? 1 : unit);
    });
  }
  drive("eigenpairs", [](const Table& x, double unit) {
    return as_row(lode::symmetric_eigen(symmetric_of(x, unit)).values, unit);
  });
  drive("conjugate gradients", [](const Table& x, double unit) {
    const std::vector<double> right(static_cast<std::size_t>(x.rows() + x.cols()), unit);
    return as_row(lode::conjugate_gradients(symmetric_of(x, unit), right).values);
  });
}

TEST_CASE("threads may share an index of neighbours") {
  lode::Random random(1);
  const Table x = test::normal_table(600, 3, random);
  const lode::NeighborIndex index(x);
  CHECK(test::is_safe_to_share([&] { return index.nearest(x, 3).distances; }));
}
