#include <lode/io/idx.hpp>
#include <lode/io/libsvm.hpp>
#include <lode/io/table.hpp>
#include <lode/learn.hpp>
#include <lode/text/features.hpp>

#include "support/test.hpp"

namespace {

std::istringstream opened(const std::string& name) {
  return std::istringstream(test::contents(test::data_path("classification") / name));
}

template <class Read>
auto read_with(const std::string& name, Read read) {
  std::istringstream in = opened(name);
  return read(in);
}

}  // namespace

TEST_CASE("heart_scale has LIBSVM's published solution", "[data]") {
  const auto heart = lode::read_libsvm<float>(test::data_path("classification/heart_scale"));
  const auto model = lode::fit_svm(heart.values, heart.targets, lode::GaussianKernel{0.07});
  CHECK(model.objective - model.duality_gap == Approx(101.85506).margin(1e-3));
  CHECK(model.intercepts[0] == Approx(-0.426412).margin(2e-3));
  CHECK(model.support.size() == 130);
  CHECK(lode::accuracy(heart.targets, model.predict(heart.values)) == 234.0 / 270);
}

TEST_CASE("a default linear SVM on tf-idf is 98% right on SMS spam", "[data]") {
  std::vector<std::string> labels;
  std::vector<std::string> messages;
  std::istringstream in = opened("SMSSpamCollection");
  for (std::string label; std::getline(in, label, '\t');) {
    labels.push_back(label);
    std::getline(in, messages.emplace_back());
  }
  for (int seed = 0; seed < 3; ++seed) {
    const auto [train, test] = lode::stratified_split(labels, {.seed = seed});
    const auto words = lode::fit_text_features(lode::take_rows(messages, train));
    const auto model = lode::fit_linear_svm(words.transform(lode::take_rows(messages, train)),
                                            lode::take_rows(labels, train));
    CHECK(lode::accuracy(lode::take_rows(labels, test),
                         model.predict(words.transform(lode::take_rows(messages, test)))) >= 0.98);
  }
}

TEST_CASE("a default SVM is 97.5% right on optdigits", "[data]") {
  const auto table = [](std::istream& in) { return lode::read_table<float>(in).values; };
  const lode::Matrix<float> train = read_with("optdigits.tra.gz", table);
  const lode::Matrix<float> test = read_with("optdigits.tes.gz", table);
  CHECK(lode::accuracy(
            test.col(64),
            lode::fit_svm(train.leftCols(64), train.col(64)).predict(test.leftCols(64))) >= 0.975);
}

TEST_CASE("a default MLP is 85% right on Fashion-MNIST's raw pixels", "[data]") {
  const auto array = [](const std::string& name) {
    return read_with("fashion-mnist/" + name + "-ubyte.gz",
                     [](std::istream& in) { return lode::read_idx(in); });
  };
  const auto net =
      lode::fit_mlp_classifier(array("train20k-images-idx3"), array("train20k-labels-idx1").col(0));
  CHECK(lode::accuracy(array("t10k-labels-idx1").col(0), net.predict(array("t10k-images-idx3"))) >=
        0.85);
}

TEST_CASE("L1: a huge polynomial kernel on iris is solved in double, and refused in float",
          "[data]") {
  const lode::Matrix<double> iris =
      lode::read_table(test::data_path("classification/iris.csv")).values;
  std::vector<int> species(150);
  for (std::size_t i = 0; i < species.size(); ++i) species[i] = static_cast<int>(i / 50);
  const lode::PolynomialKernel kernel{7, 4178, 0};
  CHECK_ERROR("scale the data",
              lode::fit_svm(lode::Matrix<float>(iris.cast<float>()), species, kernel));
  const auto model = lode::fit_svm(iris, species, kernel);
  CHECK((model.convergence.converged && model.predict(iris) == species));
  const auto capped = lode::fit_svm(iris, species, kernel, {.max_iterations = 1});
  CHECK_THAT(std::string(capped.hint()), test::contains("scale"));
}
