// Each state emits rows from a Gaussian of its own, or from a mixture of several.
//
// The components of all the states are held as one mixture, whose kernels and M-step serve here.
#pragma once

#include <lode/cluster/detail/gaussian_update.hpp>
#include <lode/cluster/mixture_model.hpp>
#include <lode/core/config.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/emission.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

inline void check_gaussian_steps(std::span<const double> values, std::size_t columns,
                                 bool missing) {
  if (is_usable(largest_magnitude(values))) return;
  for (std::size_t i = 0; i < values.size(); ++i) {
    require_usable_or_missing(i / columns, i % columns, values[i], missing);
  }
}

}  // namespace detail

class GaussianEmission {
 public:
  using Value = double;

  GaussianEmission() = default;

  /// A row of `means` for each state, and a square covariance for each or one for all.
  GaussianEmission(const NumberRows& means, const std::vector<NumberRows>& covariances,
                   const MixtureForm& form = {})
      : GaussianEmission(
            GaussianMixture(Eigen::VectorXd::Ones(means.rows()), means, covariances, form)) {}

  /// Each state takes the next `each` components, with their weights scaled to sum to 1.
  explicit GaussianEmission(GaussianMixture components, Integer each = 1,
                            double covariance_floor = 1e-6)
      : mixture_(std::move(components)),
        each_(detail::checked("components", each, 1, Integer(mixture_.components()))),
        floor_(detail::checked_probability("covariance_floor", covariance_floor)) {
    if (mixture_.components() % each_ != 0) {
      detail::fail("there are ", mixture_.components(), " components; expected ", each_,
                   " for each state");
    }
    mixture_.labels = {};
    mixture_.log_likelihoods = {};
    share_weights();
  }

  [[nodiscard]] std::size_t states() const { return mixture_.components() / each_; }
  [[nodiscard]] std::size_t dimensions() const { return mixture_.dimensions(); }
  [[nodiscard]] std::size_t parameter_count() const {
    return mixture_.parameter_count() + 1 - states();
  }
  /// Those of every state in turn, with the states weighted equally.
  [[nodiscard]] const GaussianMixture& components() const { return mixture_; }

  /// The mean of each state.
  [[nodiscard]] Matrix<double> expectations() const {
    Matrix<double> all =
        Matrix<double>::Zero(detail::signed_size(states()), detail::signed_size(dimensions()));
    for (std::size_t c = 0; c < parts().size(); ++c) {
      all.row(detail::signed_size(c / each_)) +=
          parts().weights[c] * static_cast<double>(states()) * parts().gaussians[c].mean();
    }
    return all;
  }

  void check(std::span<const double> values) const {
    detail::check_gaussian_steps(values, dimensions(), mixture_.form().missing_values);
  }

  void log_probabilities(std::span<const double> values, StateTable to) const {
    const detail::PanelSource source(rows_of(values), mixture_.form().missing_values);
    detail::MixturePass pass(parts(), source);
    const double log_states = std::log(static_cast<double>(states()));
    pass.for_each_chunk({0, source.count}, [&] {
      pass.weigh();
      const detail::IndexRange rows = pass.chunk().rows();
      ChunkValues mixed;
      for (std::size_t state = 0; state < states(); ++state) {
        if (each_ > 1) pass.share_out({state * each_, each_}, nullptr, -700, mixed.data());
        const double* const logs = each_ > 1 ? mixed.data() : pass.of(state);
        double* entry = &to(detail::signed_size(rows.first), detail::signed_size(state));
        for (std::size_t i = 0; i < rows.size; ++i, entry += to.outerStride()) {
          *entry = logs[i] + log_states;
        }
      }
    });
  }

  void draw(std::size_t state, Random& random, std::span<double> to) const {
    const auto weights = std::span(parts().weights).subspan(state * each_, each_);
    const std::size_t own = detail::draw_index(weights, random, detail::sum_of(weights));
    for (double& value : to) value = random.normal();
    Eigen::Map<Eigen::RowVectorXd> row(to.data(), std::ssize(to));
    parts().gaussians[state * each_ + own].colour(row);
  }

