// One scan that both sizes up numbers and finds any that are not finite.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <span>

namespace lode::inline LODE_ISA::detail {

/// The largest absolute value; infinity or NaN if there is one.
template <Real Scalar>
Scalar largest_magnitude(std::span<const Scalar> values) {
  using Bits = simd::Batch<BitsOf<Scalar>>;
  BitsOf<Scalar> largest = 0;
  std::size_t i = 0;
  if (values.size() >= Bits::size) {
    const Bits all_but_sign(std::numeric_limits<BitsOf<Scalar>>::max());
    Bits in_lanes(0);
    for (; i + Bits::size <= values.size(); i += Bits::size) {
      in_lanes = xsimd::max(in_lanes, std::bit_cast<Bits>(simd::load(&values[i])) & all_but_sign);
    }
    largest = std::ranges::max(simd::to_array(in_lanes));
  }
  for (; i < values.size(); ++i) largest = std::max(largest, magnitude_bits(values[i]));
  return std::bit_cast<Scalar>(largest);
}

}  // namespace lode::inline LODE_ISA::detail
