// Work on long vectors in fixed blocks, so that sums have the same bits on any number of threads.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/matrix.hpp>

#include <cstddef>

namespace lode::inline LODE_ISA::detail {

class VectorBlocks {
 public:
  VectorBlocks(std::size_t size, Integer threads)
      : blocks_{size, 4096}, threads_(choose_threads(threads, blocks_.count() / 2)) {}

  /// Calls `visit(part)`, where `part(pointer)` is the block's part of that vector, for Eigen.
  template <class Visit>
  void for_each(const Visit& visit) const {
    parallel_for(blocks_.count(), threads_,
                 [&](std::size_t block, std::size_t /*worker*/) { visit(Part{blocks_[block]}); });
  }

  /// Calls `visit(part, sums)`, which sets `width` sums, and returns their totals.
  template <class Visit>
  const Eigen::VectorXd& sum(std::size_t width, const Visit& visit) {
    const std::size_t stride = round_up(width, cache_line / sizeof(double));
    partial_.resize(stride * blocks_.count());
    const auto sums_of = [&](std::size_t block) {
      return Eigen::Map<Eigen::VectorXd>(partial_.data() + block * stride, signed_size(width));
    };
    for_each([&](Part part) { visit(part, sums_of(part.range.first / blocks_.block_size)); });
    totals_.setZero(signed_size(width));
    for (std::size_t block = 0; block < blocks_.count(); ++block) totals_ += sums_of(block);
    return totals_;
  }

  double dot(const double* a, const double* b) {
    return sum(1, [&](Part part, auto sums) { sums[0] = part(a).dot(part(b)); })[0];
  }

  struct Part {
    Eigen::Map<Eigen::VectorXd> operator()(double* vector) const {
      return {vector + range.first, signed_size(range.size)};
    }
    Eigen::Map<const Eigen::VectorXd> operator()(const double* vector) const {
      return {vector + range.first, signed_size(range.size)};
    }

    IndexRange range;
  };

 private:
  Blocks blocks_;
  std::size_t threads_;
  Buffer<double> partial_;
  Eigen::VectorXd totals_;
};

}  // namespace lode::inline LODE_ISA::detail
