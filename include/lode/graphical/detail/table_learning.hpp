// A Bayesian network and its cases, as the EM loop takes them (Lauritzen 1995).
//
// Families that a case shows whole are counted once. Its missing cells fall into gaps that share no
// family, and each is a small problem of inference. Equal gaps are solved once an iteration.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/expectation_maximization.hpp>
#include <lode/graphical/bayes_net.hpp>
#include <lode/graphical/detail/exact_inference.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class TableLearning {
 public:
  struct Statistics {
    void merge(const Statistics& other) {
      simd::combine<double>(counts, other.counts, std::plus());
      log_likelihood += other.log_likelihood;
      weight += other.weight;
    }

    std::vector<double> counts;  ///< The tables end to end.
    double log_likelihood = 0;
    double weight = 0;
  };

  /// The cases have the network's variables, in its order.
  TableLearning(BayesNet start, const Matrix<int>& cases, double pseudocount)
      : start_(std::move(start)),
        pseudocount_(pseudocount),
        rows_(static_cast<double>(cases.rows())) {
    for (const FactorTable& table : families()) {
      firsts_.push_back(values_.size());
      values_.insert(values_.end(), table.values.begin(), table.values.end());
    }
    whole_.resize(values_.size());
    std::vector<bool> placed(families().size());
    for (const auto row : cases.rowwise()) add_case(row.data(), placed);
    const std::size_t most =
        std::clamp<std::size_t>((std::size_t{1} << 20U) / (values_.size() + 1), 2, 64);
    blocks_ = {gaps_.size(), std::max<std::size_t>(divide_up(gaps_.size(), most), 64)};
  }

  /// For a start that knows nothing: the tables become those of the families seen whole, blurred so
  /// that the states of a hidden variable differ.
  void guess_tables(Random random) {
    Statistics blurred{whole_};
    for (double& count : blurred.counts) count += 0.2 + random.uniform();
    learn(blurred, 0);
  }

  [[nodiscard]] std::size_t block_count() const { return blocks_.count() + 1; }

  [[nodiscard]] Statistics expect(std::size_t block) const {
    if (block == blocks_.count()) return whole_families();
    Statistics sums{std::vector<double>(values_.size())};
    for (std::size_t g = blocks_[block].first; g < blocks_[block].end(); ++g) {
      fill_gap(gaps_[g], sums);
    }
    return sums;
  }

  void maximize(const Statistics& sums) { learn(sums, pseudocount_); }

  [[nodiscard]] BayesNet network() const {
    std::vector<BayesNode> nodes(families().size());
    for (Node v = 0; v < nodes.size(); ++v) {
      nodes[v] = start_.node(v);
      nodes[v].table = std::span(&values_[firsts_[v]], families()[v].values.size());
    }
    return BayesNet(nodes);
  }

 private:
  /// What gaps with the same missing variables share. Those are numbered from 0 in `model`.
  struct Shape {
    std::vector<std::size_t> sizes;
    Scope families;
    Conditioned model;
    Buffer<std::uint32_t> offsets;  ///< Of each factor's entries in its family's table.
    std::optional<BucketTree> tree;
  };

  struct Gap {
    const Shape* shape;
    std::vector<std::size_t> bases;  ///< Where each family's known states lead, in the tables.
    double count = 0;
  };

  template <class T>
  static std::string_view bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
  }

  [[noreturn]] static void refuse() {
    fail("a case has probability zero under the start, whose zeros would stay zero");
  }
  [[nodiscard]] const std::vector<FactorTable>& families() const {
    return start_.tables()->factors;
  }
  [[nodiscard]] StateCounts sizes() const { return start_.variables().sizes(); }
  [[nodiscard]] std::size_t entry(Node family, const int* states) const {
    return firsts_[family] + entry_at(families()[family].scope, states, sizes());
  }

  void add_case(const int* states, std::vector<bool>& placed) {
    const auto is_missing = [&](Node v) { return states[v] < 0; };
    placed.assign(placed.size(), false);
    for (Node v = 0; v < placed.size(); ++v) {
      if (std::ranges::none_of(families()[v].scope, is_missing)) ++whole_[entry(v, states)];
      if (!is_missing(v) || placed[v]) continue;
      placed[v] = true;
      Scope missing{v};
      for (std::size_t i = 0; i < missing.size(); ++i) {
        const auto take = [&](Node family) {
          for (const Node other : families()[family].scope) {
            if (!is_missing(other) || placed[other]) continue;
            placed[other] = true;
            missing.push_back(other);
          }
        };
        const Node own = missing[i];
        take(own);
        std::ranges::for_each(start_.children(own), take);
      }
      add_gap(missing, states);
    }
  }

  void add_gap(const Scope& missing, const int* states) {
    const std::size_t kind = shape_numbers_.number_of(bytes_of(missing));
    if (kind == shapes_.size()) add_shape(missing);
    std::vector<std::size_t> bases;
    bases.reserve(shapes_[kind].families.size() + 1);
    for (const Node family : shapes_[kind].families) bases.push_back(entry(family, states));
    bases.push_back(kind);
    const std::size_t number = gap_numbers_.number_of(bytes_of(bases));
    if (number == gaps_.size()) gaps_.push_back({&shapes_[kind], std::move(bases)});
    ++gaps_[number].count;
  }

  void add_shape(const Scope& missing) {
    Shape& shape = shapes_.emplace_back();
    for (const Node v : missing) {
      shape.sizes.push_back(sizes()[v]);
      shape.families.push_back(v);
      std::ranges::copy(start_.children(v), std::back_inserter(shape.families));
    }
    std::ranges::sort(shape.families);
    shape.families.erase(std::ranges::unique(shape.families).begin(), shape.families.end());
    shape.model = {shape.sizes, std::vector(missing.size(), -1)};
    for (const Node family : shape.families) {
      Scope walked;
      Scope& local = shape.model.factors.emplace_back().scope;
      for (const Node v : families()[family].scope) {
        const auto place = std::ranges::find(missing, v);
        if (place == missing.end()) continue;
        walked.push_back(v);
        local.push_back(static_cast<Node>(place - missing.begin()));
      }
      append_offsets(walked, families()[family].scope, sizes(), shape.offsets);
    }
    shape.tree = checked_tree(shape.model, nullptr, {}, {});
  }

  [[nodiscard]] Statistics whole_families() const {
    Statistics sums{whole_, 0, rows_};
    for (std::size_t i = 0; i < whole_.size(); ++i) {
      if (whole_[i] == 0) continue;
      if (values_[i] == 0) refuse();
      sums.log_likelihood += whole_[i] * std::log(values_[i]);
    }
    return sums;
  }

  void fill_gap(const Gap& gap, Statistics& sums) const {
    const Shape& shape = *gap.shape;
    Conditioned model = shape.model;
    std::vector<FactorTable> shares = model.factors;
    const std::uint32_t* offset = shape.offsets.data();
    for (std::size_t f = 0; f < model.factors.size(); ++f) {
      model.factors[f].values.resize(entry_count(model.factors[f].scope, shape.sizes));
      for (double& value : model.factors[f].values) value = values_[gap.bases[f] + *offset++];
    }
    const double log_total =
        calibrate(model, *shape.tree, shares, 1);  // NOLINT(bugprone-unchecked-optional-access)
    if (is_log_of_zero(log_total)) refuse();
    sums.log_likelihood += gap.count * log_total;
    offset = shape.offsets.data();
    for (std::size_t f = 0; f < shares.size(); ++f) {
      for (const double share : shares[f].values) {
        sums.counts[gap.bases[f] + *offset++] += gap.count * share;
      }
    }
  }

  /// A row that no case reaches goes back to the start's.
  void learn(const Statistics& sums, double pseudocount) {
    for (Node v = 0; v < families().size(); ++v) {
      std::ranges::copy(families()[v].values, &values_[firsts_[v]]);
      const std::size_t end = firsts_[v] + families()[v].values.size();
      for (std::size_t row = firsts_[v]; row < end; row += sizes()[v]) {
        reestimate({&values_[row], sizes()[v]}, pseudocount,
                   [&](std::size_t state) { return sums.counts[row + state]; });
      }
    }
  }

  BayesNet start_;
  double pseudocount_;
  double rows_;
  std::vector<std::size_t> firsts_;  ///< Of each table.
  std::vector<double> values_;
  std::vector<double> whole_;  ///< The counts of families with no missing cell.
  std::deque<Shape> shapes_;
  std::vector<Gap> gaps_;
  NameTable shape_numbers_;
  NameTable gap_numbers_;
  Blocks blocks_;
};

}  // namespace lode::inline LODE_ISA::detail
