// A set of up to 64 small numbers, as one word.
#pragma once

#include <lode/core/config.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace lode::inline LODE_ISA::detail {

/// The lowest `count` bits, of up to 64.
constexpr std::uint64_t low_bits(std::size_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(std::uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<std::size_t>(std::countr_zero(bits)));
}

}  // namespace lode::inline LODE_ISA::detail
