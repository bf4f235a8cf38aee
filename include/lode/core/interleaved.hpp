// Several vectors of 64-bit words that take each step together. A hash is one long chain of
// multiplications, and the processor overlaps such chains only if their steps come in turn.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_words.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace lode::inline LODE_ISA::simd {

template <std::size_t Count>
struct Interleaved {
  using Words = Builtin<std::uint64_t>;
  struct Part {
    Words words;
  };

  /// Part i is `make(i)`.
  template <class Make>
  [[gnu::always_inline]] static Interleaved of(Make make) {
    Interleaved all;
    LODE_UNROLL
    for (std::size_t i = 0; i < Count; ++i) all.parts[i].words = make(i);
    return all;
  }

  Words operator[](std::size_t i) const { return parts[i].words; }
  Interleaved operator+(const Interleaved& b) const {
    return of([&](auto i) { return (*this)[i] + b[i]; });
  }
  Interleaved operator^(const Interleaved& b) const {
    return of([&](auto i) { return (*this)[i] ^ b[i]; });
  }
  Interleaved operator|(const Interleaved& b) const {
    return of([&](auto i) { return (*this)[i] | b[i]; });
  }
  Interleaved operator+(std::uint64_t b) const {
    return of([&](auto i) { return (*this)[i] + b; });
  }
  Interleaved operator^(std::uint64_t b) const {
    return of([&](auto i) { return (*this)[i] ^ b; });
  }
  Interleaved operator*(std::uint64_t b) const {
    return of([&](auto i) { return to_builtin(multiply(to_batch<std::uint64_t>((*this)[i]), b)); });
  }
  Interleaved operator<<(unsigned b) const {
    return of([&](auto i) { return (*this)[i] << b; });
  }
  Interleaved operator>>(unsigned b) const {
    return of([&](auto i) { return (*this)[i] >> b; });
  }

  std::array<Part, Count> parts;
};

}  // namespace lode::inline LODE_ISA::simd
