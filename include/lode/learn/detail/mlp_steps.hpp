// Steps of back-propagation on mini-batches. They allocate nothing.
//
// Threads first share the batch's rows, forwards and backwards, and then share the weights' rows. A
// few rows of the gradient are formed in the cache and used at once, so it is never stored whole.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/learn/mlp_model.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class MlpSteps {
  using Batch = simd::Batch<Scalar>;
  static constexpr std::size_t slab_rows = 48;

 public:
  MlpSteps(MlpMachine<Scalar>& net, const Samples<Scalar>& samples, const Targets& targets,
           std::size_t batch_size, const MlpOptions& options)
      : net_(&net),
        samples_(&samples),
        targets_(&targets),
        options_(&options),
        batch_size_(batch_size),
        signals_(net.state.layers, net.activation, batch_size, /*training=*/true, options.dropout),
        losses_(batch_size) {
    std::size_t parameters = 0;
    std::size_t widest = 0;
    for (std::size_t l = 0; const LayerMatrix<Scalar>& layer : net.state.layers) {
      transposed_.emplace_back(l == 0 ? 0 : layer.columns(), layer.rows());
      if (l > 0) layer.transpose({0, layer.rows()}, transposed_[l]);
      const Blocks blocks{layer.rows(), slab_rows};
      for (std::size_t block = 0; block < blocks.count(); ++block) {
        slabs_.emplace_back(l, blocks[block]);
      }
      parameters += layer.all().size();
      widest = std::max(widest, layer.columns());
      ++l;
    }
    gradients_.assign(choose_threads(options.threads, parameters * (batch_size + 16) >> 19U),
                      LayerMatrix<Scalar>(slab_rows, widest));
    slab_inputs_.assign(gradients_.size(), LayerMatrix<Scalar>(slab_rows, batch_size));
  }

  /// Returns the weighted mean loss, having also learned from each batch if `training`.
  double run(RowList rows, bool training) {
    double total_weight = 0;
    for (const std::size_t row : rows) total_weight += targets_->weights[row];
    const double mean_weight = total_weight / static_cast<double>(rows.size());
    const Blocks batches{rows.size(), batch_size_};
    double loss = 0;
    for (std::size_t b = 0; b < batches.count(); ++b) {
      const RowList batch = rows.subspan(batches[b].first, batches[b].size);
      const Blocks shares{batch.size(),
                          round_up(divide_up(batch.size(), gradients_.size()), product_height)};
      parallel_for(shares.count(), gradients_.size(),
                   [&](std::size_t share, std::size_t /*worker*/) {
                     propagate(batch, shares[share],
                               1 / (mean_weight * static_cast<double>(batch.size())), training);
                   });
      for (std::size_t i = 0; i < batch.size(); ++i) loss += losses_[i];
      if (training) learn(batch.size());
    }
    return loss / total_weight;
  }

 private:
  struct Rates {
    Scalar step;
    Scalar shrinkage;
    Scalar epsilon;
  };

  void propagate(RowList batch, IndexRange share, double unit, bool training) {
    for (std::size_t i = share.first; i < share.end(); ++i) {
      const Scalar* const next = (*samples_)[batch[std::min(i + 2, share.end() - 1)]];
      for (std::size_t byte = 0; byte < samples_->columns * sizeof(Scalar); byte += cache_line) {
        simd::prefetch(next, byte);
      }
      net_->inputs.transform_row((*samples_)[batch[i]], signals_.values[0][i]);
    }
    const std::uint64_t dropout_seed = Random(options_->seed, net_->state.steps + 2).bits();
    signals_.forward(share, training ? &dropout_seed : nullptr);
    for (std::size_t i = share.first; i < share.end(); ++i) {
      const double weight = targets_->weights[batch[i]];
      losses_[i] = weight * loss_of(batch[i], signals_.values.back()[i],
                                    static_cast<Scalar>(weight * unit), signals_.errors.back()[i]);
    }
    if (training) signals_.backward(share, transposed_);
  }

  /// Half the squared error, or the cross-entropy. Sets its derivatives, times `factor`.
  double loss_of(std::size_t row, const Scalar* sums, Scalar factor, Scalar* errors) const {
    const std::size_t classes = targets_->classes;
    if (classes == 0) {
      const double error =
          sums[0] - (targets_->values[row] - net_->target_center) / net_->target_scale;
      errors[0] = factor * static_cast<Scalar>(error);
      return error * error / 2;
    }
    if (classes == 2) {
      const double sign = targets_->sign(row, 0);
      const double shortfall = -sign * sums[0];
      const double odds = std::exp(-std::min(std::abs(shortfall), 40.0));
      errors[0] = factor * static_cast<Scalar>(-sign * (shortfall > 0 ? 1 : odds) / (1 + odds));
      return std::max(shortfall, 0.0) + std::log1p(odds);
    }
    const Scalar top = *std::max_element(sums, sums + classes);
    for_each_batch<Scalar>(classes, [&](std::size_t j) {
      simd::decay(simd::load(sums + j) - Batch(top)).store_aligned(errors + j);
    });
    std::fill(errors + classes, errors + round_up(classes, Batch::size), Scalar{0});
    const Scalar total = std::accumulate(errors, errors + classes, Scalar{0});
    for (std::size_t k = 0; k < classes; ++k) errors[k] *= factor / total;
    errors[targets_->codes[row]] -= factor;
    return std::log(total) + (top - sums[targets_->codes[row]]);
  }

  void learn(std::size_t batch_rows) {
    MlpState<Scalar>& state = net_->state;
    const auto steps = static_cast<double>(++state.steps);
    const bool adam = options_->optimizer == Optimizer::adam;
    const double usual = adam ? 1e-3 : 1e-2;
    const double rate = options_->learning_rate > 0 ? options_->learning_rate : usual;
    const double unbiased = std::sqrt(1 - std::pow(0.999, steps));
    const Rates rates{
        static_cast<Scalar>(adam ? rate * unbiased / (1 - std::pow(options_->momentum, steps))
                                 : rate),
        static_cast<Scalar>(1 - rate * options_->weight_decay),
        static_cast<Scalar>(1e-8 * unbiased)};
    parallel_for(slabs_.size(), gradients_.size(), [&](std::size_t slab, std::size_t worker) {
      const auto [l, rows] = slabs_[slab];
      LayerMatrix<Scalar>& gradient = gradients_[worker];
      LayerMatrix<Scalar>& inputs = slab_inputs_[worker];
      transpose_squares<Scalar>(signals_.values[l].strided().from(0, rows.first), batch_rows,
                                rows.size, inputs.strided());
      multiply_skipping_zeros<Scalar>(inputs.from(0), signals_.errors[l].from(0), gradient.from(0),
                                      {rows.size, batch_rows, state.layers[l].columns()});
      for (std::size_t row = rows.first; row < rows.end(); ++row) {
        adam ? update<true>(l, row, gradient[row - rows.first], rates)
             : update<false>(l, row, gradient[row - rows.first], rates);
      }
      if (l > 0) state.layers[l].transpose(rows, transposed_[l]);
    });
  }

  template <bool Adam>
  [[gnu::always_inline]] void update(std::size_t l, std::size_t row, const Scalar* gradients,
                                     Rates rates) {
    MlpState<Scalar>& state = net_->state;
    Scalar* const weights = state.layers[l][row];
    Scalar* const momenta = state.momenta[l][row];
    Scalar* const squares = state.squares[l][row];
    const Batch shrinkage(row + 1 == state.layers[l].rows() ? 1 : rates.shrinkage);
    const Batch momentum(static_cast<Scalar>(options_->momentum));
    // This keeps the averages of a unit that has fallen silent from becoming subnormal, and slow.
    const Batch trace(Scalar(1e-30));
    for_each_batch<Scalar>(state.layers[l].columns(), [&](std::size_t j) {
      const Batch gradient = simd::load(gradients + j);
      Batch move = xsimd::fma(momentum, simd::load(momenta + j),
                              xsimd::fma(Adam ? Batch(1) - momentum : Batch(1), gradient, trace));
      move.store_aligned(momenta + j);
      if constexpr (Adam) {
        const Batch square =
            xsimd::fma(Batch(Scalar(0.999)), simd::load(squares + j),
                       xsimd::fma(Batch(Scalar(0.001)) * gradient, gradient, trace));
        square.store_aligned(squares + j);
        move /= xsimd::sqrt(square) + Batch(rates.epsilon);
      }
      xsimd::fnma(Batch(rates.step), move, shrinkage * simd::load(weights + j))
          .store_aligned(weights + j);
    });
  }

  MlpMachine<Scalar>* net_;
  const Samples<Scalar>* samples_;
  const Targets* targets_;
  const MlpOptions* options_;
  std::size_t batch_size_;
  Signals<Scalar> signals_;
  std::vector<double> losses_;
  std::vector<LayerMatrix<Scalar>> transposed_;
  std::vector<std::pair<std::size_t, IndexRange>> slabs_;  ///< A layer, and some of its rows.
  std::vector<LayerMatrix<Scalar>> gradients_;             ///< For each thread.
  std::vector<LayerMatrix<Scalar>> slab_inputs_;  ///< For each thread, with a column a sample.
};

}  // namespace lode::inline LODE_ISA::detail
