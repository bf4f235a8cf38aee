#include <lode/factor/core_consistency.hpp>
#include <lode/factor/cp.hpp>
#include <lode/factor/tucker.hpp>
#include <lode/io/npy_tensor.hpp>

#include "support/matrices.hpp"
#include "support/test.hpp"

#include <fstream>

namespace {

using Shape = std::vector<std::size_t>;
using Tensor = lode::Tensor<double>;
using test::farthest;
using test::product;
using test::Table;

Table entries_of(const Tensor& tensor) { return lode::as_matrix(tensor.data(), 1, tensor.size()); }

std::vector<Table> random_factors(const Shape& shape, Eigen::Index rank, lode::Random& random,
                                  bool positive = false) {
  std::vector<Table> factors;
  factors.reserve(shape.size());
  for (const std::size_t size : shape) {
    const auto rows = static_cast<Eigen::Index>(size);
    factors.push_back(positive ? test::positive_table(rows, rank, random, rows > 9 ? 0.8 : 1)
                               : test::normal_table(rows, rank, random));
  }
  return factors;
}

Tensor outer_sum(const std::vector<Table>& factors) {
  Tensor tensor(Shape(std::from_range, factors | std::views::transform(&Table::rows)));
  for (std::size_t place = 0; place < tensor.size(); ++place) {
    Eigen::RowVectorXd terms = Eigen::RowVectorXd::Ones(factors[0].cols());
    auto rest = static_cast<Eigen::Index>(place);
    for (const Table& factor : factors | std::views::reverse) {
      terms.array() *= factor.row(rest % factor.rows()).array();
      rest /= factor.rows();
    }
    tensor.data()[place] = terms.sum();
  }
  return tensor;
}

Tensor with_noise(Tensor tensor, double size, lode::Random& random) {
  for (double& entry : std::span(tensor.data(), tensor.size())) entry += size * random.normal();
  return tensor;
}

double observed_error(const Tensor& data, const Tensor& model) {
  const Table given = entries_of(data);
  const Table seen = given.array().isNaN().select(0, given);
  return given.array().isNaN().select(0, seen - entries_of(model)).norm() / seen.norm();
}

Table kronecker(const Table& a, const Table& b) {
  Table all(a.rows() * b.rows(), a.cols() * b.cols());
  for (Eigen::Index i = 0; i < a.size(); ++i) {
    all.block(i / a.cols() * b.rows(), i % a.cols() * b.cols(), b.rows(), b.cols()) =
        a.data()[i] * b;
  }
  return all;
}

}  // namespace

TEST_CASE("T3: unfoldings are in C order, and the CP and Tucker identities hold") {
  lode::Random random(1);
  const std::vector<Table> f = random_factors({2, 5, 3}, 4, random);
  const Tensor tensor = outer_sum(f);
  CHECK(lode::unfold(tensor, 1)(4, 1 * 3 + 2) == (tensor[1, 4, 2]));
  const std::vector<Table> u{test::normal_table(7, 2, random), test::normal_table(4, 5, random),
                             test::normal_table(6, 3, random)};
  Tensor expanded = tensor;
  for (const std::size_t mode : {2U, 0U, 1U})
    expanded = lode::mode_product(expanded, u[mode], mode);
  for (const auto& [mode, a, b] : {std::tuple(0U, 1U, 2U), {1, 0, 2}, {2, 0, 1}}) {
    const Table unfolded = lode::unfold(tensor, mode);
    CHECK(farthest(unfolded, product(f[mode], lode::khatri_rao(f[a], f[b]).transpose())) < 1e-12);
    CHECK(farthest(lode::unfold(expanded, mode),
                   product(product(u[mode], unfolded), kronecker(u[a], u[b]).transpose())) < 1e-11);
    CHECK(lode::fold(unfolded, mode, tensor.shape()) == tensor);
  }
  CHECK_ERROR("mode is 3", lode::unfold(tensor, 3));
  CHECK_ERROR("expected 5 columns", lode::mode_product(tensor, u[0], 1));
  CHECK_ERROR("expected 2 x 15", lode::fold(u[0], 0, {2, 5, 3}));
  CHECK_ERROR("an index is 5", tensor[0, 5, 0]);
  CHECK_ERROR("shape[1] is 0", lode::as_tensor(tensor.data(), {2, 0}));
  CHECK_ERROR("at most 2^48", Tensor({1 << 30, 1 << 30, 1 << 30}));
}

