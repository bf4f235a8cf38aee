#include <lode/graph/pagerank.hpp>
#include <lode/learn/linear_svm.hpp>
#include <lode/learn/metrics.hpp>
#include <lode/learn/splits.hpp>
#include <lode/text.hpp>

#include <iostream>

int main() {
  const std::vector<std::string> messages{
      "a free prize",  "claim free cash",  "your prize is free", "free prize draw", "claim a prize",
      "lunch at noon", "see you at lunch", "noon is fine",       "lunch is late",   "see you soon"};
  std::vector<std::string> kinds(5, "spam");
  kinds.resize(10, "ham");

  const auto [train, test] = lode::stratified_split(kinds, {.test_share = 0.2});
  const auto words = lode::fit_text_features(lode::take_rows(messages, train));
  const lode::SparseRows<float> rows = words.transform(messages);
  const auto filter =
      lode::fit_linear_svm(lode::take_rows(rows, train), lode::take_rows(kinds, train));

  const auto guesses = filter.predict(lode::take_rows(rows, test));
  const auto confusion = lode::confusion_matrix(lode::take_rows(kinds, test), guesses);
  std::cout << confusion.recall("spam") << " of the spam is caught\n";
  const std::string verdict = filter.predict(words.transform("Claim your FREE prize"));

  const std::vector<std::string> pages{"Data and mathematics", "Cats", "The mathematics of data"};
  const auto links = lode::Graph::directed(3, {{0, 2}, {1, 2}});

  const lode::InvertedIndex index(pages);
  const std::vector<double> ranks = lode::pagerank(links).scores;
  std::vector<std::uint32_t> hits = index.with_all("data mathematics");
  std::ranges::sort(hits, std::greater{}, [&](std::uint32_t page) { return ranks[page]; });

  return verdict == "spam" && hits == std::vector{2U, 0U} ? 0 : 1;
}
