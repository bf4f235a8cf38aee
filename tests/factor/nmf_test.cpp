#include <lode/factor/nmf.hpp>

#include "support/matrices.hpp"
#include "support/test.hpp"

namespace {

using lode::NmfLoss;
using test::farthest;
using test::product;
using test::Table;

constexpr std::array both_losses{NmfLoss::frobenius, NmfLoss::kullback_leibler};

double plain_loss(const Table& data, const Table& model, NmfLoss loss) {
  double total = 0;
  for (Eigen::Index i = 0; i < data.size(); ++i) {
    const double a = data.data()[i];
    const double y = model.data()[i];
    if (std::isnan(a)) continue;
    const double divergence = (a > 0 ? a * std::log(a / y) : 0) - a + y;
    total += loss == NmfLoss::frobenius ? (a - y) * (a - y) / 2 : divergence;
  }
  return total;
}

/// How much the objective in the docs can fall by scaling one entry of W or H, relative to itself.
double gain_left(const Table& data, lode::Nmf<double> nmf, const lode::NmfOptions& options) {
  const Table seen = data.array().isNaN().select(0, data);
  const bool squared = options.loss == NmfLoss::frobenius;
  const double l1 =
      options.l1 *
      (squared ? seen.sum() / static_cast<double>((!data.array().isNaN()).count()) : 1);
  const double l2 = options.l2.value_or(0) * (squared ? 1 : seen.sum() / seen.squaredNorm());
  const auto objective = [&] {
    const Table model = product(nmf.w, nmf.h);
    return plain_loss(data, model, options.loss) + l1 * model.sum() +
           l2 / 2 * nmf.w.colwise().squaredNorm().dot(nmf.h.rowwise().squaredNorm());
  };
  const double reached = objective();
  double best = reached;
  for (Table* factor : {&nmf.w, &nmf.h}) {
    for (double& entry : std::span(factor->data(), static_cast<std::size_t>(factor->size()))) {
      const double own = entry;
      for (const double tried : {own * 0.97, own * 1.03 + 1e-3}) {
        entry = tried;
        best = std::min(best, objective());
      }
      entry = own;
    }
  }
  return 1 - best / reached;
}

}  // namespace

TEST_CASE("NMF recovers planted parts under either loss, dense or sparse, float or double") {
  lode::Random random(1);
  const Table parts = test::positive_table(5, 70, random, 0.3);
  const Table data = product(test::positive_table(130, 5, random, 0.4), parts);
  for (const NmfLoss loss : both_losses) {
    const auto check = [&](const auto& given, lode::NmfStart start) {
      const auto nmf = lode::fit_nmf(given, {.rank = 5, .loss = loss, .start = start});
      CHECK(test::worst_match(nmf.h.template cast<double>(), parts) > 0.9999);
      CHECK(nmf.relative_error < 5e-3);
      CHECK(nmf.w.col(0).norm() >= nmf.w.col(4).norm());
      CHECK(nmf.h.row(2).norm() == Approx(1));
    };
    check(data, lode::NmfStart::nndsvd);
    check(test::sparse_of(data), lode::NmfStart::random);
    check(Eigen::MatrixXf(data.cast<float>()), lode::NmfStart::nndsvd);
  }
}

TEST_CASE("NMF ends at a minimum of the stated objective, with penalties and gaps") {
  lode::Random random(2);
  for (int trial = 0; trial < 16; ++trial) {
    CAPTURE(trial);
    Table data = test::positive_table(14, 9, random, 0.8);
    for (Eigen::Index i = 0; i < data.size() && trial % 2 == 1; ++i) {
      if (random.uniform() < (i < 18 ? 0.6 : 0.1)) data.data()[i] = test::absent;
    }
    const lode::NmfOptions options{.rank = 2,
                                   .loss = both_losses.begin()[trial / 2 % 2],
                                   .l1 = 0.2 * (trial / 4 % 2),
                                   .l2 = trial < 8 ? 0.01 : 0.3,
                                   .max_iterations = 3000,
                                   .tolerance = 1e-10};
    for (const auto& nmf :
         {lode::fit_nmf(data, options), lode::fit_nmf(test::sparse_of(data), options)}) {
      const Table model = product(nmf.w, nmf.h);
      CHECK(gain_left(data, nmf, options) < 1e-4);
      CHECK(nmf.loss == Approx(plain_loss(data, model, options.loss)));
      CHECK(std::pow(nmf.relative_error, 2) ==
            Approx(plain_loss(data, model, {}) / plain_loss(data, 0 * model, {})));
    }
  }
}

