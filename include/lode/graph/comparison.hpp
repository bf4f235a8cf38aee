// The data that HodgeRank takes. Items and raters are numbered from 0.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/serial.hpp>
#include <lode/graph/edge.hpp>

#include <concepts>

namespace lode::inline LODE_ISA {

/// `first` beat `second` by `margin`, which is negative for a loss and 0 for a tie.
struct Comparison {
  Comparison() = default;
  template <Number Margin = double, Number Weight = double>
  constexpr Comparison(std::integral auto one, std::integral auto other, Margin lead = 1,
                       Weight importance = 1)
      : first(detail::to_node(one)),
        second(detail::to_node(other)),
        margin(static_cast<double>(lead)),
        weight(static_cast<double>(importance)) {}

  bool operator==(const Comparison&) const = default;

  Node first = 0;
  Node second = 0;
  double margin = 1;
  double weight = 1;
};

struct Rating {
  Rating() = default;
  constexpr Rating(std::integral auto who, std::integral auto what, Number auto score)
      : rater(detail::to_node(who)),
        item(detail::to_node(what)),
        value(static_cast<double>(score)) {}

  Node rater = 0;
  Node item = 0;
  double value = 0;
};

}  // namespace lode::inline LODE_ISA
