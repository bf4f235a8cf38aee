#include <lode/linalg/pca.hpp>
#include <lode/linalg/svd.hpp>

#include "support/matrices.hpp"
#include "support/test.hpp"

namespace {

using test::farthest;
using test::product;
using test::Table;

Table orthonormal_columns(Eigen::Index rows, Eigen::Index columns, lode::Random& random) {
  Table all = test::normal_table(rows, columns, random).transpose();
  for (Eigen::Index j = 0; j < columns; ++j) {
    for (Eigen::Index l = 0; l < 2 * j; ++l)
      all.row(j) -= all.row(j).dot(all.row(l % j)) * all.row(l % j);
    all.row(j).normalize();
  }
  return all.transpose();
}

Table with_singular_values(Eigen::Index rows, Eigen::Index columns,
                           const std::vector<double>& values) {
  lode::Random random(rows);
  Table left = orthonormal_columns(rows, std::ssize(values), random);
  for (Eigen::Index j = 0; j < left.cols(); ++j) left.col(j) *= values.begin()[j];
  return product(left, orthonormal_columns(columns, left.cols(), random).transpose());
}

template <class Scalar>
void check_triples(const Table& matrix, const lode::Svd<Scalar>& svd, std::vector<double> wanted,
                   double margin) {
  wanted.resize(svd.values.size());
  const Table u = svd.u.template cast<double>();
  const Table v = svd.v.template cast<double>();
  const Table values = lode::as_matrix(svd.values.data(), 1, wanted.size());
  const double allowed = margin * wanted[0];
  CHECK(svd.convergence.converged);
  CHECK(farthest(values, lode::as_matrix(wanted.data(), 1, wanted.size())) <= allowed);
  CHECK(std::max(test::off_orthonormal(u), test::off_orthonormal(v)) <
        1e3 * std::numeric_limits<Scalar>::epsilon());
  CHECK(farthest(product(matrix, v), u * values.row(0).asDiagonal()) <= allowed);
  CHECK(farthest(product(matrix.transpose(), u), v * values.row(0).asDiagonal()) <= allowed);
}

struct TableOperator {
  [[nodiscard]] Eigen::Index rows() const { return values.rows(); }
  [[nodiscard]] Eigen::Index columns() const { return values.cols(); }
  void apply(std::span<const double> x, std::span<double> y) const { multiply(values, x, y); }
  void apply_transposed(std::span<const double> x, std::span<double> y) const {
    multiply(transposed, x, y);
  }
  static void multiply(const Table& a, std::span<const double> x, std::span<double> y) {
    for (Eigen::Index i = 0; i < a.rows(); ++i)
      y.begin()[i] = a.row(i).dot(lode::detail::as_vector(x));
  }

  Table values;
  Table transposed = values.transpose();
};

}  // namespace

