// Storage for kernels, and the check that refuses work too large for the machine.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <new>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::size_t cache_line = 64;

constexpr std::size_t divide_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit;
}

constexpr std::size_t round_up(std::size_t count, std::size_t unit) {
  return divide_up(count, unit) * unit;
}

/// Asks for huge pages under a fresh large array, which makes its first touch several times faster.
inline void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < std::size_t{4} << 20U) return;
  // Whole pages are covered, since advice on part of a mapping would stop realloc from moving it.
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto address = std::bit_cast<std::uintptr_t>(start);
  madvise(std::bit_cast<void*>(address - address % page), round_up(address % page + bytes, page),
          MADV_HUGEPAGE);
#endif
}

template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class Other>
  BufferAllocator(const BufferAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* start = ::operator new(count * sizeof(T), std::align_val_t{cache_line});
    prefer_huge_pages(start, count * sizeof(T));
    return static_cast<T*>(start);
  }
  void deallocate(T* start, std::size_t /*count*/) {
    ::operator delete(start, std::align_val_t{cache_line});
  }
  void construct(T* place) { ::new (static_cast<void*>(place)) T; }

  bool operator==(const BufferAllocator&) const = default;
};

/// A vector that starts on a cache line, and leaves numbers unset unless it is given a value.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

/// The machine's bytes of memory, or less if a container or `ulimit` caps them.
inline double usable_memory() {
  double bytes = 0x1p60;
#if __has_include(<sys/mman.h>)
  static const double shared = [] {
    const double installed =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    double cap = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> cap ? std::min(cap, installed) : installed;
  }();
  if (shared > 0) bytes = shared;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA, RLIMIT_RSS}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
#endif
  return bytes;
}

inline void require_memory(std::string_view what, double bytes) {
  constexpr double megabyte = 1e6;
  if (bytes < 64 * megabyte || bytes <= usable_memory()) return;
  fail(what, " needs ", std::ceil(bytes / megabyte), " MB of memory; this process may use ",
       std::floor(usable_memory() / megabyte), " MB");
}

}  // namespace lode::inline LODE_ISA::detail