TEST_CASE("CP recovers planted factors in any order and shape") {
  lode::Random random(2);
  for (const Shape& shape :
       {Shape{70, 66, 68}, {4, 90, 5}, {80, 4, 7}, {6, 5, 4, 7}, {4, 5, 1, 4, 3, 5}}) {
    for (const bool positive : {false, true}) {
      CAPTURE(shape, positive);
      const std::vector<Table> factors = random_factors(shape, 3, random, positive);
      const Tensor tensor = with_noise(outer_sum(factors), 1e-3, random);
      const auto cp = lode::fit_cp(tensor, {.rank = 3, .non_negative = positive, .restarts = 2});
      CHECK(cp.convergence.converged);
      CHECK(cp.relative_error == Approx(observed_error(tensor, cp.reconstruct())));
      CHECK(cp.relative_error <= observed_error(tensor, outer_sum(factors)));
      CHECK(std::ranges::is_sorted(cp.weights, std::greater{}));
      CHECK((!positive || cp.factors[0].minCoeff() >= 0));
      CHECK(lode::core_consistency(tensor, cp) > 99);
      CHECK(test::worst_match(cp.factors[1].transpose(), factors[1].transpose()) > 0.999);
    }
  }
}

TEST_CASE("CP in float, at extreme scales, from a start, and on any number of threads") {
  lode::Random random(3);
  const std::vector<Table> factors = random_factors({60, 70, 80}, 4, random);
  const Tensor tensor = outer_sum(factors);
  for (const double scale : {1e-30, 1.0, 1e6, 1e30}) {
    const Eigen::RowVectorXf values = (entries_of(tensor) * scale).cast<float>();
    const auto cp = lode::fit_cp(lode::as_tensor(values.data(), {60, 70, 80}), {.rank = 4});
    CHECK(cp.relative_error < 1e-3);
    CHECK(cp.reconstruct()[5, 6, 7] / scale == Approx(tensor[5, 6, 7]).margin(1e-2));
  }
  const auto kept =
      lode::fit_cp_from(tensor, {factors[0], factors[1], factors[2]}, {.max_iterations = 2});
  CHECK(kept.relative_error < 1e-12);
  CHECK(farthest(kept.factors[2].cwiseAbs(), factors[2].colwise().normalized().cwiseAbs()) < 1e-12);
  const auto bytes = [&](int threads) {
    return test::saved(lode::fit_cp(tensor, {.rank = 9, .max_iterations = 4, .threads = threads})) +
           test::saved(lode::fit_tucker(
               tensor, {.ranks = {3, 2, 3}, .max_iterations = 1, .threads = threads}));
  };
  CHECK((bytes(1) == bytes(3)));
  CHECK_ERROR("factors[1] is 80 x 4; expected 70 x 4",
              lode::fit_cp_from(tensor, {factors[0], factors[2], factors[1]}));
}

TEST_CASE("CP finds small components beside a dominant one") {
  lode::Random random(7);
  for (const double weight : {10.0, 100.0, 1000.0}) {
    std::vector<Table> factors = random_factors({20, 20, 20}, 3, random);
    factors[0].col(0) *= weight;
    CHECK(lode::fit_cp(outer_sum(factors), {.rank = 3}).relative_error < 1e-5);
  }
}

TEST_CASE("T1: CP takes a rank above a dimension, a matrix, and a tensor of zeros") {
  lode::Random random(4);
  const Tensor tensor = outer_sum(random_factors({3, 4, 30}, 5, random));
  CHECK(lode::fit_cp(tensor, {.rank = 5, .restarts = 3}).relative_error < 1e-4);
  CHECK(lode::fit_cp(tensor, {.rank = 40}).relative_error < 1e-6);
  CHECK(lode::fit_cp(outer_sum(random_factors({9, 7}, 2, random)), {.rank = 2}).relative_error <
        1e-6);
  for (const bool positive : {false, true}) {
    const auto nothing = lode::fit_cp(Tensor({2, 3, 2}), {.rank = 2, .non_negative = positive});
    CHECK(nothing.weights[0] < 1e-20);
    CHECK(nothing.relative_error == 0);
  }
  CHECK_ERROR("the order is 1", lode::fit_cp(Tensor({5})));
}

TEST_CASE("T2: what lies under the mask changes nothing, and the error counts the rest") {
  lode::Random random(5);
  const Tensor truth = outer_sum(random_factors({12, 15, 10}, 2, random, true));
  for (const double share : {0.1, 0.75}) {
    Tensor data = with_noise(truth, 0.01, random);
    std::vector<bool> observed(data.size());
    for (auto&& flag : observed) flag = random.uniform() > share;
    const Tensor holed = lode::masked(data, observed);
    for (std::size_t i = 0; i < data.size(); ++i)
      data.data()[i] = observed[i] ? data.data()[i] : INFINITY;
    for (const bool positive : {false, true}) {
      const lode::CpOptions options{.rank = 2, .non_negative = positive};
      const auto cp = lode::fit_cp(holed, options);
      CHECK((test::saved(cp) == test::saved(lode::fit_cp(lode::masked(data, observed), options))));
      CHECK(cp.relative_error == Approx(observed_error(holed, cp.reconstruct())));
      CHECK(observed_error(truth, cp.reconstruct()) < 0.01);
    }
  }
  CHECK_ERROR("every entry is NaN",
              lode::fit_cp(lode::masked(truth, std::vector<int>(truth.size()))));
  Tensor bad = truth;
  bad[3, 14, 2] = INFINITY;
  CHECK_ERROR("data(3, 14, 2) is inf", lode::fit_cp(bad));
}