TEST_CASE("thin products equal the plain product in every shape, on any number of threads") {
  lode::Random random(1);
  for (const auto& [rows, depth, columns] : {std::tuple(1, 1, 1),
                                             {7, 33, 5},
                                             {1000, 9, 17},
                                             {3, 40'000, 20},
                                             {40'000, 3, 20},
                                             {50, 70, 137}}) {
    const Table a = test::positive_table(rows, depth, random, 0.5);
    const lode::SparseRows<double> sparse = test::sparse_of(a);
    for (const bool transposed : {false, true}) {
      const Table b = test::normal_table(transposed ? rows : depth, columns, random);
      const auto found = [&](const auto& data, int threads) -> Table {
        return lode::detail::DataProducts(lode::detail::samples_of<double>(data, 1), threads)
            .times(lode::detail::Padded<double>(b), transposed)
            .matrix();
      };
      const Table wanted = product(transposed ? Table(a.transpose()) : a, b);
      CHECK(farthest(found(a, 1), wanted) < 1e-10);
      CHECK(farthest(found(sparse, 1), wanted) < 1e-10);
      CHECK(farthest(found(a, 1), found(a, 3)) == 0);
    }
  }
}

TEST_CASE("the SVD finds planted values: decaying, close, graded, repeated and too few") {
  std::vector<std::vector<double>> spectra(5);
  for (int j = 0; j < 40; ++j) {
    spectra[0].push_back(std::pow(0.8, j));
    spectra[1].push_back(1 - 0.002 * j);
    spectra[2].push_back(j == 0 ? 1e3 : std::pow(0.9, j));
    spectra[3].push_back(j < 11 ? 2 : 1 - 0.01 * j);
  }
  spectra[4] = {3, 1};
  for (const auto& [rows, columns] : {std::pair(400, 380), {45, 300}, {300, 120}}) {
    for (const std::vector<double>& values : spectra) {
      CAPTURE(rows, columns, values);
      const Table matrix = with_singular_values(rows, columns, values);
      check_triples(matrix, lode::truncated_svd(matrix, {.rank = 13}), values, 1e-6);
      check_triples(matrix, lode::truncated_svd(test::sparse_of(matrix), {.rank = 13}), values,
                    1e-6);
      check_triples(matrix, lode::truncated_svd(matrix.cast<float>(), {.rank = 13}), values, 2e-3);
    }
  }
}

TEST_CASE("the SVD takes an operator, any scale, and matrices of one value") {
  const std::vector values{5.0, 4.0, 2.0, 1.0};
  const Table matrix = with_singular_values(150, 200, values);
  for (const double scale : {1.0, 1e-200, 1e90}) {
    std::vector scaled = values;
    for (double& value : scaled) value *= scale;
    check_triples(matrix * scale, lode::truncated_svd(TableOperator{matrix * scale}, {.rank = 3}),
                  scaled, 1e-6);
    check_triples(matrix * scale, lode::truncated_svd(Table(matrix * scale), {.rank = 3}), scaled,
                  1e-6);
  }
  for (const double value : {0.0, 2.0}) {
    const Table flat = Table::Constant(300, 300, value);
    check_triples(flat, lode::truncated_svd(flat, {.rank = 3}), {300 * value}, 1e-9);
  }
  CHECK_ERROR("rank is 151; expected an integer from 1 to 150",
              lode::truncated_svd(matrix, {.rank = 151}));
  CHECK_ERROR("data(1, 0) is nan", lode::truncated_svd(Table{{1, 2}, {test::absent, 4}}));
  CHECK_ERROR("the operator gave", lode::truncated_svd(TableOperator{Table{{1, test::absent}}}));
  CHECK_FALSE(lode::truncated_svd(test::sparse_of(matrix), {.rank = 20, .max_iterations = 1})
                  .convergence.converged);
}

TEST_CASE("PCA is the SVD of the centred data, however far that is from the origin") {
  lode::Random random(2);
  for (const auto& [rows, columns] : {std::pair(200, 9), {12, 90}, {300, 280}}) {
    Table data = test::positive_table(rows, columns, random, 0.3);
    data.col(1).setConstant(7);
    for (const bool standardize : {false, true}) {
      Table centred = data.rowwise() - data.colwise().mean();
      for (auto column : centred.colwise()) {
        if (standardize && column.norm() > 0) column /= column.norm() / std::sqrt(rows - 1);
      }
      const auto svd = lode::truncated_svd(centred, {.rank = 3, .tolerance = 1e-9});
      const auto check = [&](const auto& given) {
        const auto pca =
            lode::fit_pca(given, {.components = 3, .standardize = standardize, .tolerance = 1e-9});
        CHECK(farthest(pca.components, svd.v.transpose()) < 1e-5);
        CHECK(farthest(pca.transform(given), product(centred, svd.v)) < 1e-4);
        CHECK(pca.variances[2] == Approx(svd.values[2] * svd.values[2] / (rows - 1)));
        CHECK(pca.share(0) == Approx(svd.values[0] * svd.values[0] / centred.squaredNorm()));
      };
      check(data);
      check(test::sparse_of(data));
      check(Table(data.array() + 1e8));
    }
  }
  const Table few = test::normal_table(20, 3, random);
  const auto whole = lode::fit_pca(few, {.components = 3, .standardize = true});
  CHECK(farthest(whole.inverse_transform(whole.transform(few)), few) < 1e-12);
  CHECK(farthest(whole.transform(few.row(4)), whole.transform(few).row(4)) < 1e-12);
  CHECK(lode::fit_pca(Table::Ones(1, 4).eval(), {.components = 1}).share(0) == 0);
  CHECK_ERROR("expected 3 columns", whole.transform(Table(2, 4)));
}
