// Topics from anchor words (Arora and others 2013), in time polynomial in everything.
//
// If each topic has a word that no other uses, then the distribution of the words that share a
// document with any given word is a mixture of those of the anchors. The anchors are the corners of
// a simplex, and each word's place in it gives its topics. The matrix of word pairs is never
// formed: words are placed by its leading eigenvectors, which also drops most of its noise (Lee and
// others 2021).
#pragma once

#include <lode/core/config.hpp>
#include <lode/factor/detail/factor_update.hpp>
#include <lode/linalg/detail/singular_triples.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class AnchorWords {
 public:
  /// `unit` is the entry that stands for a count of 1.
  AnchorWords(DataProducts<float>& counts, double unit, const SvdOptions& options)
      : counts_(&counts),
        options_(&options),
        words_(counts.data().columns),
        topics_(static_cast<std::size_t>(options.rank)),
        totals_(words_),
        own_pairs_(words_) {
    weigh_documents(unit);
    place_words();
  }

  [[nodiscard]] const Convergence& convergence() const { return convergence_; }

  /// Chooses among the words that are in at least so many documents, or 0 for a number that suits
  /// the corpus: rarer words are placed too roughly.
  [[nodiscard]] std::vector<std::size_t> choose(std::size_t least_documents) const {
    const std::vector<std::size_t> candidates = common_words(least_documents);
    std::vector<std::size_t> anchors;
    Matrix<double> rest(candidates.size(), topics_);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      std::copy_n(points_[candidates[i]], topics_, row_of(rest, i));
    }
    // The farthest point from the span of some corners is another corner.
    Eigen::VectorXd excluded = Eigen::VectorXd::Zero(rest.rows());
    while (anchors.size() < topics_) {
      Eigen::Index farthest = 0;
      (rest.rowwise().squaredNorm() - excluded).maxCoeff(&farthest);
      excluded[farthest] = 1;
      anchors.push_back(candidates[static_cast<std::size_t>(farthest)]);
      const Eigen::RowVectorXd direction = rest.row(farthest).normalized();
      for (auto row : rest.rowwise()) row -= row.dot(direction) * direction;
    }
    return anchors;
  }

  /// A row for each word, with its expected count under each topic.
  [[nodiscard]] Padded<float> recover(std::span<const std::size_t> anchors) const {
    const Integer threads = options_->threads;
    Padded<double> corners(points_.columns(), topics_);
    for (std::size_t topic = 0; topic < topics_; ++topic) {
      for (std::size_t j = 0; j < corners.rows(); ++j)
        corners[j][topic] = points_[anchors[topic]][j];
    }
    const FactorRule rule{.non_negative = true};
    Padded<double> shares(words_, topics_);
    const std::vector<Mode<double>> modes{{shares, rule, threads}, {corners, rule, threads}};
    const Padded<double> products = times(points_, corners, threads);
    FactorUpdate<double>(modes, 0, products, rule, {}).write_to(shares, threads);
    for (std::size_t word = 0; word < words_; ++word) {
      auto row = shares.matrix().row(signed_size(word));
      if (row.sum() == 0) row.setOnes();
      const std::span<const float> uses = counts_->transposed_data().stored(word);
      row *= std::accumulate(uses.begin(), uses.end(), 0.0) / row.sum();
    }
    return converted<float>(shares);
  }

 private:
  /// With whole counts, a token does not pair with itself, which makes the pairs unbiased.
  void weigh_documents(double unit) {
    const Samples<float>& data = counts_->data();
    std::vector<double> lengths(data.count);
    bool whole = true;
    for (std::size_t row = 0; row < data.count; ++row) {
      for (const double count : data.stored(row)) {
        lengths[row] += count;
        whole = whole && count / unit == std::floor(count / unit);
      }
    }
    const double itself = whole && std::ranges::max(lengths) > unit ? unit : 0;
    for (std::size_t row = 0; row < data.count; ++row) {
      const double weight = lengths[row] > itself ? 1 / (lengths[row] - itself) : 0;
      weights_.push_back(weight);
      data.for_each_entry(row, [&](std::size_t word, double count) {
        totals_[word] += weight > 0 ? count : 0;
        own_pairs_[word] += weight * count * itself;
      });
    }
  }

  void place_words() {
    // The mean total in each divisor keeps eigenvectors from settling on a few rare words.
    const double mean =
        std::accumulate(totals_.begin(), totals_.end(), 0.0) / static_cast<double>(words_);
    std::vector<double> scales = totals_;
    for (double& scale : scales) scale = 1 / std::sqrt(scale + mean);
    const auto multiply = [&](Padded<double> x) {
      x.scale_rows(scales);
      Padded<double> by_document = counts_->times(x, false);
      by_document.scale_rows(weights_);
      Padded<double> product = counts_->times(by_document, true);
      x.scale_rows(own_pairs_);
      product.matrix() -= x.matrix();
      product.scale_rows(scales);
      return product;
    };
    const auto work = static_cast<double>(8 * counts_->data().entries());
    const auto [pairs, convergence] = leading_pairs(
        {words_, topics_, multiply, work, options_->seed, options_->threads}, *options_);
    convergence_ = convergence;
    // A last coordinate that all points share makes each word's shares add up to about 1.
    points_ = {words_, topics_ + 1};
    double squares = 0;
    for (std::size_t word = 0; word < words_; ++word) {
      for (std::size_t j = 0; j < topics_ && totals_[word] > 0; ++j) {
        const double coordinate = pairs.vectors[word][j] *
                                  std::sqrt(std::max(pairs.values[j], 0.0)) /
                                  (scales[word] * totals_[word]);
        points_[word][j] = coordinate;
        squares += coordinate * coordinate * totals_[word];
      }
    }
    const double typical = std::sqrt(squares / mean / static_cast<double>(words_));
    points_.matrix() *= typical > 0 ? 1 / typical : 0;
    points_.matrix().col(signed_size(topics_)).setConstant(3);
  }

  [[nodiscard]] std::vector<std::size_t> common_words(std::size_t least) const {
    std::vector<std::size_t> documents(words_);
    for (std::size_t word = 0; word < words_; ++word) {
      documents[word] = static_cast<std::size_t>(std::ranges::count_if(
          counts_->transposed_data().stored(word), [](float count) { return count > 0; }));
    }
    std::vector<std::size_t> sorted = documents;
    std::ranges::sort(sorted, std::greater{});
    if (least == 0) {
      least = std::min({counts_->data().count / (3 * topics_), std::size_t{100},
                        sorted[std::min(10 * topics_, words_) - 1]});
    }
    least = std::max<std::size_t>(least, 1);
    if (sorted[topics_ - 1] < least) {
      fail("fewer than ", topics_, " words are in ", least,
           " or more documents; expected one for each topic");
    }
    std::vector<std::size_t> common;
    for (std::size_t word = 0; word < words_; ++word) {
      if (documents[word] >= least) common.push_back(word);
    }
    return common;
  }

  DataProducts<float>* counts_;
  const SvdOptions* options_;
  std::size_t words_;
  std::size_t topics_;
  std::vector<double> weights_;    ///< Of a pair of tokens in each document.
  std::vector<double> totals_;     ///< Of each word's pairs.
  std::vector<double> own_pairs_;  ///< What pairs of a token with itself would add.
  Padded<double> points_;
  Convergence convergence_;
};

}  // namespace lode::inline LODE_ISA::detail
