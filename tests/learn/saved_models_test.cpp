#include <lode/learn.hpp>

#include "support/test.hpp"

namespace {

/// Loads the next model, which must give the output that it gave when saved, and save as it was.
template <class Model, class... Kernel>
void check_next(std::istringstream& in, double expected, const Kernel&... kernel) {
  const auto start = static_cast<std::size_t>(in.tellg());
  const auto model = lode::load<Model>(in, kernel...);
  const std::string bytes = test::saved(model);
  CHECK((bytes == in.str().substr(start, bytes.size())));
  if constexpr (requires { model.transform({1.0, 2.0}); }) {
    CHECK(model.transform({1.0, 2.0})(0, 0) == Approx(expected).epsilon(1e-4));
  } else {
    CHECK(model.scores({1.0, 2.0})(0, 0) == Approx(expected).epsilon(1e-4));
  }
}

}  // namespace

TEST_CASE("version 1 of every model loads") {
  std::istringstream in(test::contents(test::fixture_path("learn-v1.lode")));
  auto dot = [](const Eigen::VectorXd& a, const Eigen::VectorXd& b) { return a.dot(b); };
  check_next<lode::LinearClassifier<std::string>>(in, -1.62758);
  check_next<lode::LinearRegressor>(in, 2.95485);
  check_next<lode::Perceptron<int>>(in, 4);
  check_next<lode::KernelClassifier<int>>(in, 0.0745313);
  check_next<lode::KernelRegressor<>>(in, 1.82898);
  check_next<lode::Svm<int, float>>(in, 1.13118);
  check_next<lode::Svm<int, double, lode::PrecomputedKernel>>(in, 1);
  check_next<lode::Svm<std::string, Eigen::VectorXd, decltype(dot)>>(in, -1.96154, dot);
  check_next<lode::MlpClassifier<int, float>>(in, -0.518399);
  check_next<lode::MlpRegressor<>>(in, 4.57221);
  check_next<lode::KernelFeatures<>>(in, 0.756487);
  check_next<lode::KernelPca<>>(in, -0.401582);
  check_next<lode::FourierFeatures<>>(in, 0.461228);
  check_next<lode::Standardizer>(in, -0.87831);
}
