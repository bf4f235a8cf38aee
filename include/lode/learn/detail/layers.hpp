// The layers of a multilayer perceptron, and the passes through them.
//
// Each row of activations ends in a 1, so that biases are one more row of weights. All rows are
// padded to whole batches. A sample's results do not depend on which others share its pass.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/core/simd_math.hpp>
#include <lode/learn/activation.hpp>
#include <lode/linalg/detail/padded.hpp>
#include <lode/linalg/detail/skipping_product.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Has room for one more column.
template <Real Scalar>
struct LayerMatrix : Padded<Scalar> {
  LayerMatrix() = default;
  LayerMatrix(std::size_t height, std::size_t across) : Padded<Scalar>(height, across, 1) {}

  [[nodiscard]] auto from(this auto& self, std::size_t row) { return self.strided().from(row, 0); }

  /// Copies some rows, from a whole number of batches on, into the columns of `to`.
  void transpose(IndexRange range, LayerMatrix& to) const {
    transpose_squares<Scalar>(from(range.first), range.size, this->columns(),
                              to.strided().from(0, range.first));
  }
};

/// What passes through a network for some samples. Entry l is the input of layer l.
template <Real Scalar>
class Signals {
  using Batch = simd::Batch<Scalar>;

 public:
  Signals(std::span<const LayerMatrix<Scalar>> layers, Activation activation, std::size_t rows,
          bool training = false, double dropout = 0)
      : layers_(layers), activation_(activation), kept_(static_cast<Scalar>(1 - dropout)) {
    values.emplace_back(rows, layers[0].rows() - 1);
    for (const LayerMatrix<Scalar>& layer : layers) {
      values.emplace_back(rows, layer.columns());
      if (training) errors.emplace_back(rows, layer.columns());
      if (dropout > 0) masks_.emplace_back(rows, layer.columns());
    }
  }

  /// With a `dropout_seed`, some hidden units are silenced, and the others made louder.
  void forward(IndexRange rows, const std::uint64_t* dropout_seed = nullptr) {
    for (std::size_t l = 0; l < layers_.size(); ++l) {
      const LayerMatrix<Scalar>& layer = layers_[l];
      for (std::size_t row = rows.first; row < rows.end(); ++row) {
        values[l][row][layer.rows() - 1] = 1;
      }
      multiply_skipping_zeros<Scalar>(values[l].from(rows.first), layer.from(0),
                                      values[l + 1].from(rows.first),
                                      {rows.size, layer.rows(), layer.columns()});
      for (std::size_t row = rows.first; row < rows.end() && l + 1 < layers_.size(); ++row) {
        activate(values[l + 1][row], layer.columns());
        if (dropout_seed != nullptr && !masks_.empty()) {
          drop(l, row, Random(*dropout_seed + l, row));
        }
      }
    }
  }

  /// From the last layer's errors, finds the others'.
  void backward(IndexRange rows, std::span<const LayerMatrix<Scalar>> transposed) {
    for (std::size_t l = layers_.size() - 1; l > 0; --l) {
      const std::size_t units = layers_[l].rows() - 1;
      multiply_skipping_zeros<Scalar>(errors[l].from(rows.first), transposed[l].from(0),
                                      errors[l - 1].from(rows.first),
                                      {rows.size, layers_[l].columns(), units});
      for (std::size_t row = rows.first; row < rows.end(); ++row) {
        Scalar* const error = errors[l - 1][row];
        const Scalar* const output = values[l][row];
        const Scalar* const mask = masks_.empty() ? nullptr : masks_[l - 1][row];
        for_each_batch<Scalar>(
            units, [&, activation = activation_, kept = Batch(kept_)](std::size_t j) {
              const Batch sum = mask == nullptr ? simd::load(error + j)
                                                : simd::load(error + j) * simd::load(mask + j);
              (sum * slope(activation, simd::load(output + j) * kept)).store_aligned(error + j);
            });
        error[units] = 0;
      }
    }
  }

  std::vector<LayerMatrix<Scalar>> values;
  std::vector<LayerMatrix<Scalar>> errors;  ///< The loss's derivatives by each layer's sums.

 private:
  void activate(Scalar* sums, std::size_t count) const {
    const auto apply = [&](auto function) {
      for_each_batch<Scalar>(
          count, [&](std::size_t j) { function(simd::load(sums + j)).store_aligned(sums + j); });
    };
    if (activation_ == Activation::relu) {
      return apply([](Batch x) { return xsimd::max(x, Batch(0)); });
    }
    // tanh(x) is 2 logistic(2 x) - 1.
    const Batch range(activation_ == Activation::tanh ? Scalar{2} : Scalar{1});
    apply([&](Batch x) {
      return range / (Batch(1) + simd::exp(xsimd::clip(-range * x, Batch(-40), Batch(40)))) -
             (range - Batch(1));
    });
  }

  [[gnu::always_inline]] static Batch slope(Activation activation, Batch output) {
    if (activation == Activation::relu) return simd::select(output > Batch(0), Batch(1), Batch(0));
    return xsimd::fnma(output, output, activation == Activation::tanh ? Batch(1) : output);
  }

  void drop(std::size_t l, std::size_t row, Random random) {
    Scalar* const mask = masks_[l][row];
    Scalar* const output = values[l + 1][row];
    const auto threshold = static_cast<std::uint64_t>(kept_ * 65536);
    const std::array<Scalar, 2> factors{0, 1 / kept_};
    const std::size_t units = layers_[l].columns();
    for (std::size_t j = 0; j < units; j += 4) {
      const std::uint64_t bits = random.bits();
      for (std::size_t i = 0; i < std::min<std::size_t>(4, units - j); ++i) {
        mask[j + i] = factors[(bits >> 16 * i & 0xFFFFU) < threshold];
      }
    }
    for_each_batch<Scalar>(units, [&](std::size_t j) {
      (simd::load(output + j) * simd::load(mask + j)).store_aligned(output + j);
    });
  }

  std::span<const LayerMatrix<Scalar>> layers_;
  Activation activation_;
  Scalar kept_;
  std::vector<LayerMatrix<Scalar>> masks_;
};

}  // namespace lode::inline LODE_ISA::detail
