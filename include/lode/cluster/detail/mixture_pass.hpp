// The densities and responsibilities of a mixture's components, a chunk of rows at a time.
#pragma once

#include <lode/cluster/detail/row_chunk.hpp>
#include <lode/core/config.hpp>
#include <lode/core/simd_math.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct Components {
  [[nodiscard]] std::size_t size() const { return weights.size(); }
  [[nodiscard]] Matrix<double> means() const {
    Matrix<double> all(size(), gaussians.empty() ? 0 : gaussians[0].mean().size());
    for (std::size_t c = 0; c < size(); ++c) all.row(signed_size(c)) = gaussians[c].mean();
    return all;
  }

  std::vector<double> weights;
  std::vector<Gaussian> gaussians;
  bool tied = false;
};

/// Blocks of rows that are worth a task each, and few enough to keep `numbers` for each.
inline Blocks mixture_blocks(std::size_t rows, std::size_t work_a_row, std::size_t numbers = 1) {
  const std::size_t most = std::clamp<std::size_t>((std::size_t{1} << 21U) / numbers, 4, 64);
  const std::size_t parts = std::clamp<std::size_t>(rows * work_a_row / 100'000, 1, most);
  return {rows, round_up(divide_up(rows + 1, std::bit_floor(parts)), RowChunk::width)};
}

class MixturePass {
  using Batch = simd::Batch<double>;

 public:
  MixturePass(const Components& components, const PanelSource& source)
      : components_(&components), source_(&source) {
    for (const double weight : components.weights) {
      log_weights_.push_back(weight > 0 ? std::log(weight) : -1e290);
    }
  }

  static std::size_t work_a_row(const Components& components) {
    return components.size() *
           (20 + static_cast<std::size_t>(components.gaussians[0].covariance().size()));
  }

  /// Calls `visit()` with each chunk of the range loaded.
  template <class Visit>
  void for_each_chunk(IndexRange range, Visit visit) {
    const Blocks chunks{range.size,
                        round_up(std::min(range.size, RowChunk::capacity), RowChunk::width)};
    stride_ = chunks.block_size + Batch::size;
    values_.resize(stride_ * components_->size());
    for (std::size_t i = 0; i < chunks.count(); ++i) {
      chunk_.load(*source_, {range.first + chunks[i].first, chunks[i].size});
      visit();
    }
  }

  RowChunk& chunk() { return chunk_; }
  /// A value for each row of the chunk.
  double* of(std::size_t component) { return &values_[component * stride_]; }

  /// Sets the values to the logarithms of weight times density.
  void weigh() {
    const std::vector<Gaussian>& gaussians = components_->gaussians;
    if (!components_->tied || gaussians[0].diagonal() || !chunk_.whole()) {
      for (std::size_t c = 0; c < gaussians.size(); ++c) {
        chunk_.log_densities(gaussians[c], log_weights_[c], of(c));
      }
      return;
    }
    for (std::size_t i = 0; i < chunk_.panels().size(); ++i) {
      gaussians[0].whiten(chunk_.panels()[i], whitened_);
      for (std::size_t c = 0; c < gaussians.size(); ++c) {
        gaussians[c].log_density_of_whitened(whitened_, log_weights_[c],
                                             of(c) + i * RowChunk::width);
      }
    }
  }

  /// After `weigh`. Ties go to the lowest index.
  void write_labels(int* labels) {
    for_each_batch<double>(chunk_.rows().size, [&](std::size_t row) {
      Batch best = simd::load(of(0) + row);
      Batch which(0.0);
      for (std::size_t c = 1; c < components_->size(); ++c) {
        const Batch own = simd::load(of(c) + row);
        which = simd::select(own > best, Batch(static_cast<double>(c)), which);
        best = xsimd::max(best, own);
      }
      for (std::size_t i = row; i < std::min(row + Batch::size, chunk_.rows().size); ++i) {
        labels[i] = static_cast<int>(simd::to_array(which)[i - row]);
      }
    });
  }

  /// After `weigh`, turns the values of some components into shares of each row's weight, and
  /// writes its log density under those. Shares whose logarithm is below `least` become 0.
  void share_out(IndexRange components, const double* weights, double least,
                 double* log_densities) {
    const std::size_t count = components.size;
    const std::size_t stride = stride_;
    for_each_batch<double>(chunk_.padded_size(), [&](std::size_t row) {
      double* const values = of(components.first) + row;
      Batch best = simd::load(values);
      for (std::size_t c = 1; c < count; ++c) {
        best = xsimd::max(best, simd::load(values + c * stride));
      }
      Batch total(0.0);
      for (std::size_t c = 0; c < count; ++c) {
        const Batch gap = xsimd::max(simd::load(values + c * stride) - best, Batch(least));
        const Batch share = simd::select(gap > Batch(least), simd::exp(gap), Batch(0.0));
        share.store_aligned(values + c * stride);
        total += share;
      }
      (best + simd::log(total)).store_unaligned(log_densities + row);
      const Batch factor = (weights == nullptr ? Batch(1.0) : simd::load(weights + row)) / total;
      for (std::size_t c = 0; c < count; ++c) {
        (simd::load(values + c * stride) * factor).store_aligned(values + c * stride);
      }
    });
  }

 private:
  const Components* components_;
  const PanelSource* source_;
  std::vector<double> log_weights_;
  RowChunk chunk_;
  Panel<double> whitened_;
  std::size_t stride_ = 0;
  Buffer<double> values_;
};

/// Calls `visit(pass)` in parallel, with each chunk of the rows weighed.
template <class Visit>
void for_each_weighed_chunk(const Components& components, const PanelSource& source,
                            Integer threads, const Visit& visit) {
  const Blocks blocks = mixture_blocks(source.count, MixturePass::work_a_row(components));
  parallel_for(blocks.count(), choose_threads(threads, blocks.count()),
               [&](std::size_t block, std::size_t /*worker*/) {
                 MixturePass pass(components, source);
                 pass.for_each_chunk(blocks[block], [&] {
                   pass.weigh();
                   visit(pass);
                 });
               });
}

inline std::vector<int> likeliest_components(const Components& components,
                                             const PanelSource& source, Integer threads) {
  std::vector<int> labels(source.count);
  for_each_weighed_chunk(components, source, threads, [&](MixturePass& pass) {
    pass.write_labels(&labels[pass.chunk().rows().first]);
  });
  return labels;
}

/// Each row's log density, and its responsibilities too if there is a matrix for them.
inline std::vector<double> mixture_densities(const Components& components,
                                             const PanelSource& source, Integer threads,
                                             Matrix<double>* responsibilities = nullptr) {
  std::vector<double> densities(source.count);
  for_each_weighed_chunk(components, source, threads, [&](MixturePass& pass) {
    const IndexRange rows = pass.chunk().rows();
    std::array<double, RowChunk::capacity> own;
    pass.share_out({0, components.size()}, nullptr, -700, own.data());
    std::copy_n(own.begin(), rows.size, &densities[rows.first]);
    for (std::size_t i = 0; i < rows.size && responsibilities != nullptr; ++i) {
      double* const to = row_of(*responsibilities, rows.first + i);
      for (std::size_t c = 0; c < components.size(); ++c) to[c] = pass.of(c)[i];
    }
  });
  return densities;
}

}  // namespace lode::inline LODE_ISA::detail
