// A kernel SVM's classifier: a two-class machine for each pair of classes, all on shared support
// samples, and a vote among them.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/class_pairs.hpp>
#include <lode/learn/detail/platt.hpp>
#include <lode/learn/detail/vote_screen.hpp>
#include <lode/learn/kernel_model.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace lode::inline LODE_ISA {

/// Support samples are grouped by class. Each has a coefficient against every other class, and each
/// pair of classes has an intercept.
template <class Basis>
struct PairwiseMachine : KernelMachine<Basis> {
  [[nodiscard]] std::size_t outputs() const {
    return support_counts.size() == 2 ? 1 : support_counts.size();
  }

  [[nodiscard]] bool has_probabilities() const { return sigmoid_slopes.size() > 0; }

  /// A column for each pair of classes a < b, positive for b.
  template <class Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> pair_scores(const Data& data,
                                           const PredictOptions& options = {}) const {
    return terms().summarise(this->basis.against(data, options.threads),
                             KernelMachine<Basis>::outputs(), options.threads,
                             [](Matrix<double>& pairs) { return pairs; });
  }

  /// With more than two classes, each one's votes, plus up to a third of one for its margins.
  template <class Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> scores(const Data& data, const PredictOptions& options = {}) const {
    return scores_of(this->basis.against(data, options.threads), options.threads);
  }

  /// A column for each class. Near a boundary, the likeliest may differ from the one predicted.
  template <class Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> probabilities(const Data& data,
                                             const PredictOptions& options = {}) const {
    if (!has_probabilities()) {
      detail::fail("this model gives no probabilities; fit it with that option");
    }
    return terms().summarise(this->basis.against(data, options.threads), support_counts.size(),
                             options.threads,
                             [&](Matrix<double>& pairs) { return chances(pairs); });
  }

  static SavedType saved_type() { return {.kind = "svm", .scalar = Basis::saved_name}; }

  void write(ByteWriter& out) const {
    KernelMachine<Basis>::write(out);
    detail::write_values(out, support_counts, sigmoid_slopes, sigmoid_offsets);
  }

  template <class... Callable>
  static PairwiseMachine read(ByteReader& in, std::uint16_t /*version*/,
                              const Callable&... kernel) {
    PairwiseMachine machine{KernelMachine<Basis>::read_terms(in, kernel...)};
    detail::read_values(in, machine.support_counts, machine.sigmoid_slopes,
                        machine.sigmoid_offsets);
    const Eigen::Index classes = std::ssize(machine.support_counts);
    const Eigen::Index sigmoids = machine.sigmoid_slopes.size();
    detail::require_saved(machine.coefficients.cols() == classes - 1 &&
                          machine.intercepts.size() == classes * (classes - 1) / 2 &&
                          std::accumulate(machine.support_counts.begin(),
                                          machine.support_counts.end(),
                                          std::size_t{0}) == machine.support.size() &&
                          machine.sigmoid_offsets.size() == sigmoids &&
                          (sigmoids == 0 || sigmoids == machine.intercepts.size()));
    return machine;
  }

  std::vector<std::uint32_t> support_counts = {};  ///< For each class.
  Eigen::VectorXd sigmoid_slopes = {};             ///< For each pair, if there are probabilities.
  Eigen::VectorXd sigmoid_offsets = {};

 protected:
  /// A classifier calls `winners` only if this is its machine, since a subclass may score
  /// otherwise.
  using Screened =
      std::conditional_t<std::same_as<Basis, KernelBasis<double>>, PairwiseMachine, void>;

  /// The class that `scores` puts first for each row, which most rows show in float.
  template <class Data>
  [[nodiscard]] std::vector<std::uint32_t> winners(const Data& data,
                                                   const PredictOptions& options) const {
    return screened_winners(this->basis.checked_queries(data, options.threads), options.threads);
  }

 private:
  using Source = detail::KernelSource<typename Basis::Scalar>;

  [[nodiscard]] detail::PairTerms<typename Basis::Scalar> terms() const {
    return {support_counts, &this->coefficients, &this->intercepts};
  }

  [[nodiscard]] Matrix<double> scores_of(const Source& source, Integer threads) const {
    return terms().summarise(source, outputs(), threads, [&](Matrix<double>& pairs) {
      return outputs() == 1 ? pairs : votes(pairs);
    });
  }

  [[nodiscard]] std::vector<std::uint32_t> screened_winners(const detail::Samples<double>& queries,
                                                            Integer threads) const
    requires std::same_as<Basis, KernelBasis<double>>
  {
    using detail::VoteScreen;
    const Basis& own = this->basis;
    const auto exactly = [&](const detail::Samples<double>& rows) {
      return detail::winners_of(scores_of(own.against_checked(rows), threads));
    };
    if (!VoteScreen::pays(own.kernel(), own.samples(), queries)) return exactly(queries);
    std::vector<std::uint32_t> found =
        VoteScreen(own.kernel().gamma, own.samples(), terms()).winners(queries, threads);
    std::vector<std::uint32_t> doubtful;
    for (std::uint32_t row = 0; row < found.size(); ++row) {
      if (found[row] == VoteScreen::undecided) doubtful.push_back(row);
    }
    if (2 * doubtful.size() > found.size()) return exactly(queries);
    for (std::size_t i = 0;
         const std::uint32_t winner : exactly(queries.take(doubtful, /*as_sparse=*/false))) {
      found[doubtful[i++]] = winner;
    }
    return found;
  }

  [[nodiscard]] Matrix<double> votes(const Matrix<double>& pairs) const {
    Matrix<double> wins = Matrix<double>::Zero(pairs.rows(), std::ssize(support_counts));
    Matrix<double> margins = wins;
    for (Eigen::Index i = 0; i < pairs.rows(); ++i) {
      detail::for_each_class_pair(support_counts.size(),
                                  [&](std::size_t pair, std::size_t a, std::size_t b) {
                                    const double score = pairs.row(i).data()[pair];
                                    wins.row(i).data()[score > 0 ? b : a] += 1;
                                    margins.row(i).data()[a] -= score;
                                    margins.row(i).data()[b] += score;
                                  });
    }
    return wins.array() + margins.array() / (3 * (margins.array().abs() + 1));
  }

  [[nodiscard]] Matrix<double> chances(Matrix<double>& pairs) const {
    pairs = (pairs * sigmoid_slopes.asDiagonal()).rowwise() + sigmoid_offsets.transpose();
    if (outputs() == 1) return detail::softmax(pairs);
    pairs = 1 / (1 + (-pairs.array()).min(200).exp());
    Matrix<double> all(pairs.rows(), outputs());
    detail::Cholesky system(outputs());
    for (Eigen::Index i = 0; i < pairs.rows(); ++i) {
      detail::couple_pairs({pairs.row(i).data(), KernelMachine<Basis>::outputs()}, system,
                           {all.row(i).data(), outputs()});
    }
    return all;
  }
};

/// `Sample` is the data's scalar type, or with a kernel of your own, the type that it takes.
template <ClassLabel Label, class Sample = double, class Kernel = StandardKernel>
using Svm = Classifier<Label, PairwiseMachine<KernelBasis<Sample, Kernel>>>;

}  // namespace lode::inline LODE_ISA
