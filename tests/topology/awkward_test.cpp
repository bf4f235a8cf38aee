#include "support/awkward.hpp"

#include <lode/topology.hpp>

using test::as_row;
using test::drive;
using test::Table;

namespace {

template <class Bars>
Table finite_lengths(const Bars& bars, double unit) {
  std::vector<double> lengths;
  for (const auto& dimension : bars.dimensions) {
    for (const lode::Interval& bar : dimension) {
      if (bar.is_finite()) lengths.push_back(bar.persistence());
    }
  }
  return as_row(lengths, unit);
}

/// Each row gives a bar from its least value to its greatest.
std::vector<lode::Interval> bars_of_rows(const Table& x) {
  std::vector<lode::Interval> bars;
  for (Eigen::Index i = 0; i < x.rows() && x.cols() > 0; ++i) {
    bars.push_back(
        {x.row(i).minCoeff<Eigen::PropagateNaN>(), x.row(i).maxCoeff<Eigen::PropagateNaN>()});
  }
  return bars;
}

constexpr test::Promises takes_infinity{.refuses_infinity = false};

}  // namespace

TEST_CASE("awkward data: persistence") {
  drive("Rips", [](const Table& x, double unit) {
    return finite_lengths(lode::rips_persistence(x, {.max_dimension = 2, .cycles = true}), unit);
  });
  drive("landmarks", [](const Table& x, double unit) {
    return as_row(std::array{lode::greedy_landmarks(x, 3).radius}, unit);
  });
  drive("image", [](const Table& x, double unit) {
    return finite_lengths(lode::grid_persistence(x), unit);
  });
  drive("signal", [](const Table& x, double unit) {
    return finite_lengths(lode::grid_persistence(test::entries(x)), unit);
  });
  drive("simplification", [](const Table& x, double unit) {
    return as_row(lode::simplify(test::entries(x), unit), unit);
  });
  drive("critical points", [](const Table& x, double unit) {
    return as_row(lode::critical_points(test::entries(x), unit).interpolated(), unit);
  });
}

TEST_CASE("awkward data: diagrams") {
  drive(
      "distances",
      [](const Table& x, double unit) {
        const std::vector<lode::Interval> bars = bars_of_rows(x);
        const std::vector<lode::Interval> halved = bars_of_rows(x / 2);
        return as_row(std::array{lode::bottleneck_distance(bars, halved),
                                 lode::wasserstein_distance(bars, halved, 2)},
                      unit);
      },
      takes_infinity);
  drive(
      "entropy",
      [](const Table& x, double) {
        return as_row(std::array{lode::persistence_entropy(bars_of_rows(x))});
      },
      takes_infinity);
  drive(
      "landscapes",
      [](const Table& x, double unit) {
        return as_row(lode::landscapes(bars_of_rows(x), 2, {0, 3 * unit, 8}), unit);
      },
      takes_infinity);
  drive(
      "persistence image",
      [](const Table& x, double unit) {
        return as_row(lode::persistence_image(bars_of_rows(x), {{0, unit, 4}, {0, 3 * unit, 4}}),
                      unit);
      },
      takes_infinity);
}
