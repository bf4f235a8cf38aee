// What persistent homology finds: for each dimension, when each feature is born and when it dies.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/key_sort.hpp>
#include <lode/topology/chain.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <vector>

namespace lode::inline LODE_ISA {

/// A feature that never dies has an infinite death. In superlevel sets, death is below birth.
struct Interval {
  double birth;
  double death;

  [[nodiscard]] double persistence() const { return std::abs(death - birth); }
  [[nodiscard]] bool is_finite() const { return detail::is_finite(death); }
  bool operator==(const Interval&) const = default;
};

/// A feature of a simplicial filtration.
struct Bar : Interval {
  Simplex birth_simplex = {};
  Simplex death_simplex = {};       ///< Empty if the death is infinite.
  Chain cycle = {};                 ///< On request: a cycle that is born and dies with the bar.
  bool alive_at_threshold = false;  ///< Its death is infinite, but might not be with no threshold.
};

template <std::derived_from<Interval> Feature = Bar>
struct Barcode {
  /// The longest bar comes first. Bars of no length are left out.
  [[nodiscard]] const std::vector<Feature>& dimension(Integer k) const& {
    return dimensions[detail::checked("dimension", k, 0, std::ssize(dimensions) - 1)];
  }
  [[nodiscard]] std::vector<Feature> dimension(Integer k) && { return dimension(k); }

  std::vector<std::vector<Feature>> dimensions = {};
};

namespace detail {

inline constexpr auto longest_first = [](const Interval& bar) { return -bar.persistence(); };

}  // namespace detail
}  // namespace lode::inline LODE_ISA
