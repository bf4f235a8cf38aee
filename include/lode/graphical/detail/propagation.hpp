// Passes messages up a bucket tree, which is variable elimination, and down it again (Jensen,
// Lauritzen and Olesen 1990). Only messages are stored, never cliques.
//
// Each table knows the exponents of its least and greatest positive entries. Plain arithmetic gives
// up if their sums show that a product could underflow, and the work is then done in logarithms.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graphical/detail/bucket_tree.hpp>
#include <lode/graphical/detail/contraction.hpp>
#include <lode/graphical/detail/distributions.hpp>
#include <lode/graphical/detail/semirings.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// The least positive value and the greatest, or zeros.
inline std::pair<double, double> positive_range(std::span<const double> values) {
  using Batch = simd::Batch<double>;
  constexpr double none = std::numeric_limits<double>::max();
  Batch least(none);
  Batch most(0.0);
  for (std::size_t i = 0; i < values.size(); i += Batch::size) {
    const Batch own = simd::load_first(&values[i], std::min(values.size() - i, Batch::size));
    least = xsimd::min(least, simd::select(own > Batch(0.0), own, Batch(none)));
    most = xsimd::max(most, own);
  }
  const double greatest = simd::fold(most, simd::Maximum());
  return {std::min(simd::fold(least, simd::Minimum()), greatest), greatest};
}

template <class Semiring>
class Propagation {
 public:
  Propagation(const Conditioned& model, const BucketTree& tree, Integer threads)
      : tree_(&tree),
        contraction_(tree.sizes, threads),
        upward_(tree.buckets.size()),
        log_total_(model.log_scale) {
    factors_.reserve(model.factors.size());
    for (const FactorTable& factor : model.factors) {
      Ranged& own = factors_.emplace_back(Ranged{tree.taken_in(factor, model.sizes)});
      if constexpr (Semiring::in_logs) {
        std::ranges::transform(own.values, own.values.begin(), log_or_floor);
      }
      log_total_ += normalize(own);
    }
  }

  /// False if the arithmetic gives up. Messages are dropped once used unless `keep` is set.
  bool collect(bool keep) {
    for (std::size_t b = 0; b < upward_.size() && !is_log_of_zero(log_total_); ++b) {
      const Bucket& bucket = tree_->buckets[b];
      Ranged& message = upward_[b];
      message.scope.assign(bucket.scope.begin() + (b == tree_->root() ? 0 : 1), bucket.scope.end());
      if (!gather_inputs(b, nullptr)) return false;
      contraction_.run(bucket.scope, inputs_, std::array<FactorTable*, 1>{&message});
      log_total_ += normalize(message);
      if (!Semiring::in_logs && message.scope.empty()) {
        log_total_ += log_or_floor(message.values[0]);
      }
      for (std::size_t i = 0; i < bucket.children.size() && !keep; ++i) {
        upward_[bucket.children[i]] = {};
      }
    }
    return true;
  }

  /// After `collect`, if no variable was kept: the logarithm of the sum, or of the maximum.
  [[nodiscard]] double log_total() const { return std::max(log_total_, log_of_zero); }

  /// After `collect`: the distribution of the kept variables. `log_total` then sums over those too.
  FactorTable take_kept() {
    const double log_sum = make_sum_one(upward_.back());
    if (!upward_.back().scope.empty()) log_total_ += log_sum;
    return std::move(upward_.back());
  }

  /// After `collect`, if no variable was kept. Fills each table with the distribution over its
  /// scope, which must lie within one factor or be one variable. False if the arithmetic gives up.
  bool distribute(std::vector<FactorTable>& wanted) {
    std::vector<std::vector<FactorTable*>> outputs(tree_->root());
    for (FactorTable& table : wanted) outputs[table.scope[0]].push_back(&table);
    std::vector<Ranged> downward(tree_->root());
    for (std::size_t b = tree_->root(); b-- > 0;) {
      const Bucket& bucket = tree_->buckets[b];
      if (!gather_inputs(b, bucket.scope.size() > 1 ? &downward[b] : nullptr)) return false;
      for (const std::size_t child : bucket.children) {
        downward[child].scope = upward_[child].scope;
        outputs[b].push_back(&downward[child]);
      }
      contraction_.run(bucket.scope, inputs_, outputs[b]);
      downward[b] = {};
      for (const std::size_t child : bucket.children) {
        divide(downward[child], std::exchange(upward_[child], {}));
        normalize(downward[child]);
      }
    }
    for (FactorTable& table : wanted) make_sum_one(table);
    return true;
  }

