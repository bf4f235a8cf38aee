// The ways to measure between clusters, and the options of agglomerative clustering.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/linalg/metric.hpp>

#include <cstdint>

namespace lode::inline LODE_ISA {

/// As SciPy defines them. The last three suppose that distances are Euclidean.
enum class Linkage : std::uint8_t { single, complete, average, weighted, ward, centroid, median };

struct LinkageOptions {
  Linkage method = Linkage::ward;
  Metric metric = Metric::euclidean;
  Integer threads = 0;
};

/// For distances that the caller supplies.
struct DistanceLinkageOptions {
  Linkage method = Linkage::average;
  Integer threads = 0;
};

namespace detail {

constexpr bool uses_centroids(Linkage method) { return method >= Linkage::ward; }

}  // namespace detail
}  // namespace lode::inline LODE_ISA