TEST_CASE("T5: components that cancel are flagged however the run ends, and L2 prevents them") {
  Tensor tensor({2, 2, 2});
  tensor[0, 0, 1] = tensor[0, 1, 0] = tensor[1, 0, 0] = 1;
  for (const double tolerance : {0.0, 1e-7, 1e-2}) {
    for (const auto start : {lode::CpStart::svd, lode::CpStart::random}) {
      const auto cp = lode::fit_cp(
          tensor, {.rank = 2, .start = start, .max_iterations = 300, .tolerance = tolerance});
      CHECK(cp.cancelling_components() == std::vector{0, 1});
    }
  }
  const auto shrunk = lode::fit_cp(tensor, {.rank = 2, .l2 = 0.3});
  CHECK((shrunk.convergence.converged && shrunk.cancelling_components().empty()));
}

TEST_CASE("T4: Tucker is exact at and above the true ranks, and HOOI improves on the HOSVD") {
  lode::Random random(6);
  for (const Shape& shape : {Shape{9, 8, 7}, {3, 30'000, 3}, {300, 20, 30}, {5, 4, 6, 5}}) {
    CAPTURE(shape);
    const Tensor tensor = outer_sum(random_factors(shape, 2, random));
    const auto exact = lode::fit_tucker(tensor, {.ranks = Shape(shape.size(), 3)});
    CHECK(exact.relative_error < 1e-12);
    CHECK(observed_error(tensor, exact.reconstruct()) < 1e-12);
    CHECK(test::off_orthonormal(exact.factors[1]) < 1e-12);
  }
  const Tensor noise = with_noise(Tensor({9, 8, 7}), 1, random);
  const auto hosvd = lode::fit_tucker(noise, {.ranks = {3, 4, 2}, .max_iterations = 0});
  const auto hooi = lode::fit_tucker(noise, {.ranks = {3, 4, 2}});
  CHECK(hooi.core.shape() == Shape{3, 4, 2});
  CHECK(hooi.relative_error < hosvd.relative_error - 0.005);
  CHECK(hooi.relative_error == Approx(observed_error(noise, hooi.reconstruct())));
  CHECK(test::off_orthonormal(lode::fit_tucker(noise, {.ranks = {5, 1, 2}}).factors[0]) < 1e-12);
  CHECK_ERROR("ranks[1] is 9; expected an integer from 1 to 8",
              lode::fit_tucker(noise, {.ranks = {1, 9, 1}}));
  CHECK_ERROR("ranks has 2 entries", lode::fit_tucker(noise, {.ranks = {1, 1}}));
}

TEST_CASE("CP finds the three amino acids, and fits the IL-2 responses around their gaps",
          "[data]") {
  const Tensor amino = lode::read_npy_tensor(test::data_path("tensors/amino.npy"));
  std::ifstream file(test::data_path("tensors/amino_concentrations.txt"));
  const Table amounts = test::drawn(5, 3, [&] {
    double amount = 0;
    file >> amount;
    return amount;
  });
  const auto centred = [](const Table& columns) -> Table {
    return (columns.rowwise() - columns.colwise().mean()).transpose();
  };
  for (const bool positive : {false, true}) {
    const auto cp = lode::fit_cp(amino, {.rank = 3, .non_negative = positive});
    CHECK(test::worst_match(centred(cp.factors[0]), centred(amounts)) > 0.99);
    CHECK(cp.cancelling_components().empty());
    CHECK(lode::core_consistency(amino, cp) > 99);
  }
  CHECK(lode::core_consistency(amino, lode::fit_cp(amino, {.rank = 5, .max_iterations = 200})) <
        50);

  lode::Random random(1);
  std::vector<bool> observed(amino.size());
  for (auto&& flag : observed) flag = random.uniform() < 0.1;
  CHECK(observed_error(
            amino, lode::fit_cp(lode::masked(amino, observed), {.rank = 3}).reconstruct()) < 0.04);

  // TensorLy's masked parafac reaches 0.2364.
  const Tensor responses = lode::read_npy_tensor(test::data_path("tensors/il2_response.npy"));
  const auto cp = lode::fit_cp(responses, {.rank = 3});
  CHECK(observed_error(responses, cp.reconstruct()) < 0.24);
}