TEST_CASE("N1: transform gives the fit's weights, and a start's zeros do not stay") {
  lode::Random random(3);
  const Table parts = test::positive_table(3, 30, random, 0.5);
  const Table weights = test::positive_table(101, 3, random, 0.7);
  const Table data = product(weights, parts) + 0.01 * test::positive_table(101, 30, random);
  for (const NmfLoss loss : both_losses) {
    const auto early =
        lode::fit_nmf(data, {.rank = 7, .loss = loss, .l1 = 0.01, .max_iterations = 3});
    CHECK(farthest(early.transform(data), early.w) < 1e-6);
    CHECK(farthest(early.transform(data.row(40)), early.w.row(40)) < 1e-6);
    Table holed = parts;
    holed.leftCols(10).setZero();
    const auto mended = lode::fit_nmf_from(data, weights, holed, {.loss = loss});
    CHECK(farthest(mended.h, parts.rowwise().normalized()) < 0.05);
  }
}

TEST_CASE("the weights of nearly parallel components are exact") {
  lode::Random random(4);
  const lode::Nmf<double> nmf{
      .h = (test::positive_table(6, 40, random).array() + 50).matrix().rowwise().normalized()};
  const Table weights = test::positive_table(60, 6, random, 0.5);
  CHECK(farthest(nmf.transform(product(weights, nmf.h)), weights) < 1e-5);
}

TEST_CASE("N2: penalties do not depend on the data's scale, and dead components are reported") {
  lode::Random random(5);
  const Table data = test::positive_table(80, 50, random, 0.3);
  const auto zeros = [](const Table& factor) { return (factor.array() == 0).count(); };
  const auto plain = lode::fit_nmf(data, {.rank = 6});
  const auto sparser = lode::fit_nmf(data, {.rank = 6, .l1 = 0.9});
  CHECK(sparser.dead_components().empty());
  CHECK(zeros(sparser.w) > zeros(plain.w));
  CHECK(zeros(sparser.h) > zeros(plain.h));
  for (const NmfLoss loss : both_losses) {
    const lode::NmfOptions options{.rank = 3, .loss = loss, .l1 = 0.1, .l2 = 0.1};
    const auto unit = lode::fit_nmf(data, options);
    for (const double scale : {0x1p-700, 0x1p-16, 0x1p300}) {
      CHECK(farthest(lode::fit_nmf(Table(data * scale), options).w / scale, unit.w) < 1e-4);
    }
    for (const float scale : {0x1p-100F, 0x1p-22F, 0x1p22F, 0x1p100F}) {
      CHECK(lode::fit_nmf(Eigen::MatrixXf(data.cast<float>() * scale), options).relative_error ==
            Approx(unit.relative_error).epsilon(1e-3));
    }
  }
  const auto crushed = lode::fit_nmf(data, {.rank = 2, .l1 = 1e3});
  CHECK(crushed.dead_components() == std::vector{0, 1});
  CHECK(crushed.relative_error == Approx(1));
}

