#include <lode/topology/distances.hpp>
#include <lode/topology/signals.hpp>

#include "support/reduction.hpp"
#include "support/signals.hpp"

namespace {

/// Of the cubical complex whose top cells are the values. A cell has an odd coordinate along each
/// axis that it spans.
test::Bars cubical_bars(const lode::Tensor<double>& volume, double sign) {
  using Place = std::array<int, 3>;
  std::map<Place, double> values;
  const auto size = [&](std::size_t axis) { return static_cast<int>(volume.shape()[axis]); };
  for (int i = 0; i < size(0) * size(1) * size(2); ++i) {
    for (int corner = 0; corner < 27; ++corner) {
      const Place cell{i / size(2) / size(1) * 2 + corner / 9,
                       i / size(2) % size(1) * 2 + corner / 3 % 3, i % size(2) * 2 + corner % 3};
      double& least = values.try_emplace(cell, INFINITY).first->second;
      least = std::min(least, sign * volume.data()[i]);
    }
  }
  std::vector<std::tuple<double, int, Place>> ordered;
  ordered.reserve(values.size());
  for (const auto& [cell, value] : values)
    ordered.emplace_back(value, cell[0] % 2 + cell[1] % 2 + cell[2] % 2, cell);
  std::ranges::sort(ordered);
  test::Reduction reduction(2);
  std::map<Place, std::size_t> numbers;
  for (const auto& [value, dimension, cell] : ordered) {
    test::Column faces;
    for (std::size_t side = 0; side < 6; ++side) {
      Place face = cell;
      face[side / 2] += side % 2 == 0 ? 1 : -1;
      if (cell[side / 2] % 2 == 1) faces[numbers.at(face)] = 1;
    }
    reduction.add(dimension, value, faces);
    numbers.emplace(cell, numbers.size());
  }
  test::Bars bars = reduction.bars(2);
  for (auto& [dimension, birth, death] : bars)
    std::tie(birth, death) = std::pair(sign * birth, sign * death);
  std::ranges::sort(bars);
  return bars;
}

}  // namespace

TEST_CASE("signals, images and volumes with ties match plain reduction") {
  lode::Random random(4);
  const std::vector<lode::Integers> shapes{{1, 1, 1}, {1, 1, 2},  {1, 37, 1},
                                           {1, 2, 2}, {9, 1, 11}, {1, 23, 24},
                                           {2, 2, 2}, {3, 4, 5},  {7, 6, 7}};
  for (const lode::Integers& shape : shapes) {
    for (const unsigned levels : {2U, 3U, 6U, 20U, 1'000'000U}) {
      lode::Tensor<double> volume(shape);
      for (double& value : std::span(volume.data(), volume.size()))
        value = static_cast<double>(random.below(levels)) - 1;
      for (const bool superlevel : {false, true}) {
        INFO(shape[0] << ' ' << shape[1] << ' ' << shape[2] << " in " << levels << " levels");
        const auto barcode = lode::grid_persistence(volume, {superlevel});
        CHECK(test::bars_of(barcode) == cubical_bars(volume, superlevel ? -1 : 1));
        for (const std::vector<lode::GridBar>& bars : barcode.dimensions) {
          CHECK(std::ranges::is_sorted(bars, std::greater(), &lode::Interval::persistence));
          CHECK(std::ranges::all_of(bars, [&](const lode::GridBar& bar) {
            return volume.data()[bar.birth_place] == bar.birth &&
                   (!bar.is_finite() || volume.data()[bar.death_place] == bar.death);
          }));
        }
      }
    }
  }
}

