// The function that a multilayer perceptron's hidden units apply.
#pragma once

#include <lode/core/config.hpp>

#include <cstdint>

namespace lode::inline LODE_ISA {

enum class Activation : std::uint8_t { relu, tanh, logistic };

}  // namespace lode::inline LODE_ISA
