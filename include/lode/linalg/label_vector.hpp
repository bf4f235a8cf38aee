// Labels of any type from any container, and their numbering from 0.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/linalg/matrix.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

/// A floating-point label must be a whole number.
template <class T>
concept ClassLabel = std::is_arithmetic_v<T> || std::same_as<T, std::string>;

/// A `NumberVector`, or a sized range of any kind of string.
template <class T>
concept LabelVector =
    NumberVector<T> || (std::ranges::sized_range<const T> &&
                        std::convertible_to<std::ranges::range_value_t<const T>, std::string_view>);

namespace detail {

template <LabelVector Labels>
auto label_list(const Labels& labels) {
  if constexpr (EigenDense<Labels>) {
    const auto& plain = labels.eval();
    return std::vector<typename Labels::Scalar>(plain.data(), plain.data() + plain.size());
  } else {
    std::vector<std::conditional_t<NumberVector<Labels>, std::ranges::range_value_t<const Labels>,
                                   std::string>>
        list;
    list.reserve(std::ranges::size(labels));
    for (const auto& label : labels) list.emplace_back(label);
    return list;
  }
}

template <ClassLabel Label>
struct NumberedLabels {
  std::vector<Label> classes;  ///< Ascending.
  std::vector<std::uint32_t> codes;
};

template <ClassLabel Label>
NumberedLabels<Label> number_labels(const std::vector<Label>& labels) {
  std::map<Label, std::uint32_t> numbers;
  NumberedLabels<Label> numbered{{}, std::vector<std::uint32_t>(labels.size())};
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if constexpr (std::floating_point<Label>) {
      if (!is_finite(labels[i]) || labels[i] != std::floor(labels[i])) {
        fail("labels[", i, "] is ", labels[i], "; expected a whole number, or else a regression");
      }
    }
    numbered.codes[i] =
        numbers.try_emplace(labels[i], static_cast<std::uint32_t>(numbers.size())).first->second;
  }
  std::vector<std::uint32_t> ranks(numbers.size());
  for (const auto& [label, number] : numbers) {
    ranks[number] = static_cast<std::uint32_t>(numbered.classes.size());
    numbered.classes.push_back(label);
  }
  for (std::uint32_t& code : numbered.codes) code = ranks[code];
  return numbered;
}

template <LabelVector Labels>
std::vector<std::uint32_t> label_codes(const Labels& labels) {
  return number_labels(label_list(labels)).codes;
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
