// Gibbs sampling of a pairwise field (Geman and Geman 1984). A sweep redraws each node in turn.
//
// With two labels, a node takes label 1 if that costs less than a logistic draw. The draws do not
// depend on the labels, so they are made ahead in SIMD lanes. With more, the labels are in lanes.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/pairwise_field.hpp>
#include <lode/linalg/detail/product.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct SamplerOptions {
  Integers start = {};  ///< A label for each node. Empty: at random.
  Seed seed = 0;
};

class FieldSampler {
 public:
  /// The field must outlive the sampler.
  explicit FieldSampler(const PairwiseField& field, const SamplerOptions& options = {})
      : field_(&field),
        random_(options.seed),
        energies_(detail::round_up(field.label_count(), Batch::size), 1e300),
        weights_(energies_.size()) {
    std::vector<int> labels(field.node_count());
    for (int& label : labels) label = static_cast<int>(random_.below(field.label_count()));
    state_ = field.labelling(options.start.empty() ? std::move(labels)
                                                   : field.checked_labels(options.start));
  }
  explicit FieldSampler(const PairwiseField&&, const SamplerOptions& = {}) = delete;

  [[nodiscard]] const std::vector<int>& labels() const { return state_.labels; }
  /// Kept up change by change, and so right up to their rounding.
  [[nodiscard]] double energy() const { return state_.energy; }

  /// At temperature 0, each node takes its best label.
  void sweep(double temperature) {
    if (temperature != 0 || !detail::is_finite(temperature)) {
      detail::checked_positive("temperature", temperature);
    }
    if (field_->label_count() == 2 && masses_.empty()) return sweep_two_labels(temperature);
    for (Node v = 0; v < field_->node_count(); ++v) redraw(v, temperature);
  }

  /// Adds to the energy the product of the masses of each two nodes that share a label.
  void repel(const Numbers& masses) {
    detail::require_values("masses", masses, field_->node_count(), 0);
    masses_ = masses;
    label_masses_.assign(field_->label_count(), 0);
    state_ = field_->labelling(std::move(state_.labels));
    for (Node v = 0; v < masses_.size(); ++v) {
      double& own = label_masses_[static_cast<std::size_t>(state_.labels[v])];
      state_.energy += own * masses_[v];
      own += masses_[v];
    }
  }

 private:
  using Batch = simd::Batch<double>;

  void sweep_two_labels(double temperature) {
    const detail::Adjacency& edges = field_->edges();
    const double* const costs = field_->costs().data();
    const double distance = field_->distance(0, 1);
    int* const labels = state_.labels.data();
    std::array<double, 256> draws{};
    Random random = random_;
    double gained = 0;
    const detail::Blocks blocks{field_->node_count(), draws.size()};
    for (std::size_t b = 0; b < blocks.count(); ++b) {
      const detail::IndexRange nodes = blocks[b];
      for (std::size_t i = 0; i < nodes.size; ++i) draws[i] = random.uniform();
      detail::for_each_batch<double>(nodes.size, [&](std::size_t i) {
        const Batch uniform =
            xsimd::min(xsimd::max(simd::load(&draws[i]), Batch(0x1p-53)), Batch(1 - 0x1p-53));
        (simd::log(uniform / (Batch(1.0) - uniform)) * Batch(temperature))
            .store_unaligned(&draws[i]);
      });
      for (std::size_t v = nodes.first; v < nodes.end(); ++v) {
        double pull = 0;
        for (std::size_t arc = edges.offsets[v]; arc < edges.offsets[v + 1]; ++arc) {
          pull += edges.weights[arc] * (2 * labels[edges.targets[arc]] - 1);
        }
        const double cost_of_one = costs[2 * v + 1] - costs[2 * v] - distance * pull;
        const int label = cost_of_one < draws[v - nodes.first] ? 1 : 0;
        gained += (label - std::exchange(labels[v], label)) * cost_of_one;
      }
    }
    state_.energy += gained;
    random_ = random;
  }

  /// Of each label at a node, up to a constant.
  void find_energies(Node v) {
    const auto count = detail::signed_size(field_->label_count());
    auto energies = Eigen::RowVectorXd::Map(energies_.data(), count);
    energies = field_->costs().row(v);
    if (!masses_.empty()) {
      energies += masses_[v] * Eigen::RowVectorXd::Map(label_masses_.data(), count);
    }
    field_->edges().for_each_arc(v, [&](Node u, double coupling) {
      if (field_->distances().size() == 0) {
        energies[state_.labels[u]] -= coupling;
      } else {
        energies += coupling * field_->distances().row(state_.labels[u]);
      }
    });
  }

  void redraw(Node v, double temperature) {
    const auto old = static_cast<std::size_t>(state_.labels[v]);
    if (!masses_.empty()) label_masses_[old] -= masses_[v];
    find_energies(v);
    std::size_t label = old;
    if (temperature == 0) {
      const auto best =
          static_cast<std::size_t>(std::ranges::min_element(energies_) - energies_.begin());
      if (energies_[best] < energies_[old]) label = best;
    } else {
      Batch least = simd::load(energies_.data());
      detail::for_each_batch<double>(energies_.size(), [&](std::size_t j) {
        least = xsimd::min(least, simd::load(&energies_[j]));
      });
      least = simd::spread_minimum(least);
      Batch total(0.0);
      detail::for_each_batch<double>(energies_.size(), [&](std::size_t j) {
        const Batch gap = xsimd::max(least - simd::load(&energies_[j]), Batch(-300 * temperature));
        const Batch weight = simd::decay(gap * Batch(1 / temperature));
        weight.store_aligned(&weights_[j]);
        total += weight;
      });
      label = detail::draw_index(weights_, random_, simd::sum(total));
    }
    state_.energy += energies_[label] - energies_[old];
    state_.labels[v] = static_cast<int>(label);
    if (!masses_.empty()) label_masses_[label] += masses_[v];
  }

  const PairwiseField* field_;
  Random random_;
  Labelling state_;
  detail::Buffer<double> energies_;
  detail::Buffer<double> weights_;
  std::vector<double> masses_;
  std::vector<double> label_masses_;
};

}  // namespace lode::inline LODE_ISA
