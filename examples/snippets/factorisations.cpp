#include <lode/factor.hpp>
#include <lode/text.hpp>

#include <iostream>

namespace {

bool matrices() {
  const Eigen::MatrixXd data = Eigen::MatrixXd::Random(60, 8).cwiseAbs();
  const Eigen::MatrixXd more = data.topRows(2);

  const auto nmf = lode::fit_nmf(data, {.rank = 3});  // data ~ nmf.w * nmf.h
  const lode::Matrix<double> weights = nmf.transform(more);

  const auto svd = lode::truncated_svd(data, {.rank = 3});  // .u .values .v
  const auto pca = lode::fit_pca(data, {.components = 2, .standardize = true});
  const lode::Matrix<double> scores = pca.transform(data);
  std::cout << pca.share(0) << " of the variance is along " << pca.components.row(0) << '\n';

  return weights.isApprox(nmf.w.topRows(2), 1e-6) && scores.cols() == 2 &&
         svd.values[0] > svd.values[1];
}

bool topics() {
  const std::vector<std::string> documents{"The cats purr and the cats nap", "Cats nap in the sun",
                                           "Stocks fell, and bonds rose", "Stocks and bonds"};

  const auto words =
      lode::fit_text_features(documents, {.tf_idf = false, .leave_out = lode::is_stop_word});
  const lode::SparseRows<float> counts = words.transform(documents);
  const lode::TopicModel model = lode::fit_topics(counts, {.topics = 2});
  for (const int word : model.top_words(0)) std::cout << words.terms().begin()[word] << ' ';
  const lode::Matrix<double> mixture = model.transform(words.transform("Do cats purr?"));
  const std::vector<double> coherence = lode::topic_coherence(model, counts);

  return mixture.maxCoeff() > 0.99 && coherence.size() == 2;
}

bool ratings() {
  const std::vector<lode::Rating> ratings{{0, 0, 5}, {0, 1, 1}, {1, 0, 4},
                                          {1, 1, 2}, {2, 0, 5}, {3, 1, 1}};
  auto model = lode::fit_matrix_completion(4, 2, ratings);  // 4 users, 2 items
  const double guess = model.predict(3, 0);
  const int newcomer = model.add_user({1}, {2.5});  // Gave item 1 a rating of 2.5.
  for (const auto& [item, rating] : model.recommend(newcomer, 5)) std::cout << item << '\n';

  return guess > 3 && newcomer == 4;
}

bool tensors() {
  const Eigen::VectorXd values = Eigen::VectorXd::LinSpaced(120, 1, 120);

  const auto tensor = lode::as_tensor(values.data(), {4, 5, 6});
  const auto cp = lode::fit_cp(tensor, {.rank = 3});  // .weights .factors .relative_error
  const double consistency = lode::core_consistency(tensor, cp);
  const lode::Tensor<double> filled = cp.reconstruct();

  const auto tucker = lode::fit_tucker(tensor, {.ranks = {2, 2, 2}});  // .core .factors

  return consistency <= 100 && std::abs(filled[3, 4, 5] - 120) < 2 && tucker.relative_error < 1e-9;
}

}  // namespace

int main() { return matrices() && topics() && ratings() && tensors() ? 0 : 1; }
