// Drives a method with empty, single, constant, repeated, huge, tiny and non-finite data.
#pragma once

#include "support/matrices.hpp"
#include "support/test.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace test {

struct AwkwardTable {
  std::string name;
  Table values;
  double unit = 1;  ///< The values are about this large.
};

/// None has a negative value. The first is ordinary, and those with another unit are multiples.
inline std::vector<AwkwardTable> awkward_tables() {
  lode::Random random(12);
  const Table plain = positive_table(24, 4, random);
  const auto with_entry = [&](double value) {
    Table changed = plain;
    changed(5, 1) = value;
    return changed;
  };
  Table repeated = plain;
  for (Eigen::Index i = 3; i < repeated.rows(); ++i) repeated.row(i) = plain.row(i % 3);
  std::vector<AwkwardTable> tables{{"ordinary", plain},
                                   {"no rows", Table(0, 4)},
                                   {"no columns", Table(24, 0)},
                                   {"one value", plain.topLeftCorner(1, 1)},
                                   {"one row", plain.topRows(1)},
                                   {"two rows", plain.topRows(2)},
                                   {"one column", plain.leftCols(1)},
                                   {"zeros", Table::Zero(24, 4)},
                                   {"constant", Table::Constant(24, 4, 0.7)},
                                   {"repeated rows", repeated},
                                   {"one huge entry", with_entry(1e90)},
                                   {"one subnormal entry", with_entry(1e-320)},
                                   {"NaN", with_entry(absent)},
                                   {"infinity", with_entry(INFINITY)}};
  for (const int power : {-1040, -600, -300, -70, 70, 300, 600, 1020}) {
    const double unit = std::ldexp(1.0, power);
    tables.push_back({"times 2^" + std::to_string(power), plain * unit, unit});
  }
  return tables;
}

struct Promises {
  bool ignores_units = true;  ///< Whether multiples of the data give the same answer.
  bool refuses_nan = true;
  bool refuses_infinity = true;
};

/// `answer` checks what it can, and returns its results with the unit divided out. It may refuse
/// anything but the ordinary table.
inline void drive(const std::string& method,
                  const std::function<Table(const Table&, double)>& answer,
                  Promises promises = {}) {
  Table ordinary;
  for (const AwkwardTable& table : awkward_tables()) {
    INFO(method << " on " << table.name);
    Table found;
    try {
      found = answer(table.values, table.unit);
    } catch (const lode::Error& error) {
      INFO(error.what());
      REQUIRE(table.name != "ordinary");
      continue;
    }
    CHECK(found.allFinite());
    CHECK_FALSE((promises.refuses_nan && table.name == "NaN"));
    CHECK_FALSE((promises.refuses_infinity && table.name == "infinity"));
    if (table.name == "ordinary") ordinary = found;
    if (promises.ignores_units && table.unit != 1) CHECK(farthest(found, ordinary) < 1e-4);
  }
}

/// Any list or matrix of numbers as one row.
template <class Values>
Table as_row(const Values& values, double unit = 1) {
  Table row(1, static_cast<Eigen::Index>(values.size()));
  for (Eigen::Index i = 0; i < row.size(); ++i)
    row(0, i) = static_cast<double>(values.data()[i]) / unit;
  return row;
}

inline std::vector<double> entries(const Table& table) {
  return {table.data(), table.data() + table.size()};
}

/// Whether threads that all make a const call at once get what one gets alone.
inline bool is_safe_to_share(const std::function<Table()>& call) {
  std::array<std::array<Table, 5>, 4> found;
  {
    std::vector<std::jthread> threads;
    threads.reserve(found.size());
    for (auto& own : found) threads.emplace_back([&] { std::ranges::generate(own, call); });
  }
  const Table alone = call();
  for (const auto& own : found) {
    for (const Table& result : own) {
      if (farthest(result, alone) != 0) return false;
    }
  }
  return true;
}

}  // namespace test
