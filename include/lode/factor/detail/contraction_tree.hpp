// The products that CP needs, with no unfolded copy: for each mode in turn, the tensor contracted
// with the factors of all the others.
//
// One pass over the data contracts some neighbouring modes, and its small result serves every mode
// until one of those is due. That is a multi-sweep dimension tree (Ma and Solomonik 2021): three
// modes take three passes in two iterations.
#pragma once

#include <lode/core/config.hpp>
#include <lode/factor/detail/factor_update.hpp>
#include <lode/factor/detail/tensor_products.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class ContractionTree {
 public:
  ContractionTree(TensorView<Scalar> data, const std::vector<Mode<Scalar>>& modes, Integer threads)
      : data_(std::move(data)), modes_(&modes), threads_(threads) {}

  /// Only the factor of the last call's mode may have changed since.
  void multiply(std::size_t mode, Padded<Scalar>& products) {
    if (contracted_.size == 0 || is_contracted(mode)) {
      contracted_ = modes_to_contract(mode);
      contract(data_, contracted_, product_of(contracted_.first, contracted_.end(), false),
               partial_, threads_);
    }
    finish(product_of(0, mode, true), product_of(mode + 1, data_.order(), true),
           data_.shape()[mode], products);
  }

 private:
  [[nodiscard]] std::size_t rank() const { return modes_->front().factor.columns(); }
  [[nodiscard]] bool is_contracted(std::size_t mode) const {
    return mode >= contracted_.first && mode < contracted_.end();
  }
  [[nodiscard]] std::size_t size_of(IndexRange modes) const {
    return volume(std::span(data_.shape()).subspan(modes.first, modes.size));
  }

  /// Those that were updated last, and enough of them that the result is small beside the data.
  [[nodiscard]] IndexRange modes_to_contract(std::size_t mode) const {
    const std::size_t enough = 4 * modes_->front().factor.width();
    const auto ending_at = [&](std::size_t end, std::size_t lowest) {
      IndexRange modes{end, 0};
      while (modes.first > lowest && size_of(modes) < enough)
        modes = {modes.first - 1, modes.size + 1};
      return modes;
    };
    const IndexRange before = ending_at(mode, 0);
    const IndexRange after = ending_at(data_.order(), mode + 1);
    return before.size > 0 && size_of(before) >= std::min(enough, size_of(after)) ? before : after;
  }

  [[nodiscard]] Padded<Scalar> product_of(std::size_t first, std::size_t end,
                                          bool only_left) const {
    Padded<Scalar> product = row_of_ones<Scalar>(rank());
    for (std::size_t mode = first; mode < end; ++mode) {
      if (!only_left || !is_contracted(mode))
        product = paired_rows(product, (*modes_)[mode].factor);
    }
    return product;
  }

  void finish(const Padded<Scalar>& before, const Padded<Scalar>& after, std::size_t rows,
              Padded<Scalar>& products) const {
    products = {rows, rank()};
    const std::size_t width = products.width();
    const std::size_t terms = after.rows();
    const Blocks blocks{
        rows, std::max(divide_up(rows, 16), (1U << 16U) / (before.rows() * terms * width))};
    parallel_for(blocks.count(), choose_threads(threads_, blocks.count()),
                 [&](std::size_t block, std::size_t /*worker*/) {
                   for (std::size_t p = 0; p < before.rows(); ++p) {
                     for (std::size_t i = blocks[block].first; i < blocks[block].end(); ++i) {
                       add_terms(partial_[(p * rows + i) * terms], before[p], after[0], terms,
                                 width, products[i]);
                     }
                   }
                 });
  }

  [[gnu::always_inline]] static void add_terms(const Scalar* partial, const Scalar* before,
                                               const Scalar* after, std::size_t terms,
                                               std::size_t width, Scalar* sums) {
    for_each_batch<Scalar>(width, [=](std::size_t j) {
      simd::Batch<Scalar> total(Scalar{0});
      for (std::size_t at = j; at < terms * width; at += width) {
        total = xsimd::fma(simd::load(partial + at), simd::load(after + at), total);
      }
      xsimd::fma(total, simd::load(before + j), simd::load(sums + j)).store_unaligned(sums + j);
    });
  }

  TensorView<Scalar> data_;
  const std::vector<Mode<Scalar>>* modes_;
  Integer threads_;
  IndexRange contracted_;
  Padded<Scalar> partial_;  ///< A row for each index of the modes that are left.
};

}  // namespace lode::inline LODE_ISA::detail