  /// Sets the floor on the covariances from the scale of each column.
  void prepare(std::span<const double> values) {
    prepare(detail::column_scales(rows_of(values), {}),
            !detail::is_usable(detail::largest_magnitude(values)));
  }

  void prepare(const detail::ColumnScales& scales, bool has_holes) {
    update_ = {.form = mixture_.form(),
               .floors = floor_ * scales.spreads.cwiseAbs2(),
               .has_holes = has_holes,
               .least_weight = detail::least_count};
  }

  [[nodiscard]] detail::GaussianSums statistics() const { return update_.no_sums(parts()); }

  void collect(std::span<const double> values, const StateTable& weights,
               detail::GaussianSums& sums) const {
    const detail::PanelSource source(rows_of(values), mixture_.form().missing_values);
    detail::MixturePass pass(parts(), source);
    detail::GaussianMoments::Workspace work;
    pass.for_each_chunk({0, source.count}, [&] {
      const detail::IndexRange rows = pass.chunk().rows();
      if (each_ > 1) pass.weigh();
      ChunkValues own;
      ChunkValues unused;
      ChunkValues total{};
      for (std::size_t state = 0; state < states(); ++state) {
        double* const to = each_ > 1 ? own.data() : pass.of(state);
        const double* entry = weights.row(detail::signed_size(rows.first)).data() + state;
        for (std::size_t i = 0; i < rows.size; ++i, entry += weights.outerStride()) {
          total[i] += to[i] = *entry > 1e-22 ? *entry : 0;
        }
        std::fill(to + rows.size, to + pass.chunk().padded_size(), 0.0);
        if (each_ > 1) pass.share_out({state * each_, each_}, to, -50, unused.data());
      }
      sums.weight += detail::sum_of(total);
      sums.add(parts(), pass, total.data(), work);
    });
  }

  void maximize(const detail::GaussianSums& sums, const EmissionUpdate& update) {
    detail::Components& own = detail::MixtureParts::of(mixture_);
    const std::vector<double> before = own.weights;
    update_.keep_means = update.frozen.means;
    update_.keep_covariances = update.frozen.covariances;
    mixture_.floored = detail::nonzero_places(update_.maximize(own, sums, 1));
    for (std::size_t first = 0; first < own.size(); first += each_) {
      if (detail::sum_of(std::span(own.weights).subspan(first, each_)) > 0) continue;
      std::copy_n(&before[first], each_, &own.weights[first]);
    }
    share_weights();
  }

  static SavedType saved_type() { return {.kind = "gaussian"}; }
  void write(ByteWriter& out) const { detail::write_values(out, mixture_, each_, floor_); }
  static GaussianEmission read(ByteReader& in, std::uint16_t /*version*/) {
    auto mixture = detail::read_value<GaussianMixture>(in);
    const auto each = detail::read_value<std::size_t>(in);
    return GaussianEmission(std::move(mixture), each, detail::read_value<double>(in));
  }

 private:
  using ChunkValues = std::array<double, detail::RowChunk::capacity>;

  [[nodiscard]] const detail::Components& parts() const {
    return detail::MixtureParts::of(mixture_);
  }

  [[nodiscard]] detail::Rows<double> rows_of(std::span<const double> values) const {
    return {values.data(), values.size() / dimensions(), dimensions(), dimensions()};
  }

  /// Weights that are already shared keep their bits.
  void share_weights() {
    const auto count = static_cast<double>(states());
    for (std::size_t first = 0; first < parts().size(); first += each_) {
      const std::span weights(&detail::MixtureParts::of(mixture_).weights[first], each_);
      if (detail::sum_of(weights) == 0) std::ranges::fill(weights, 1);
      const double excess = detail::sum_of(weights) * count;
      if (std::abs(excess - 1) < 1e-14) continue;
      for (double& weight : weights) weight /= excess;
    }
  }

  GaussianMixture mixture_;
  std::size_t each_ = 1;
  double floor_ = 0;
  detail::GaussianUpdate update_;
};

}  // namespace lode::inline LODE_ISA
