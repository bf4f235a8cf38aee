// What a non-negative factorisation minimises.
#pragma once

#include <lode/core/config.hpp>

#include <cstdint>

namespace lode::inline LODE_ISA {

enum class NmfLoss : std::uint8_t { frobenius, kullback_leibler };

}  // namespace lode::inline LODE_ISA
