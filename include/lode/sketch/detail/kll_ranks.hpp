// The levels of a KLL sketch merged into one ascending list, in which a rank or a quantile is one
// binary search.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

namespace lode::inline LODE_ISA::detail {

template <Real T>
class KllRanks {
 public:
  explicit KllRanks(std::span<const Buffer<T>> levels) {
    std::size_t retained = 0;
    for (const Buffer<T>& level : levels) retained += level.size();
    values_.resize(retained);
    weights_before_.resize(retained + 1);
    weights_before_[0] = 0;
    for (std::size_t h = 0, merged = 0; h < levels.size(); merged += levels[h++].size()) {
      merge_in(levels[h], std::uint64_t{1} << h, merged);
    }
    std::partial_sum(weights_before_.begin(), weights_before_.end(), weights_before_.begin());
  }

  [[nodiscard]] std::size_t heap_bytes() const {
    return values_.capacity() * sizeof(T) + weights_before_.capacity() * sizeof(std::uint64_t);
  }

  [[nodiscard]] std::uint64_t weight_up_to(T value) const {
    return weights_before_[count_while([&](std::size_t i) { return values_[i] <= value; })];
  }

  /// The value at `rank`, from 1, once the ascending `singles` have joined with a weight of 1 each.
  [[nodiscard]] T value_at(std::uint64_t rank, std::span<const T> singles) const {
    const auto single_comes_first = [&](std::uint64_t place, std::size_t i) {
      return place <= singles.size() && singles[place - 1] < values_[i];
    };
    const std::size_t first = count_while([&](std::size_t i) {
      const std::uint64_t so_far = weights_before_[i + 1];
      // One comparison, which wraps round, passes over all but the few ranks that singles decide.
      if (rank - so_far - 1 >= singles.size()) return so_far < rank;
      return !single_comes_first(rank - so_far, i);
    });
    const std::uint64_t place = rank - weights_before_[first];
    return first == values_.size() || single_comes_first(place, first) ? singles[place - 1]
                                                                       : values_[first];
  }

 private:
  /// How many values pass a test that only some first ones pass. No branch depends on it.
  template <class Test>
  [[nodiscard]] std::size_t count_while(const Test& passes) const {
    std::size_t count = 0;
    for (std::size_t left = values_.size(); left > 0; left /= 2) {
      count += (left - left / 2) * static_cast<std::size_t>(passes(count + left / 2));
    }
    return count;
  }

  void merge_in(std::span<const T> level, std::uint64_t weight, std::size_t merged) {
    std::uint64_t* const weights = weights_before_.data() + 1;
    for (std::size_t left = level.size(); left > 0; --left) {
      for (; merged > 0 && level[left - 1] < values_[merged - 1]; --merged) {
        values_[merged + left - 1] = values_[merged - 1];
        weights[merged + left - 1] = weights[merged - 1];
      }
      values_[merged + left - 1] = level[left - 1];
      weights[merged + left - 1] = weight;
    }
  }

  Buffer<T> values_;
  Buffer<std::uint64_t> weights_before_;  ///< For each value, and then of all.
};

}  // namespace lode::inline LODE_ISA::detail