TEST_CASE("N3: empty rows and columns get zeros, bad entries are named, and sparse data stays so",
          "[long]") {
  lode::Random random(6);
  Table data = test::positive_table(20, 12, random);
  data.row(3).setZero();
  data.col(5).setZero();
  data.row(7).setConstant(test::absent);
  lode::SparseRows<float> huge(200'000, 200'000);
  huge.reserve(Eigen::VectorXi::Ones(huge.rows()));
  for (Eigen::Index i = 0; i < 1000; ++i) huge.insert(i * 199, i % 2 * 199'999) = 2;
  for (const NmfLoss loss : both_losses) {
    const auto nmf = lode::fit_nmf(data, {.rank = 3, .loss = loss});
    CHECK(nmf.w.row(3).norm() + nmf.w.row(7).norm() + nmf.h.col(5).norm() == 0);
    CHECK((nmf.w.allFinite() && nmf.h.allFinite() && std::isfinite(nmf.loss)));
    CHECK(nmf.transform(Table::Ones(1, 12).eval()).allFinite());
    CHECK(lode::fit_nmf(Table::Zero(4, 3).eval(), {.rank = 2, .loss = loss})
              .dead_components()
              .size() == 2);
    CHECK(lode::fit_nmf(
              huge, {.rank = 2, .loss = loss, .start = lode::NmfStart::random, .max_iterations = 8})
              .relative_error < 0.75);
  }
  data(2, 9) = -1;
  CHECK_ERROR("data(2, 9) is -1; expected a number from 0", lode::fit_nmf(data));
  CHECK_ERROR("data(2, 9) is -1", lode::fit_nmf(test::sparse_of(data)));
  data(2, 9) = INFINITY;
  CHECK_ERROR("data(2, 9) is inf", lode::fit_nmf(data));
  const Table ones = Table::Ones(2, 2);
  CHECK_ERROR("rank is 0", lode::fit_nmf(ones, {.rank = 0}));
  CHECK_ERROR("l1 is -1", lode::fit_nmf(ones, {.l1 = -1}));
  CHECK_ERROR("h(0, 1) is -2", lode::fit_nmf_from(ones, {{1}, {1}}, {{1, -2}}));
  CHECK_ERROR("expected a product of 2 x 2", lode::fit_nmf_from(ones, {{1}}, {{1, 2}}));
  CHECK_ERROR("the model is empty", lode::Nmf<double>{}.transform(ones));
}

TEST_CASE("T1, T2: NMF takes a rank above its sizes, and predicts missing entries") {
  lode::Random random(7);
  const Table small = test::positive_table(3, 30, random);
  const Table whole =
      product(test::positive_table(60, 2, random), test::positive_table(2, 50, random));
  const Table holed =
      whole + test::drawn(60, 50, [&] { return random.uniform() < 0.6 ? test::absent : 0; });
  for (const NmfLoss loss : both_losses) {
    CHECK(lode::fit_nmf(small, {.rank = 5, .loss = loss}).relative_error < 0.01);
    const auto nmf = lode::fit_nmf(holed, {.rank = 2, .loss = loss});
    CHECK((product(nmf.w, nmf.h) - whole).norm() < 0.02 * whole.norm());
  }
}

TEST_CASE("the gaps of noisy data are filled with values of the data's size") {
  lode::Random random(9);
  const Table whole = product(test::positive_table(200, 12, random, 0.4),
                              test::positive_table(12, 30, random, 0.4));
  for (const double share : {0.5, 0.9}) {
    const Table holed =
        whole + test::drawn(200, 30, [&] { return random.uniform() < share ? test::absent : 0; });
    for (const NmfLoss loss : both_losses) {
      const auto nmf = lode::fit_nmf(holed, {.rank = 8, .loss = loss});
      CHECK((product(nmf.w, nmf.h) - whole).norm() < whole.norm());
    }
  }
}

TEST_CASE("the divergence of data that fits closely is as low as that of its own model") {
  lode::Random random(10);
  const auto uniform = [&] { return random.uniform(); };
  const Table means = 1000 * product(test::drawn(200, 4, uniform), test::drawn(4, 60, uniform));
  const Table counts = means + means.cwiseSqrt().cwiseProduct(test::normal_table(200, 60, random));
  const auto nmf = lode::fit_nmf(counts, {.rank = 4, .loss = NmfLoss::kullback_leibler});
  CHECK(nmf.loss < plain_loss(counts, means, nmf.kind));
  const Table exact = product(nmf.w, nmf.h.array() + 1);
  const lode::Nmf<double> alike{.h = nmf.h.array() + 1, .kind = nmf.kind};
  CHECK((alike.transform(exact) - nmf.w).norm() < 1e-5 * nmf.w.norm());
}

TEST_CASE("NMF gives the same bits on any number of threads, and can be stopped") {
  lode::Random random(8);
  const Table data = test::positive_table(1500, 200, random, 0.4);
  for (const NmfLoss loss : both_losses) {
    const auto bytes = [&](const auto& given, int threads) {
      return test::saved(
          lode::fit_nmf(given, {.rank = 9, .loss = loss, .max_iterations = 3, .threads = threads}));
    };
    CHECK((bytes(data, 1) == bytes(data, 3)));
    CHECK((bytes(test::sparse_of(data), 1) == bytes(test::sparse_of(data), 3)));
  }
  const auto stopped =
      lode::fit_nmf(data, {.progress = [](const lode::Progress& at) { return at.iteration < 2; }});
  CHECK(stopped.convergence.iterations == 2);
  CHECK(stopped.convergence.reason == lode::StopReason::cancelled);
}
