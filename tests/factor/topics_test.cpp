#include <lode/factor/coherence.hpp>
#include <lode/factor/topics.hpp>
#include <lode/io/ldac.hpp>

#include "support/matrices.hpp"
#include "support/test.hpp"

namespace {

using test::farthest;
using test::product;
using test::Table;

Table as_distributions(const Table& rows) {
  return rows.array().colwise() / rows.rowwise().sum().array();
}

/// Word t is the anchor of topic t.
struct PlantedTopics {
  PlantedTopics(Eigen::Index documents, lode::Random& random)
      : topics(test::positive_table(5, 120, random, 0.5)),
        mixtures(as_distributions(test::positive_table(documents, 5, random).array().cube())) {
    topics.leftCols(5) = 4 * Table::Identity(5, 5);
    for (Eigen::Index word = 5; word < topics.cols(); ++word) {
      topics(word % 5, word) += 0.2;
      topics((word + 1) % 5, word) += 0.2;
    }
    topics = as_distributions(topics);
  }

  [[nodiscard]] Table sample(int length, lode::Random& random) const {
    const Table chances = product(mixtures, topics);
    Table counts = Table::Zero(chances.rows(), chances.cols());
    for (Eigen::Index i = 0; i < chances.rows(); ++i) {
      std::vector<double> running(static_cast<std::size_t>(chances.cols()));
      std::partial_sum(&chances(i, 0), &chances(i, 0) + chances.cols(), running.begin());
      for (int token = 0; token < length; ++token) {
        ++counts(i, std::ranges::lower_bound(running, random.uniform() * running.back()) -
                        running.begin());
      }
    }
    return counts;
  }

  Table topics;
  Table mixtures;
};

}  // namespace

TEST_CASE("anchor words recover separable topics exactly") {
  lode::Random random(1);
  const PlantedTopics planted(300, random);
  const auto model = lode::fit_topics(product(planted.mixtures, planted.topics),
                                      {.topics = 5, .method = lode::TopicMethod::anchors});
  REQUIRE(std::ranges::is_permutation(model.anchors, std::array{0, 1, 2, 3, 4}));
  for (int topic = 0; topic < 5; ++topic) {
    const int own = model.anchors.begin()[topic];
    CHECK(farthest(model.topics.row(topic), planted.topics.row(own)) < 1e-5);
    CHECK(farthest(model.mixtures.col(topic), planted.mixtures.col(own)) < 0.03);
  }
}

TEST_CASE("planted topics are recovered from sampled words, by each method and start") {
  lode::Random random(2);
  const PlantedTopics planted(1000, random);
  Table dense = planted.sample(80, random);
  dense.row(9).setZero();
  const lode::SparseRows<double> counts = test::sparse_of(dense);
  for (const lode::TopicOptions& options : {lode::TopicOptions{.topics = 5},
                                            {.topics = 5, .method = lode::TopicMethod::anchors},
                                            {.topics = 5, .start = lode::TopicStart::nndsvd},
                                            {.topics = 5, .start = lode::TopicStart::random}}) {
    const lode::TopicModel model = lode::fit_topics(counts, options);
    CHECK(test::worst_match(model.topics, planted.topics) > 0.98);
    CHECK(test::worst_match(model.mixtures.transpose(), planted.mixtures.transpose()) > 0.96);
    CHECK(farthest(model.topics, as_distributions(model.topics)) < 1e-12);
    CHECK(farthest(model.mixtures, as_distributions(model.mixtures)) < 1e-12);
    CHECK(farthest(model.transform(counts), model.mixtures) < 0.01);
    CHECK(model.mixtures(9, 0) == model.shares[0]);
    CHECK(std::ranges::is_sorted(model.shares, std::greater{}));
  }
}

TEST_CASE("top words, coherence, and corpora too small to have topics") {
  const Table counts{{3, 1, 0, 0}, {2, 1, 0, 0}, {0, 0, 1, 4}, {0, 0, 0, 5}};
  const lode::TopicModel model = lode::fit_topics(counts, {.topics = 2});
  CHECK(model.top_words(0, 2) == std::vector{3, 2});
  CHECK(model.top_words(1, 2) == std::vector{0, 1});
  CHECK(model.shares[0] == Approx(10.0 / 17));
  const std::vector<double> coherence = lode::topic_coherence(model, counts, {.words = 2});
  CHECK(coherence[0] == Approx(std::log(0.25 / (0.25 * 0.5)) / -std::log(0.25)));
  CHECK(coherence[1] == Approx(1));
  CHECK(model.transform(std::vector{4, 0, 1, 0})(0, 1) == Approx(0.8).margin(1e-3));
  for (const Table& odd :
       {Table(Table::Identity(3, 3)), Table(Table::Ones(1, 3)), Table(Table::Ones(5, 4))}) {
    for (const auto method : {lode::TopicMethod::likelihood, lode::TopicMethod::anchors}) {
      const lode::TopicModel few = lode::fit_topics(odd, {.topics = 3, .method = method});
      CHECK(few.topics.sum() == Approx(3));
      CHECK(few.mixtures.sum() == Approx(odd.rows()));
    }
  }
  CHECK_ERROR("topics is 5", lode::fit_topics(counts, {.topics = 5}));
  CHECK_ERROR("every count is 0", lode::fit_topics(Table(0 * counts), {.topics = 2}));
  CHECK_ERROR("are in 3 or more documents",
              lode::fit_topics(counts, {.topics = 2, .anchor_documents = 3}));
}

TEST_CASE("the Associated Press stories have recognisable topics", "[data]") {
  std::istringstream file(test::contents(test::data_path("text/ap.dat.gz")));
  const lode::SparseRows<float> counts = lode::read_ldac(file);
  CHECK(std::tuple(counts.rows(), counts.cols(), counts.sum()) ==
        std::tuple(2246, 10'473, 435'838));
  std::istringstream list(test::contents(test::data_path("text/ap.vocab.txt")));
  const std::vector<std::string> words(std::istream_iterator<std::string>(list), {});
  const lode::TopicModel model = lode::fit_topics(counts, {.topics = 20});
  for (const auto& [one, other] : {std::pair("bush", "dukakis"),
                                   {"stock", "market"},
                                   {"soviet", "gorbachev"},
                                   {"court", "judge"},
                                   {"dollar", "yen"}}) {
    CAPTURE(one);
    CHECK(std::ranges::any_of(std::views::iota(0, 20), [&](int topic) {
      return std::ranges::count_if(model.top_words(topic, 15), [&](int word) {
               return words.begin()[word] == one || words.begin()[word] == other;
             }) == 2;
    }));
  }
}
