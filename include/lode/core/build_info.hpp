// What this build of lode really got.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/simd.hpp>

#include <cstddef>
#include <limits>
#include <string_view>

namespace lode::inline LODE_ISA {

struct BuildInfo {
  std::string_view version;
  std::string_view instruction_set;
  std::size_t vector_bits = 0;
  bool openmp = false;
  std::size_t threads = 1;  ///< What `.threads = 0` means here.
};

inline BuildInfo build_info() {
  return {.version = LODE_VERSION,
          .instruction_set = LODE_QUOTE(LODE_VECTOR_SET),
          .vector_bits = 8 * simd::register_bytes,
#ifdef _OPENMP
          .openmp = true,
#endif
          .threads = detail::choose_threads(0, std::numeric_limits<std::size_t>::max())};
}

}  // namespace lode::inline LODE_ISA
