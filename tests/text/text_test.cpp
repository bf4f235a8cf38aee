#include <lode/text.hpp>

#include "support/samples.hpp"
#include "support/test.hpp"

#include <numbers>

using Strings = std::vector<std::string>;
using Dense = lode::Matrix<float>;

TEST_CASE("words are folded, and parted by any punctuation") {
  CHECK(lode::tokens(" Don't STOP-2day, \xE2\x80\x9C"
                     "caf\xC3\xA9\xE2\x80\x9D\xC2\xA0x!") ==
        Strings{"don", "t", "stop", "2day", "caf\xC3\xA9", "x"});
  CHECK(lode::tokens("5 \u00B5g 3\u00D74") == Strings{"5", "\u00B5g", "3", "4"});
  CHECK(lode::tokens("... ").empty());
}

TEST_CASE("counts and tf-idf follow their formulas") {
  const Strings documents{"a b a", "b c", ""};
  const lode::TextFeatures counts =
      lode::fit_text_features(documents, {.tf_idf = false, .ngrams = 2});
  CHECK(counts.terms() == Strings{"a", "b", "a b", "b a", "c", "b c"});
  CHECK(Dense(counts.transform(documents)) ==
        Dense{{2, 1, 1, 1, 0, 0}, {0, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 0, 0}});
  const Eigen::Vector3f weights(2 * (1 + std::numbers::ln2_v<float>), 1 + std::log(4.0F / 3), 0);
  CHECK(Eigen::VectorXf(lode::fit_text_features(documents).transform("A new b a"))
            .isApprox(weights.normalized()));
  CHECK(lode::fit_text_features(documents, {.min_documents = 2}).terms() == Strings{"b"});
  CHECK_ERROR("no word", lode::fit_text_features(Strings{"", "!"}));
}

TEST_CASE("hashing keeps the products of documents, and an index finds what a scan finds") {
  lode::Random random(1);
  Strings documents(600);
  for (std::string& document : documents) {
    for (std::uint64_t left = random.below(12); left > 0; --left) {
      document += lode::detail::concat('w', random.below(30), ' ');
    }
  }
  const lode::SparseRows<float> named =
      lode::fit_text_features(documents).transform(documents, {.threads = 3});
  const lode::SparseRows<float> hashed =
      lode::fit_text_features(documents, {.hashing_bits = 18}).transform(documents);
  const auto index = test::loaded<lode::InvertedIndex>(test::saved(lode::InvertedIndex(documents)));
  for (Eigen::Index query = 0; query < 600; query += 20) {
    CHECK(named.row(query).dot(named.row(1)) == Approx(hashed.row(query).dot(hashed.row(1))));
    const std::string text = documents.begin()[query].substr(0, 7);
    const Strings words = lode::tokens(text);
    std::vector<std::uint32_t> all;
    std::vector<std::uint32_t> any;
    for (std::uint32_t i = 0; i < documents.size() && !words.empty(); ++i) {
      const auto holds = [own = lode::tokens(documents[i])](const std::string& word) {
        return std::ranges::count(own, word) > 0;
      };
      if (std::ranges::all_of(words, holds)) all.push_back(i);
      if (std::ranges::any_of(words, holds)) any.push_back(i);
    }
    CHECK(index.with_all(text) == all);
    CHECK(index.with_any(text) == any);
  }
}

TEST_CASE("version 1 of the text formats loads") {
  std::istringstream in(test::contents(test::fixture_path("text-v1.lode")));
  const Strings documents{"a b a", "b c"};
  for (const int bits : {0, 4}) {
    CHECK(
        Dense(lode::load<lode::TextFeatures>(in).transform(documents))
            .isApprox(Dense(
                lode::fit_text_features(documents, {.hashing_bits = bits}).transform(documents))));
  }
  CHECK(lode::load<lode::InvertedIndex>(in).with_all("C b") == std::vector{1U});
}

TEST_CASE("stop words, numbers and single letters can be left out") {
  const std::vector<std::string> documents{"It's about the 2 cats, yourselves", "A B52 über alles"};
  CHECK(lode::fit_text_features(documents, {.leave_out = lode::is_stop_word}).terms() ==
        std::vector<std::string>{"cats", "b52", "über", "alles"});
  CHECK_ERROR(
      "leave_out needs a vocabulary",
      lode::fit_text_features(documents, {.hashing_bits = 8, .leave_out = lode::is_stop_word}));
}
