#include <lode/learn.hpp>

int main() {
  const Eigen::MatrixXd rows{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const std::vector<std::string> labels{"even", "odd", "odd", "even"};
  const auto svm = lode::fit_svm(rows, labels);   // Gaussian, with its width from the data
  const std::string label = svm.predict({0, 1});  // a matrix gives a vector
  const auto net = lode::fit_mlp_classifier(rows, labels, {.hidden = {16}});
  const lode::Matrix<double> chances = net.probabilities(rows);  // a column for each of .classes

  const std::vector<std::string> words{"abba", "baab", "xyzzy", "zyx"};
  const auto shared = [](const std::string& a, const std::string& b) {
    return a.find_first_of(b) == std::string::npos ? 0.0 : 1.0;
  };
  lode::save(lode::fit_svm(words, std::vector{1, 1, 2, 2}, shared), "words.lode");
  const auto sorter =
      lode::load<lode::Svm<int, std::string, decltype(shared)>>("words.lode", shared);

  const auto map = lode::fit_nystrom(rows, lode::GaussianKernel{}, {.features = 500});
  const auto large = lode::fit_linear_svm(map.transform(rows), labels);

  const auto fit = [](const auto& x, const auto& y) { return lode::fit_logistic_regression(x, y); };
  const lode::CrossValidation check = lode::cross_validate(rows, labels, fit, {.folds = 2});

  const bool right = label == "odd" && chances(0, 0) > 0.9 && sorter.predict("ab") == 1 &&
                     large.predict(map.transform(rows)) == labels && check.mean < 1;
  return right ? 0 : 1;
}
