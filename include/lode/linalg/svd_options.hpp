// The options of `truncated_svd`.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>

namespace lode::inline LODE_ISA {

struct SvdOptions {
  Integer rank = 1;
  Integer max_iterations = 10'000;  ///< Passes over the data and back.
  double tolerance = 1e-6;          ///< On |A' u - s v|, relative to that value s.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

}  // namespace lode::inline LODE_ISA
