// What the sketches of turnstile streams share: the ways to update them.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/serial.hpp>
#include <lode/core/stream.hpp>

#include <cstdint>
#include <iterator>
#include <tuple>

namespace lode::inline LODE_ISA::detail {

inline double checked_change(double change) {
  if (!is_usable(change)) {
    fail("change is ", change, "; expected a finite number of magnitude at most ", largest_value);
  }
  return change;
}

inline Buffer<double> read_finite(ByteReader& in, std::uint64_t count) {
  auto values = in.get_all<double, Buffer<double>>(count);
  checked_non_negative("the largest saved counter", largest_magnitude<double>(values));
  return values;
}

/// `Derived::add(index, change)` does the work.
template <class Derived>
class TurnstileUpdates {
 public:
  /// Adds `change`, of either sign, to the entry of `index`. Whole numbers cancel exactly up to
  /// 2^53.
  template <Hashable Key, Number Change>
  [[gnu::always_inline]] void update(const Key& index, Change change) {
    derived().add(index, checked_change(static_cast<double>(change)));
  }

  template <TurnstileStream Updates>
  void update_all(Updates&& updates) {
    if constexpr (std::ranges::forward_range<Updates>) {
      for (const auto& pair : updates) checked_change(static_cast<double>(std::get<1>(pair)));
    }
    derived().add_many([&](auto add) {
      for (const auto& pair : updates) {
        add(std::get<0>(pair), checked_change(static_cast<double>(std::get<1>(pair))));
      }
    });
  }

  /// A change of 1.
  template <Hashable Key>
  void insert(const Key& index) {
    derived().add(index, 1.0);
  }

  template <KeyStream Keys>
  void insert_all(Keys&& indices) {
    derived().add_many([&](auto add) {
      for (const std::ranges::range_value_t<Keys>& index : indices) add(index, 1.0);
    });
  }

 private:
  friend Derived;
  TurnstileUpdates() = default;

  /// `for_each(add)` calls `add` on every update. `Derived` may have a faster way of its own.
  template <class ForEach>
  void add_many(ForEach for_each) {
    for_each([&](const auto& index, double change) { derived().add(index, change); });
  }

  Derived& derived() { return static_cast<Derived&>(*this); }
};

}  // namespace lode::inline LODE_ISA::detail