  /// After `collect` in `MaxSum`: the best state at each rank. Ties go to the lowest.
  std::vector<int> trace_back() {
    std::vector<int> states(tree_->root());
    std::vector<double> scores;
    for (Node rank = static_cast<Node>(tree_->root()); rank-- > 0;) {
      gather_inputs(rank, nullptr);
      scores.assign(tree_->sizes[rank], 0);
      for (const FactorTable* input : inputs_) {
        const double* const first =
            &input->values[entry_at(input->scope, states.data(), tree_->sizes)];
        const std::size_t stride = input->values.size() / scores.size();
        for (std::size_t s = 0; s < scores.size(); ++s) scores[s] += first[s * stride];
      }
      states[rank] = static_cast<int>(std::ranges::max_element(scores) - scores.begin());
    }
    return states;
  }

 private:
  struct Ranged : FactorTable {
    int lowest = 0;
    int highest = 0;
  };

  /// Returns the logarithm of what the table was divided by, or log 0 if it is all zeros.
  static double normalize(Ranged& table) {
    if constexpr (Semiring::in_logs) {
      const auto most = simd::extreme_of<double>(table.values, simd::Maximum());
      if (is_log_of_zero(most)) return log_of_zero;
      for (double& value : table.values) value = std::max(value - most, log_of_zero);
      return most;
    } else {
      const auto [least, most] = positive_range(table.values);
      if (most == 0) return log_of_zero;
      const int top = std::ilogb(most);
      const int shift =
          table.values.size() > 1000 && std::abs(top) < 20 ? 0 : std::clamp(top, -1000, 1000);
      table.lowest = std::min(std::ilogb(least) - shift, 0);
      table.highest = std::max(top - shift + 1, 0);
      if (shift != 0) {
        const double factor = std::ldexp(1.0, -shift);
        for (double& value : table.values) value *= factor;
      }
      return shift * std::numbers::ln2;
    }
  }

  /// Where the divisor is zero, so is the dividend, and it stays so.
  static void divide(FactorTable& table, const FactorTable& by) {
    simd::combine<double>(table.values, by.values, []<class T>(T own, T divisor) {
      if constexpr (Semiring::in_logs) {
        return own - simd::Maximum()(divisor, T(log_of_zero / 100));
      } else {
        return own / simd::Maximum()(divisor, T(0x1p-1000));
      }
    });
  }

  /// Leaves plain probabilities, and returns the logarithm of the sum that the table had.
  static double make_sum_one(FactorTable& table) {
    if constexpr (Semiring::in_logs) return to_distribution(table.values);
    const double total = sum_of(table.values);
    for (double& value : table.values) value /= total;
    return std::log(total);
  }

  bool gather_inputs(std::size_t bucket, const Ranged* from_parent) {
    std::int64_t lowest = 0;
    std::int64_t highest = 0;
    inputs_.clear();
    const auto add = [&](const Ranged& table) {
      lowest += table.lowest;
      highest += table.highest;
      inputs_.push_back(&table);
    };
    for (const std::size_t f : tree_->buckets[bucket].factors) add(factors_[f]);
    for (const std::size_t child : tree_->buckets[bucket].children) add(upward_[child]);
    if (from_parent != nullptr) add(*from_parent);
    return lowest > -960 && highest < 960;
  }

  const BucketTree* tree_;
  Contraction<Semiring> contraction_;
  std::vector<Ranged> factors_;
  std::vector<Ranged> upward_;
  std::vector<const FactorTable*> inputs_;
  double log_total_;
};

/// Calls `attempt(propagation)` in plain arithmetic, and again in logarithms if that returns false.
template <class Attempt>
void propagate_sums(const Conditioned& model, const BucketTree& tree, Integer threads,
                    const Attempt& attempt) {
  if (!attempt(Propagation<SumProduct>(model, tree, threads))) {
    attempt(Propagation<LogSum>(model, tree, threads));
  }
}

/// Replaces each table by the distribution over its scope, as in `distribute`. Returns the
/// logarithm of the sum over all joint states; if that is log 0, the tables mean nothing.
inline double calibrate(const Conditioned& model, const BucketTree& tree,
                        std::vector<FactorTable>& wanted, Integer threads) {
  std::vector<FactorTable> ranked(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) ranked[i].scope = tree.ranked(wanted[i].scope);
  double log_total = 0;
  propagate_sums(model, tree, threads, [&](auto propagation) {
    if (!propagation.collect(!wanted.empty())) return false;
    log_total = propagation.log_total();
    return wanted.empty() || is_log_of_zero(log_total) || propagation.distribute(ranked);
  });
  for (std::size_t i = 0; i < wanted.size() && !is_log_of_zero(log_total); ++i) {
    wanted[i] = tree.given_back(std::move(ranked[i]), wanted[i].scope, model.sizes);
  }
  return log_total;
}

}  // namespace lode::inline LODE_ISA::detail
