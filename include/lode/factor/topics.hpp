// Topic models: each topic is a distribution over words, and each document one over topics.
//
// The fit maximises the likelihood of the counts (pLSA; Hofmann 1999), which is NMF under the
// Kullback-Leibler divergence, at O(topics) for each distinct word of each document an iteration.
// Anchor words give its start, or the whole answer. The arithmetic is in float.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/factor/detail/anchor_words.hpp>
#include <lode/factor/nmf.hpp>
#include <lode/linalg/linear_operator.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

enum class TopicMethod : std::uint8_t { likelihood, anchors };
enum class TopicStart : std::uint8_t { anchors, nndsvd, random };

struct TopicOptions {
  Integer topics = 10;
  TopicMethod method = TopicMethod::likelihood;
  TopicStart start = TopicStart::anchors;
  Integer anchor_documents = 0;  ///< An anchor is in at least so many. 0: up to 100, by the corpus.
  Integer max_iterations = 500;
  double tolerance = 1e-4;  ///< On the relative change of the divergence in an iteration.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

/// Rows that are all zeros become `instead`.
inline void make_distributions(Matrix<double>& rows, const Eigen::RowVectorXd& instead) {
  for (auto row : rows.rowwise()) {
    const double total = row.sum();
    if (total > 0) {
      row /= total;
    } else {
      row = instead;
    }
  }
}

inline Matrix<double> topic_counts(NmfProblem<float>& problem, const Matrix<double>& topics) {
  const Padded<float> counts =
      problem.weights_for(Padded<float>(topics.transpose()), {.non_negative = true}).first;
  return counts.matrix().cast<double>();
}

}  // namespace detail

struct TopicModel {
  Matrix<double> topics = {};       ///< A row for each topic, the commonest first. It sums to 1.
  Matrix<double> mixtures = {};     ///< A row for each document. It sums to 1.
  std::vector<double> shares = {};  ///< Each topic's part of all the tokens.
  std::vector<int> anchors = {};    ///< Each topic's anchor word, if the method is `anchors`.
  Convergence convergence = {};

  /// The likeliest words of a topic, as columns. None has probability 0.
  [[nodiscard]] std::vector<int> top_words(Integer topic, Integer count = 10) const {
    detail::checked("topic", topic, 0, topics.rows() - 1);
    const auto row = topics.row(topic);
    std::vector<int> words;
    for (int word = 0; word < row.size(); ++word) {
      if (row[word] > 0) words.push_back(word);
    }
    const std::size_t kept = std::min(words.size(), detail::checked("count", count, 0));
    std::ranges::partial_sort(words, words.begin() + detail::signed_size(kept), {},
                              [&](int word) { return std::pair(-row[word], word); });
    words.resize(kept);
    return words;
  }

  /// The mixtures of new documents. One with no known word gets the `shares`.
  template <VectorData Data>
  [[nodiscard]] Matrix<double> transform(const Data& counts,
                                         const PredictOptions& options = {}) const {
    using namespace detail;
    NmfProblem<float> problem(
        query_samples<float>(counts, static_cast<std::size_t>(topics.cols()), options.threads),
        NmfLoss::kullback_leibler, options.threads);
    Matrix<double> found = topic_counts(problem, topics);
    make_distributions(found, as_vector(shares).transpose());
    return found;
  }

  static SavedType saved_type() { return {.kind = "topic-model"}; }

  void write(ByteWriter& out) const {
    detail::write_matrix(out, topics);
    detail::write_matrix(out, mixtures);
    detail::write_values(out, shares, anchors);
    convergence.write(out);
  }

  static TopicModel read(ByteReader& in, std::uint16_t /*version*/) {
    TopicModel model{detail::read_matrix<double>(in), detail::read_matrix<double>(in)};
    detail::read_values(in, model.shares, model.anchors);
    model.convergence = Convergence::read(in);
    detail::require_saved(model.topics.rows() == std::ssize(model.shares) &&
                          model.topics.rows() == model.mixtures.cols());
    return model;
  }
};

namespace detail {

/// Sets the anchors or the convergence, and returns a row for each word in proportion to the
/// topics.
template <std::same_as<float> Scalar>
Padded<Scalar> find_topics(NmfProblem<Scalar>& problem, const TopicOptions& options,
                           TopicModel& model) {
  const Samples<Scalar>& data = problem.products().data();
  const bool only_anchors = options.method == TopicMethod::anchors;
  IterationMonitor monitor(options);
  FactorPair<Scalar> start;
  if (only_anchors || options.start == TopicStart::anchors) {
    const SvdOptions solver{options.topics, only_anchors ? 1000 : options.topics / 2 + 10,
                            only_anchors ? 1e-5 : 0.01, options.seed, options.threads};
    const AnchorWords words(problem.products(), problem.scale(), solver);
    const std::vector<std::size_t> anchors =
        words.choose(checked("anchor_documents", options.anchor_documents, 0));
    start = {Padded<Scalar>(data.count, anchors.size()), words.recover(anchors)};
    if (only_anchors) {
      model.anchors = to_vector<int>(anchors);
      model.convergence = words.convergence();
      return std::move(start[1]);
    }
    start[0].matrix().setConstant(1 / static_cast<Scalar>(data.count));
    lift_zeros(start[1], 1);
  } else {
    start = nmf_start(problem, {.rank = options.topics,
                                .start = options.start == TopicStart::random ? NmfStart::random
                                                                             : NmfStart::nndsvd,
                                .seed = options.seed,
                                .threads = options.threads});
  }
  Padded<Scalar> parts = problem.fit(std::move(start), {.non_negative = true}, monitor);
  model.convergence = monitor.convergence();
  return parts;
}

}  // namespace detail

/// `counts` has a row for each document and a column for each word.
template <SampleMatrix Data>
TopicModel fit_topics(const Data& counts, const TopicOptions& options = {}) {
  using namespace detail;
  require_some_data(counts.rows(), counts.cols());
  checked("topics", options.topics, 1, std::min<std::int64_t>(counts.cols(), highest_rank));
  NmfProblem<float> problem(training_samples<float>(counts, options.threads),
                            NmfLoss::kullback_leibler, options.threads);
  if (problem.mean() == 0) fail("every count is 0; expected some words");
  TopicModel model;
  const Padded<float> parts = find_topics(problem, options, model);
  const std::vector<std::size_t> same = same_order(parts.columns());
  model.topics = arranged<double>(parts, same).transpose();
  make_distributions(model.topics, model.topics.colwise().sum() / model.topics.sum());
  model.mixtures = topic_counts(problem, model.topics);

  const std::vector<double> shares =
      to_vector<double>(model.mixtures.colwise().sum() / model.mixtures.sum());
  const std::vector<std::size_t> order = heaviest_first(shares);
  model.topics = arranged<double>(Padded<double>(model.topics.transpose()), order).transpose();
  model.mixtures = arranged<double>(Padded<double>(model.mixtures), order);
  const std::vector<int> anchors = std::exchange(model.anchors, {});
  for (const std::size_t topic : order) {
    model.shares.push_back(shares[topic]);
    if (!anchors.empty()) model.anchors.push_back(anchors[topic]);
  }
  make_distributions(model.mixtures, as_vector(std::as_const(model.shares)).transpose());
  return model;
}

}  // namespace lode::inline LODE_ISA
