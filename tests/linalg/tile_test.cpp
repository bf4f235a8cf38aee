#include <lode/linalg/detail/padded.hpp>
#include <lode/linalg/detail/skipping_product.hpp>
#include <lode/linalg/detail/tile.hpp>

#include "support/points.hpp"
#include "support/test.hpp"

using namespace lode::detail;

TEMPLATE_TEST_CASE("the tile gives every pair's sum, for any shape and choice of rows", "", float,
                   double) {
  constexpr std::size_t width = panel_width<TestType>;
  for (int columns = 1; columns <= 37; ++columns) {
    for (const std::size_t count : {std::size_t{1}, width / 2 + 1, width}) {
      const std::uint32_t step = 1 + static_cast<std::uint32_t>(columns % 3 / 2);
      const auto points =
          test::blobs<TestType>(static_cast<int>((count - 1) * step + 1), columns, 1, 1, columns);
      const auto others = test::blobs<TestType>(1 + columns % 8, columns, 1, 1, 99);
      std::vector<std::uint32_t> chosen(count);
      for (std::uint32_t i = 0; i < count; ++i) chosen[i] = i * step;

      Panel<TestType> panel;
      panel.pack(rows_in_place(points), chosen.data(), count,
                 Frame<TestType>{std::vector<TestType>(rows_in_place(points).columns), 1});
      lode::Matrix<TestType> found = lode::Matrix<TestType>::Zero(others.rows(), width);
      for_each_pair<SquaredDifference>(
          panel, others.data(), rows_in_place(others).count, [] {},
          [&](std::size_t other, std::size_t batch, auto sums) {
            sums.store_unaligned(row_of(found, other) + batch * sums.size);
          });

      long double worst = 0;
      for (int other = 0; other < others.rows(); ++other) {
        for (std::size_t i = 0; i < count; ++i) {
          worst = std::max(worst, std::abs(found(other, signed_size(i)) /
                                               test::squared_gap(points, chosen[i], others, other) -
                                           1));
        }
      }
      CHECK(worst < 64 * std::numeric_limits<TestType>::epsilon());
    }
  }
}

TEST_CASE("products of bytes wrap around in each half") {
  using Words = lode::simd::Batch<std::int32_t>;
  using Halves = lode::simd::Batch<std::uint16_t>;
  const auto sums = lode::simd::to_array(ByteProduct::add(
      Halves(60'000), Words(0x01'02'FF'FF), Words(std::bit_cast<std::int32_t>(0xC1'05'3F'3FU))));
  CHECK(sums.front() == (60'000 + 2 * 255 * 63) % 65'536);
  CHECK(sums.back() == 60'000 + 2 * 5 - 63);
}

TEMPLATE_TEST_CASE("skipping zeros changes no bit of a product", "", float, double) {
  for (const auto [rows, depth, columns] :
       {std::array{1, 16, 128}, {7, 65, 131}, {130, 200, 300}, {5, 64, 3}}) {
    const Padded<TestType> a(test::blobs<TestType>(rows, depth, 1, 1, 1).unaryExpr([](TestType x) {
      return std::fmod(std::abs(x), TestType(0.01)) < TestType(0.003) ? x : 0;
    }));
    const Padded<TestType> b(test::blobs<TestType>(depth, columns, 1, 1, 2));
    Padded<TestType> dense(a.rows(), b.columns());
    Padded<TestType> skipped(Eigen::MatrixXd::Ones(rows, columns));
    const ProductShape shape{a.rows(), b.rows(), b.columns()};
    CHECK(skipping_pays(a.strided(), shape) == (columns > 3));
    multiply_blocks<TestType>(a.strided(), b.strided(), dense.strided(), shape);
    multiply_skipping_zeros<TestType>(a.strided(), b.strided(), skipped.strided(), shape);
    CHECK((skipped.matrix() == dense.matrix()));
  }
}
