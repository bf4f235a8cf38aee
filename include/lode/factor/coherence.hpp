// How well a topic's top words go together: the mean, over their pairs, of the normalised pointwise
// mutual information of their being in a document (Bouma 2009; Lau, Newman and Baldwin 2014).
#pragma once

#include <lode/core/config.hpp>
#include <lode/factor/topics.hpp>

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

struct CoherenceOptions {
  Integer words = 10;
  Integer threads = 0;
};

/// For each topic: 1 if its words always come together, 0 if by chance, and -1 if never.
template <SampleMatrix Data>
std::vector<double> topic_coherence(const TopicModel& model, const Data& counts,
                                    const CoherenceOptions& options = {}) {
  using namespace detail;
  const auto data = training_samples<typename Data::Scalar>(counts, options.threads);
  require_columns(data, static_cast<std::size_t>(model.topics.cols()));
  checked("words", options.words, 2, 1000);
  std::vector<std::vector<int>> tops(model.shares.size());
  std::vector<std::vector<std::uint64_t>> documents(data.columns);  // A bit each, for top words.
  for (std::size_t topic = 0; topic < tops.size(); ++topic) {
    tops[topic] = model.top_words(topic, options.words);
    for (const int word : tops[topic]) documents.begin()[word].resize(divide_up(data.count, 64));
  }
  for (std::size_t row = 0; row < data.count; ++row) {
    data.for_each_entry(row, [&](std::size_t word, double count) {
      if (count > 0 && !documents[word].empty())
        documents[word][row / 64] |= std::uint64_t{1} << row % 64;
    });
  }
  const auto share_with = [&](int a, int b) {
    double both = 0;
    for (std::size_t i = 0; i < divide_up(data.count, 64); ++i) {
      both += std::popcount(documents.begin()[a][i] & documents.begin()[b][i]);
    }
    return both / static_cast<double>(data.count);
  };
  const auto information = [&](int a, int b) {
    const double both = share_with(a, b);
    if (both == 0 || both == 1) return 2 * both - 1;
    return std::log(share_with(a, a) * share_with(b, b)) / std::log(both) - 1;
  };
  std::vector<double> means(tops.size());
  for (std::size_t topic = 0; topic < tops.size(); ++topic) {
    const std::vector<int>& top = tops[topic];
    for (std::size_t a = 0; a < top.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        means[topic] +=
            2 * information(top[a], top[b]) / static_cast<double>(top.size() * (top.size() - 1));
      }
    }
  }
  return means;
}

}  // namespace lode::inline LODE_ISA
