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
