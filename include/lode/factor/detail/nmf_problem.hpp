// One matrix to factorise, or to find weights for, under either loss.
#pragma once

#include <lode/core/config.hpp>
#include <lode/factor/detail/alternation.hpp>
#include <lode/factor/detail/components.hpp>
#include <lode/factor/detail/divergence.hpp>
#include <lode/factor/detail/nmf_start.hpp>
#include <lode/factor/nmf_loss.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class NmfProblem {
 public:
  NmfProblem(const Samples<Scalar>& given, NmfLoss loss, Integer threads,
             const SharedRows& shared = {})
      : tamed_(given, {.non_negative = true, .may_miss = shared.team.is_alone()}, threads, shared),
        divergence_(checked("loss", std::to_underlying(loss), 0, 1) == 1),
        extra_scale_(divergence_ && tamed_.sum > 0 ? scale_for(tamed_.squares / tamed_.sum) : 1),
        products_(divergence_ ? divergence_data() : tamed_.values, threads) {}

  /// Factors are fitted to the data times this.
  [[nodiscard]] double scale() const { return tamed_.scale * extra_scale_; }
  [[nodiscard]] double mean() const { return tamed_.mean() * extra_scale_; }
  [[nodiscard]] bool is_divergence() const { return divergence_; }
  [[nodiscard]] bool has_gaps() const { return !tamed_.missing.empty(); }
  [[nodiscard]] const Team& team() const { return tamed_.team; }
  DataProducts<Scalar>& products() { return products_; }

  /// The penalties in the data's own units, from those of the options.
  [[nodiscard]] FactorRule rule_for(double l1, double l2) const {
    if (!divergence_) return {true, l1 * tamed_.mean() / tamed_.scale, l2};
    return {true, l1, tamed_.sum > 0 ? l2 * tamed_.sum / tamed_.squares * tamed_.scale : 0};
  }

  /// 0, or with missing entries what a short trial shows to suit their noise.
  double default_l2(const FactorPair<Scalar>& start) {
    if (tamed_.missing.empty()) return 0;
    require_some_observed(tamed_);
    const auto ridge = [&](double noise) {
      return ridge_for_gaps(shape(), start[0].columns(), tamed_.missing.size(), noise);
    };
    const FactorRule rule = rule_for(0, ridge(trial_noise));
    const ShortRun options;
    IterationMonitor monitor(options);
    const Padded<Scalar> parts = fit(start, rule, monitor);
    return ridge(std::pow(relative_error_of(weights_for(parts, rule).first, parts), 2));
  }

  /// Returns H transposed, with columns of length 1 or 0.
  Padded<Scalar> fit(FactorPair<Scalar> start, FactorRule rule, IterationMonitor& monitor) {
    std::vector<Mode<Scalar>> modes = modes_of(std::move(start), rule = scaled(rule));
    modes[1].gaps = gaps_of(1);
    if (divergence_) {
      minimise_divergence(modes, products_, tamed_.sum * extra_scale_, rule, monitor);
    } else {
      alternate(modes, tamed_, rule, /*caution=*/0, monitor, products_.threads(),
                [&](std::size_t mode, Padded<Scalar>& product) {
                  products_.multiply(modes[1 - mode].factor, mode == 1, product);
                  if (mode == 1) team().fold("the product with W", product.all_to_change());
                });
    }
    normalise_columns(modes[1].factor);
    return std::move(modes[1].factor);
  }

  /// The best W for this H transposed, and its divergence if that is the loss.
  std::pair<Padded<Scalar>, double> weights_for(const Padded<Scalar>& parts, FactorRule rule) {
    Padded<Scalar> weights(tamed_.values.count, parts.columns());
    rule = scaled(rule);
    if (divergence_) {
      const Gaps gaps = gaps_of(0);
      const double divergence = DivergenceRows<Scalar>(products_.data(), gaps, parts, rule)
                                    .solve(weights, products_.threads());
      return {std::move(weights), divergence / scale()};
    }
    const std::vector<Mode<Scalar>> modes = modes_of({weights, parts}, rule);
    Padded<Scalar> product;
    products_.multiply(parts, false, product);
    FactorUpdate<Scalar>(modes, 0, product, rule, {}).write_to(weights, products_.threads());
    return {std::move(weights), 0};
  }

  [[nodiscard]] double relative_error_of(Padded<Scalar> w, const Padded<Scalar>& h) const {
    w.matrix() *= static_cast<Scalar>(1 / extra_scale_);
    const Integer threads = products_.threads();
    return relative_error(
        team().sum("the error",
                   tamed_.values.sparse()
                       ? sparse_squared_error(tamed_, w, h, threads)
                       : dense_squared_error<Scalar>(tamed_.values, tamed_.missing, w, h, threads)),
        tamed_.squares);
  }

  [[nodiscard]] double norm() const { return std::sqrt(tamed_.squares) / tamed_.scale; }

 private:
  static double scale_for(double typical) {
    return std::abs(std::ilogb(typical)) < 10 ? 1 : std::ldexp(1.0, -std::ilogb(typical));
  }

  /// Dense data that is mostly zeros is faster as sparse.
  [[nodiscard]] Samples<Scalar> divergence_data() const {
    const Samples<Scalar>& data = tamed_.values;
    double zeros = 0;
    for (std::size_t row = 0; row < data.count && !data.sparse(); ++row) {
      zeros += static_cast<double>(std::ranges::count(data.stored(row), Scalar{0}));
    }
    const bool thin_out = zeros > 0.65 * tamed_.size();
    if (!thin_out && extra_scale_ == 1) return data;
    return scaled_copy(data, extra_scale_, thin_out || data.sparse());
  }

  [[nodiscard]] FactorRule scaled(FactorRule rule) const {
    return divergence_ ? FactorRule{true, rule.l1, rule.l2 / scale()}
                       : FactorRule{true, std::min(rule.l1 * scale(), 1e30), rule.l2};
  }

  [[nodiscard]] std::array<std::size_t, 2> shape() const {
    return {tamed_.values.count, tamed_.values.columns};
  }

  [[nodiscard]] Gaps gaps_of(std::size_t mode) const { return {shape(), mode, tamed_.missing}; }

  [[nodiscard]] std::vector<Mode<Scalar>> modes_of(FactorPair<Scalar> pair, FactorRule rule) const {
    std::vector<Mode<Scalar>> modes;
    modes.reserve(2);
    for (Padded<Scalar>& factor : pair) {
      modes.emplace_back(std::move(factor), rule, products_.threads());
    }
    modes[0].gaps = gaps_of(0);
    return modes;
  }

  TamedData<Scalar> tamed_;
  bool divergence_;
  double extra_scale_;
  DataProducts<Scalar> products_;
};

}  // namespace lode::inline LODE_ISA::detail