TEST_CASE("a signal of many stretches has the bars of an image that repeats it") {
  lode::Random random(5);
  for (const unsigned levels : {2U, 3U, 1000U}) {
    for (const double memory : {0.0, 1.0}) {
      lode::Matrix<double> image(2, 49'152 + levels % 2);
      for (double level = 0; auto column : image.colwise()) {
        column.setConstant(level = memory * level + static_cast<double>(2 * random.below(levels)) -
                                   (levels - 1));
      }
      const std::vector signal(image.data(), image.data() + image.cols());
      const bool superlevel = levels == 3;
      CHECK((test::bars_of(lode::grid_persistence(signal, {superlevel})) ==
             test::bars_of(lode::grid_persistence(image, {superlevel}))));
    }
  }
}

TEST_CASE("grids of any type are taken, and their bars are stable") {
  const Eigen::MatrixXf ring{{1, 1, 1, 7}, {1, 5, 2, 7}, {1, 1, 1, 7}};
  const auto barcode = lode::grid_persistence(ring);
  CHECK(test::bars_of(barcode) == test::Bars{{0, 1, INFINITY}, {1, 2, 5}});
  CHECK(barcode.dimension(1)[0].death_place == 5);
  CHECK(lode::grid_persistence(ring, {.max_dimension = 0}).dimensions.size() == 1);
  CHECK_ERROR("value 1 of the grid is nan", lode::grid_persistence(test::Signal{1, NAN}));
  CHECK_ERROR("empty", lode::grid_persistence(test::Signal{}));

  const lode::Matrix<double> image = test::noise_image(90, 70);
  const lode::Matrix<double> moves = 0.01 * test::noise_image(90, 70, 2);
  for (const int k : {0, 1}) {
    CHECK(lode::bottleneck_distance(
              lode::grid_persistence(image).dimension(k),
              lode::grid_persistence(image + moves, {.threads = 1}).dimension(k)) <=
          moves.cwiseAbs().maxCoeff() + 1e-15);
  }
}

TEST_CASE("peaks rank by prominence, and a signal reduces to its critical points") {
  const std::vector heights{0, 5, 3, 4, 1, 9, 9, 2, 3, 2};
  const auto peaks = lode::find_peaks(heights, 1.5);
  REQUIRE(peaks.size() == 2);
  CHECK((peaks[0].place == 5 && peaks[0].prominence == 9 && peaks[1].place == 1 &&
         peaks[1].prominence == 4));
  CHECK(lode::simplify(heights, 1.5) == test::Signal{0, 5, 4, 4, 1, 9, 9, 2, 2, 2});
  CHECK(lode::critical_points(heights, 1.5).places == std::vector<std::size_t>{0, 1, 4, 5, 7, 9});
  CHECK(lode::sliding_windows(heights, {3, 2, 4}) == lode::Matrix<double>{{0, 3, 1}, {1, 9, 3}});
  CHECK_ERROR("spans 11", lode::sliding_windows(heights, {2, 10}));

  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const test::Signal signal = test::white_noise(300, seed);
    test::Bars long_bars = test::bars_of(lode::grid_persistence(signal));
    std::erase_if(long_bars,
                  [](const auto& bar) { return std::get<2>(bar) - std::get<1>(bar) < 2; });
    CHECK(test::bars_of(lode::grid_persistence(lode::simplify(signal, 2))) == long_bars);
    test::Bars rebuilt =
        test::bars_of(lode::grid_persistence(lode::critical_points(signal, 2).interpolated()));
    CHECK(std::ranges::includes(rebuilt, long_bars));
    CHECK(rebuilt.size() <= long_bars.size() + 2);
  }
}

TEST_CASE("a simplified image stays near, and keeps its large features alone") {
  lode::Matrix<double> image = 0.1 * test::noise_image(60, 60);
  image.block(10, 10, 20, 20).array() -= 5;
  image.block(15, 15, 5, 5).array() += 5;
  image.block(40, 40, 9, 9).array() -= 4;
  const lode::Matrix<double> plain = lode::simplify(image, 1);
  CHECK(test::gap(plain, image) < 1);
  CHECK(lode::grid_persistence(plain).dimension(0).size() == 2);
  CHECK(lode::grid_persistence(plain).dimension(1).size() == 1);
  CHECK(lode::simplify(image, 0) == image);
  CHECK(lode::simplify(
            lode::Matrix<double>{{0, 0, 1, 0}, {0, 0, 0, 0}, {0, 1.5, 0, 0}, {0, 0, 0, 1}}, 2)
            .isZero());
}
