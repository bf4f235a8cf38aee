// Blocks of the standard kernels, from the pairwise tile.
//
// A squared distance comes from a product and two norms, unless the norms are so large that it
// would lose digits. Sparse columns are scattered, a strip at a time, over just the features that
// they use.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/simd_math.hpp>
#include <lode/linalg/detail/kernel_blocks.hpp>
#include <lode/linalg/kernels.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numbers>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class StandardPairs {
  using Batch = simd::Batch<Scalar>;
  using Kind = StandardKernel::Kind;
  static constexpr std::size_t across = block_columns<Scalar>;

 public:
  /// Both sets are dense, or both sparse.
  StandardPairs(const StandardKernel& kernel, Samples<Scalar> rows, Samples<Scalar> columns)
      : kernel_(kernel),
        rows_(std::move(rows)),
        columns_(std::move(columns)),
        row_shifts_(rows_.count),
        direct_(kernel.kind == Kind::laplacian && !rows_.sparse()) {
    if (kernel.gamma < std::numeric_limits<Scalar>::min() * 1e8 ||
        kernel.gamma > std::numeric_limits<Scalar>::max() / 1e8) {
      fail("gamma is ", kernel.gamma, ", beyond the range of ", scalar_name<Scalar>,
           "; scale the data");
    }
    for (std::size_t row = 0; row < rows_.count && kernel.decays() && !direct_; ++row) {
      const Scalar shift = shift_of(rows_, row);
      direct_ = !is_finite(shift) || shift < (sizeof(Scalar) == 4 ? -46 : -1477);
      if (kernel.kind == Kind::gaussian) row_shifts_[row] = shift;
    }
    if (direct_) std::ranges::fill(row_shifts_, 0);
  }

  static KernelSource<Scalar> source(const StandardKernel& kernel, const Samples<Scalar>& rows,
                                     const Samples<Scalar>& columns) {
    const auto alike = [&](const Samples<Scalar>& set) {
      return rows.sparse() == columns.sparse() || set.sparse()
                 ? set
                 : set.take(row_numbers(set.count), /*as_sparse=*/true);
    };
    const auto pairs = std::make_shared<const StandardPairs>(kernel, alike(rows), alike(columns));
    if (pairs->direct_ && pairs->rows_.sparse()) {
      return pairwise_source<Scalar>(columns.count, /*costly=*/true,
                                     [pairs](std::size_t row, std::size_t column) {
                                       return pairs->merged_value(row, column);
                                     });
    }
    return {columns.count, rows.entries() > rows.count * (rows.sparse() ? 24 : 64),
            [pairs](RowList chosen, std::size_t threads) {
              return KernelColumns<Scalar>{chosen.size(), threads, Chosen(pairs, chosen, threads)};
            }};
  }

 private:
  struct Scattered {
    std::size_t first = SIZE_MAX;      ///< Of the strip that is held.
    std::vector<std::uint32_t> slots;  ///< For each feature, its row of `values`. Row 0 is zeros.
    std::vector<std::size_t> features;
    Buffer<Scalar> values;
  };

  class Chosen {
   public:
    Chosen(std::shared_ptr<const StandardPairs> pairs, RowList chosen, std::size_t threads)
        : pairs_(std::move(pairs)),
          chosen_(chosen.begin(), chosen.end()),
          shifts_(round_up(chosen.size(), across)),
          scattered_(threads) {
      const Samples<Scalar>& columns = pairs_->columns_;
      const Blocks blocks{chosen.size(), panel_width<Scalar>};
      const Frame<Scalar> frame{std::vector<Scalar>(columns.sparse() ? 0 : columns.columns), 1};
      panels_.resize(columns.sparse() ? 0 : blocks.count());
      parallel_for(blocks.count(), chosen.size() * columns.columns < 1U << 16U ? 1 : threads,
                   [&](std::size_t panel, std::size_t /*worker*/) {
                     const auto [first, size] = blocks[panel];
                     if (!columns.sparse()) {
                       panels_[panel].pack(Rows<Scalar>(columns), &chosen[first], size, frame);
                     }
                     if (pairs_->direct_ || !pairs_->kernel_.decays()) return;
                     for (std::size_t j = first; j < first + size; ++j) {
                       shifts_[j] = pairs_->shift_of(columns, chosen[j]);
                     }
                     require_kernel_values<Scalar>({&shifts_[first], size});
                   });
    }

    void operator()(RowList rows, IndexRange strip, Scalar* block, std::size_t worker) {
      const bool absolute = pairs_->kernel_.kind == Kind::laplacian;
      if (pairs_->rows_.sparse()) {
        scatter(strip, scattered_[worker]);
        absolute ? sum_sparse<true>(rows, scattered_[worker], block)
                 : sum_sparse<false>(rows, scattered_[worker], block);
      } else if (!pairs_->direct_) {
        sum_dense<Product>(rows, strip, block);
      } else {
        absolute ? sum_dense<AbsoluteDifference>(rows, strip, block)
                 : sum_dense<SquaredDifference>(rows, strip, block);
      }
      const Scalar* const shifts = &shifts_[strip.first];
      if (!pairs_->kernel_.decays()) {
        pairs_->raise_to_degree(rows.size(), strip.size, block);
      } else if (strip.size == across) {
        pairs_->template decay<across / Batch::size>(rows, shifts, block);
      } else {
        for_each_batch<Scalar>(strip.size, [&](std::size_t j) {
          pairs_->template decay<1>(rows, shifts + j, block + j);
        });
      }
    }

   private:
    template <class Term>
    [[gnu::noinline]] void sum_dense(RowList rows, IndexRange strip, Scalar* block) const {
      constexpr std::size_t width = panel_width<Scalar>;
      const Rows<Scalar> all = pairs_->rows_;
      const auto row_at = [=](std::size_t i) { return all[rows[i]]; };
      for (std::size_t done = 0; done < strip.size; done += width) {
        const Operands<Scalar, decltype(row_at)> operands{
            panels_[(strip.first + done) / width].data(), width, row_at, 1, all.columns};
        for_each_tile<Term>(operands, {0, rows.size()}, std::min(width, strip.size - done),
                            [to = block + done](std::size_t i, std::size_t j, Batch sums) {
                              sums.store_aligned(to + i * across + j);
                            });
      }
    }

    void scatter(IndexRange strip, Scattered& into) const {
      if (std::exchange(into.first, strip.first) == strip.first) return;
      into.slots.resize(pairs_->columns_.columns);
      for (const std::size_t feature : into.features) into.slots[feature] = 0;
      into.features.clear();
      into.values.assign(across, 0);
      for (std::size_t j = 0; j < strip.size; ++j) {
        pairs_->columns_.for_each_entry(
            chosen_[strip.first + j], [&](std::size_t feature, Scalar value) {
              if (into.slots[feature] == 0) {
                into.features.push_back(feature);
                into.slots[feature] = static_cast<std::uint32_t>(into.features.size());
                into.values.resize(into.values.size() + across, 0);
              }
              into.values[into.slots[feature] * across + j] = value;
            });
      }
    }

    /// If `Absolute`, the distance less the column's own norm.
    template <bool Absolute>
    [[gnu::noinline]] void sum_sparse(RowList rows, const Scattered& strip, Scalar* block) const {
      constexpr std::size_t batches = across / Batch::size;
      const Samples<Scalar>& all = pairs_->rows_;
      for (const std::size_t row : rows) {
        std::array<Batch, batches> sums;
        LODE_UNROLL
        for (Batch& sum : sums) sum = Batch(0);
        for (int i = all.starts[row]; i < all.starts[row + 1]; ++i) {
          const Scalar* const others = &strip.values[strip.slots.begin()[all.indices[i]] * across];
          const Batch value(all.values[i]);
          LODE_UNROLL
          for (std::size_t b = 0; b < batches; ++b) {
            const Batch other = simd::load(others + b * Batch::size);
            sums[b] = Absolute ? sums[b] + (xsimd::abs(value - other) - xsimd::abs(other))
                               : xsimd::fma(value, other, sums[b]);
          }
        }
        LODE_UNROLL
        for (std::size_t b = 0; b < batches; ++b) sums[b].store_aligned(block + b * Batch::size);
        block += across;
      }
    }

    std::shared_ptr<const StandardPairs> pairs_;
    std::vector<std::uint32_t> chosen_;
    std::vector<Scalar> shifts_;
    std::vector<Panel<Scalar>> panels_;
    std::vector<Scattered> scattered_;  ///< For each worker.
  };

  [[nodiscard]] double binary_gamma() const { return kernel_.gamma * std::numbers::log2e; }

  /// The binary logarithm of the kernel between a sample and the origin.
  [[nodiscard]] Scalar shift_of(const Samples<Scalar>& set, std::size_t row) const {
    const std::span<const Scalar> values = set.stored(row);
    const Eigen::Map<const Eigen::ArrayX<Scalar>> entries(values.data(), std::ssize(values));
    return static_cast<Scalar>(-binary_gamma() * (kernel_.kind == Kind::gaussian
                                                      ? entries.square().sum()
                                                      : entries.abs().sum()));
  }

  /// Turns sums into kernel values, `Batches` at a time so that their long chains of steps overlap.
  template <std::size_t Batches>
  [[gnu::noinline]] void decay(RowList rows, const Scalar* shifts, Scalar* block) const {
    const bool from_product = kernel_.kind == Kind::gaussian && !direct_;
    const Batch factor(static_cast<Scalar>(binary_gamma() * (from_product ? 2 : -1)));
    for (const std::size_t row : rows) {
      const Batch own(row_shifts_[row]);
      std::array<Batch, Batches> powers;
      LODE_UNROLL
      for (std::size_t b = 0; b < Batches; ++b) {
        const std::size_t j = b * Batch::size;
        powers[b] = xsimd::fma(factor, simd::load(block + j), own + simd::load(shifts + j));
      }
      LODE_UNROLL
      for (std::size_t b = 0; b < Batches; ++b) {
        simd::binary_decay(powers[b]).store_aligned(block + b * Batch::size);
      }
      block += across;
    }
  }

  [[gnu::noinline]] void raise_to_degree(std::size_t rows, std::size_t columns,
                                         Scalar* block) const {
    const Batch factor(static_cast<Scalar>(kernel_.gamma));
    const Batch offset(static_cast<Scalar>(kernel_.offset));
    for (std::size_t i = 0; i < rows; ++i, block += across) {
      for_each_batch<Scalar>(columns, [&](std::size_t j) {
        const Batch base = xsimd::fma(factor, simd::load(block + j), offset);
        Batch power = base;
        for (int n = 1; n < kernel_.degree; ++n) power *= base;
        power.store_aligned(block + j);
      });
      require_kernel_values<Scalar>({block, columns});
    }
  }

  /// Of two sparse samples, from their differences.
  [[nodiscard]] double merged_value(std::size_t row, std::size_t column) const {
    double distance = 0;
    const auto add = [&](double gap) {
      distance += kernel_.kind == Kind::gaussian ? gap * gap : std::abs(gap);
    };
    int next = columns_.starts[column];
    const int end = columns_.starts[column + 1];
    rows_.for_each_entry(row, [&](std::size_t feature, double value) {
      for (; next < end && std::cmp_less(columns_.indices[next], feature); ++next) {
        add(columns_.values[next]);
      }
      add(next < end && std::cmp_equal(columns_.indices[next], feature)
              ? value - columns_.values[next++]
              : value);
    });
    for (; next < end; ++next) add(columns_.values[next]);
    return std::exp(-kernel_.gamma * distance);
  }

  StandardKernel kernel_;
  Samples<Scalar> rows_;
  Samples<Scalar> columns_;
  std::vector<Scalar> row_shifts_;
  bool direct_;  ///< Whether distances are summed from differences.
};

}  // namespace lode::inline LODE_ISA::detail
