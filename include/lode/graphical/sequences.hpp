// The sequences that hidden Markov models take, and how they are laid end to end for the kernels.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/graphical/detail/likelihood_rows.hpp>
#include <lode/graphical/emission.hpp>
#include <lode/linalg/detail/rows.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// A vector with a value for each step, or a matrix with a row for each.
template <class T>
concept Sequence = DenseRows<T>;

/// One sequence, or a range of them.
template <class T>
concept Sequences = Sequence<T> || (std::ranges::input_range<const T> &&
                                    Sequence<std::ranges::range_value_t<const T>>);

namespace detail {

/// Characters count from 0 to 255. Other numbers must be whole to be symbols.
template <class Value, class Given>
Value to_observed(Given given, std::size_t position) {
  if constexpr (std::same_as<Given, char>) {
    return static_cast<unsigned char>(given);
  } else if constexpr (std::integral<Value> && !std::same_as<Value, Given>) {
    const auto wide = static_cast<double>(given);
    if (!is_finite(wide) || std::abs(wide) > largest_count || wide != std::floor(wide)) {
      fail("the value at position ", position, " is ", +given, "; expected an integer below 2^31");
    }
  }
  return static_cast<Value>(given);
}

inline IndexRange steps_of(std::span<const std::size_t> ends, std::size_t sequence) {
  const std::size_t first = sequence == 0 ? 0 : ends[sequence - 1];
  return {first, ends[sequence] - first};
}

template <class Value>
struct Observations {
  Observations() = default;

  template <Sequences Given>
  explicit Observations(const Given& given) {
    if constexpr (Sequence<Given>) {
      append(given);
    } else {
      if constexpr (std::ranges::forward_range<const Given>) {
        std::size_t total = 0;
        for (const auto& sequence : given) total += value_count(sequence);
        values.reserve(total);
      }
      for (const auto& sequence : given) {
        naming_source({"sequence ", ends.size()}, [&] { append(sequence); });
      }
    }
  }

  /// Takes the values as one step, in the memory that it has.
  template <NumberVector Given>
  void assign_step(const Given& given) {
    ends.clear();
    append(given);
    dimensions = std::exchange(ends[0], 1);
  }

  [[nodiscard]] std::size_t steps() const { return ends.empty() ? 0 : ends.back(); }

  [[nodiscard]] std::span<const Value> values_at(IndexRange range) const {
    return std::span(values).subspan(range.first * dimensions, range.size * dimensions);
  }

  /// Calls `check(values)` on each sequence, and names that in any error.
  template <class Check>
  void check_each(const Check& check) const {
    if (ends.size() == 1) return check(std::span(values));
    for (std::size_t s = 0; s < ends.size(); ++s) {
      naming_source({"sequence ", s}, [&] { check(values_at(steps_of(ends, s))); });
    }
  }

  template <Emission Emitter>
  void check(const Emitter& emission) const {
    if (steps() > 0 && dimensions != emission.dimensions()) {
      fail("a step has ", dimensions, " values; expected ", emission.dimensions());
    }
    if constexpr (requires { emission.check(values_at({})); }) {
      check_each([&](std::span<const Value> own) { emission.check(own); });
    }
  }

  /// Both this and the emission must outlive the result.
  template <Emission Emitter>
  [[nodiscard]] Observed under(const Emitter& emission) const {
    if constexpr (requires {
                    { emission.table() } -> std::same_as<const LikelihoodRows&>;
                  }) {
      return {.steps = steps(), .table = &emission.table(), .symbols = values.data()};
    } else {
      return {steps(), [this, &emission](IndexRange range, double* rows) {
                const std::size_t states = emission.states();
                emission.log_probabilities(
                    values_at(range), state_table(rows, range.size, states, state_width(states)));
              }};
    }
  }

  Buffer<Value> values;
  std::vector<std::size_t> ends;
  std::size_t dimensions = 1;

 private:
  template <Sequence Given>
  static std::size_t value_count(const Given& given) {
    if constexpr (EigenDense<Given>) {
      return static_cast<std::size_t>(given.size());
    } else {
      return static_cast<std::size_t>(std::ranges::size(given));
    }
  }

  template <NumberVector Given>
  void append(const Given& given) {
    if constexpr (EigenDense<Given>) {
      append(std::span(given.eval().data(), static_cast<std::size_t>(given.size())));
    } else {
      Value* const to = make_room(value_count(given), 1);
      for (std::size_t t = 0; const auto value : given) {
        to[t] = to_observed<Value>(value, t);
        ++t;
      }
    }
  }

  template <DenseMatrix Given>
    requires(!NumberVector<Given>)
  void append(const Given& given) {
    const RowMajorInput<typename Given::Scalar> input(given, 1);
    const auto rows = input.rows();
    Value* to = make_room(rows.count, rows.columns);
    rows.for_each_run({0, rows.count}, [&](std::size_t first, auto run) {
      for (std::size_t i = 0; i < run.size(); ++i) {
        to[i] = to_observed<Value>(run[i], first + i / rows.columns);
      }
      to += run.size();
    });
  }

  Value* make_room(std::size_t count, std::size_t columns) {
    if (count > 0 && steps() > 0 && columns != dimensions) {
      fail("a step has ", columns, " values; expected ", dimensions, ", as in earlier sequences");
    }
    if (count > 0) dimensions = checked("the number of values in a step", Integer(columns), 1);
    ends.push_back(steps() + count);
    values.resize(steps() * dimensions);
    return values.data() + values.size() - count * dimensions;
  }
};

}  // namespace detail

/// The known states of training sequences, in their shape, with -1 for a state that is not known.
struct KnownStates : detail::Observations<int> {
  KnownStates() = default;
  template <Sequences Given>
  KnownStates(const Given& given) : Observations(given) {}
};

}  // namespace lode::inline LODE_ISA
