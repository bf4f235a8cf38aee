// The distances between rows that lode computes in SIMD lanes.
#pragma once

#include <lode/core/config.hpp>

#include <cstdint>

namespace lode::inline LODE_ISA {

/// Manhattan distance sums absolute differences. Cosine distance is 1 - cos(angle).
enum class Metric : std::uint8_t { euclidean, manhattan, cosine };

}  // namespace lode::inline LODE_ISA
