// Every method with its defaults on a hundred rows, a usual number and ten times that. This shows
// overheads at one end and faster growth than the job needs at the other.
#include <lode/lode.hpp>

#include "inputs.hpp"

#include <map>
#include <spanstream>
#include <sstream>

namespace {

using Table = lode::Matrix<double>;

/// Seven positive columns round three centres, and the same rows in the forms that methods take.
struct Sample {
  explicit Sample(std::int64_t count)
      : rows(count), table(count, 7), graph(lode::preferential_attachment(count, 5)) {
    lode::Random random(1);
    for (int i = 0; auto row : table.rowwise()) {
      labels.push_back(i++ % 3);
      for (int j = 0; double& value : row) {
        value = std::abs(random.normal() + (j++ % 3 == labels.back() ? 4 : 1));
      }
      signal.push_back(row(0));
      words.push_back(lode::detail::concat('w', random.below(99), " w", random.below(9999), " x"));
    }
    graph.for_each_edge([&](lode::WeightedEdge edge) {
      matches.emplace_back(edge.from, edge.to, random.normal());
    });
    for (std::int64_t i = 0; i < count; ++i) {
      ratings.emplace_back(i / 20, random.below(200), signal[static_cast<std::size_t>(i)]);
    }
    std::ostringstream out;
    out << "a,b,c,d,e,f,g\n" << table.format({6, Eigen::DontAlignCols, ","});
    csv = out.str();
  }

  [[nodiscard]] auto image() const {
    const auto side = static_cast<Eigen::Index>(std::sqrt(rows));
    return lode::as_matrix(signal.data(), side, side);
  }
  [[nodiscard]] auto tensor() const { return lode::as_tensor(table.data(), {rows / 10, 10, 7}); }

  std::int64_t rows;
  Table table;
  lode::Graph graph;
  std::vector<int> labels;
  std::vector<double> signal;
  std::vector<std::string> words;
  std::vector<lode::Comparison> matches;
  std::vector<lode::Rating> ratings;
  std::string csv;
};

const Sample& sample_of(std::int64_t rows) {
  static std::map<std::int64_t, Sample> made;
  return made.try_emplace(rows, rows).first->second;
}

void add(const std::string& name, std::int64_t usual, void (*call)(const Sample&)) {
  const auto time = [call](benchmark::State& state) {
    const Sample& sample = sample_of(state.range(0));
    for ([[maybe_unused]] auto iteration : state) call(sample);
  };
  benchmark::RegisterBenchmark(("sizes/" + name).c_str(), time)
      ->Arg(100)
      ->Arg(usual)
      ->Arg(10 * usual)
      ->UseRealTime();
}

template <class Result>
void keep(Result result) {
  benchmark::DoNotOptimize(result);
}

template <class Sketch>
void fill(const Sample& s) {
  Sketch sketch;
  sketch.insert_all(s.signal);
  benchmark::DoNotOptimize(sketch);
}

void add_sketches_and_files() {
  using namespace lode;
  add("HyperLogLog", 100'000, fill<HyperLogLog>);
  add("CountMin", 100'000, fill<CountMin>);
  add("FrequentItems", 100'000, fill<FrequentItems<double>>);
  add("QuantileSketch", 100'000, fill<QuantileSketch<double>>);
  add("MinHash", 100'000, fill<MinHash>);
  add("AmsSketch", 100'000, fill<AmsSketch>);
  add("CountSketch", 100'000, fill<CountSketch>);
  add("NormSketch", 2'000, fill<NormSketch>);
  add("fit_text_features", 20'000,
      [](const Sample& s) { keep(fit_text_features(s.words).transform(s.words)); });
  add("read_table", 100'000, [](const Sample& s) {
    std::ispanstream in{std::span<const char>(s.csv)};
    keep(read_table(in));
  });
}

void add_graphs() {
  using namespace lode;
  add("erdos_renyi", 100'000,
      [](const Sample& s) { keep(erdos_renyi(s.rows, 10.0 / static_cast<double>(s.rows))); });
  add("connected_components", 100'000,
      [](const Sample& s) { keep(connected_components(s.graph)); });
  add("triangles", 100'000, [](const Sample& s) { keep(triangles(s.graph)); });
  add("pagerank", 100'000, [](const Sample& s) { keep(pagerank(s.graph)); });
  add("hits", 100'000, [](const Sample& s) { keep(hits(s.graph)); });
  add("leiden", 20'000, [](const Sample& s) { keep(leiden(s.graph)); });
  add("greedy_modularity", 2'000, [](const Sample& s) { keep(greedy_modularity(s.graph)); });
  add("spectral_bisection", 2'000, [](const Sample& s) { keep(spectral_bisection(s.graph)); });
  add("maximum_flow", 100'000, [](const Sample& s) { keep(maximum_flow(s.graph, 0, 1)); });
  add("solve_dirichlet", 20'000,
      [](const Sample& s) { keep(solve_dirichlet(s.graph, {0, 1}, {0.0, 1.0})); });
  add("hodge_rank", 20'000, [](const Sample& s) { keep(hodge_rank(s.rows, s.matches)); });
}

void add_clustering() {
  using namespace lode;
  add("nearest_neighbors", 20'000, [](const Sample& s) { keep(nearest_neighbors(s.table, 5)); });
  add("fit_kmeans", 100'000, [](const Sample& s) { keep(fit_kmeans(s.table, {.clusters = 3})); });
  add("fit_gaussian_mixture", 100'000,
      [](const Sample& s) { keep(fit_gaussian_mixture(s.table, {.components = 3})); });
  add("linkage", 2'000, [](const Sample& s) { keep(linkage(s.table)); });
  add("spectral_clustering", 2'000,
      [](const Sample& s) { keep(spectral_clustering(s.table, {.clusters = 3})); });
  add("fit_diffusion_map", 2'000, [](const Sample& s) { keep(fit_diffusion_map(s.table)); });
  add("silhouette", 2'000, [](const Sample& s) { keep(silhouette(s.table, s.labels)); });
}

void add_learning() {
  using namespace lode;
  add("fit_perceptron", 20'000, [](const Sample& s) { keep(fit_perceptron(s.table, s.labels)); });
  add("fit_linear_svm", 20'000, [](const Sample& s) { keep(fit_linear_svm(s.table, s.labels)); });
  add("fit_logistic_regression", 20'000,
      [](const Sample& s) { keep(fit_logistic_regression(s.table, s.labels)); });
  add("fit_ridge", 100'000, [](const Sample& s) { keep(fit_ridge(s.table, s.signal)); });
  add("fit_svm", 2'000, [](const Sample& s) { keep(fit_svm(s.table, s.labels)); });
  add("fit_svm_regression", 2'000,
      [](const Sample& s) { keep(fit_svm_regression(s.table, s.signal)); });
  add("fit_kernel_ridge", 400, [](const Sample& s) { keep(fit_kernel_ridge(s.table, s.signal)); });
  add("fit_kernel_pca", 400,
      [](const Sample& s) { keep(fit_kernel_pca(s.table, GaussianKernel{})); });
  add("fit_nystrom", 2'000,
      [](const Sample& s) { keep(fit_nystrom(s.table, GaussianKernel{}).transform(s.table)); });
  add("fit_mlp_classifier", 20'000,
      [](const Sample& s) { keep(fit_mlp_classifier(s.table, s.labels, {.epochs = 2})); });
}

void add_models() {
  using namespace lode;
  add("fit_gaussian_hmm", 20'000,
      [](const Sample& s) { keep(fit_gaussian_hmm(s.table, {.states = 3})); });
  add("fit_categorical_hmm", 20'000,
      [](const Sample& s) { keep(fit_categorical_hmm(s.labels, {.states = 3})); });
  add("restore_image", 20'000, [](const Sample& s) { keep(restore_image(s.image())); });
  add("anneal", 2'000,
      [](const Sample& s) { keep(anneal(ising_model(s.graph), {.sweeps = 100})); });
  add("fit_pca", 100'000, [](const Sample& s) { keep(fit_pca(s.table)); });
  add("truncated_svd", 100'000, [](const Sample& s) { keep(truncated_svd(s.table, {.rank = 3})); });
  add("fit_nmf", 20'000, [](const Sample& s) { keep(fit_nmf(s.table, {.rank = 3})); });
  add("fit_topics", 2'000, [](const Sample& s) { keep(fit_topics(s.table, {.topics = 3})); });
  add("fit_matrix_completion", 2'000,
      [](const Sample& s) { keep(fit_matrix_completion(s.rows / 20, 200, s.ratings)); });
  add("fit_cp", 2'000,
      [](const Sample& s) { keep(fit_cp(s.tensor(), {.rank = 3, .max_iterations = 20})); });
  add("fit_tucker", 20'000,
      [](const Sample& s) { keep(fit_tucker(s.tensor(), {.ranks = {3, 3, 3}})); });
}

void add_signals() {
  using namespace lode;
  add("dwt", 100'000, [](const Sample& s) { keep(dwt(s.signal, Wavelet::named("db4"))); });
  add("dwt2", 100'000, [](const Sample& s) { keep(dwt2(s.image(), Wavelet::named("db4"))); });
  add("modwt", 100'000, [](const Sample& s) { keep(modwt(s.signal, Wavelet::named("db4"))); });
  add("cwt", 20'000,
      [](const Sample& s) { keep(cwt(s.signal, geometric_scales(2, 32), Morlet())); });
  add("denoise", 100'000, [](const Sample& s) { keep(denoise(s.signal)); });
  add("compress", 100'000, [](const Sample& s) { keep(compress(s.signal)); });
  add("rips_persistence", 200, [](const Sample& s) { keep(rips_persistence(s.table)); });
  add("grid_persistence", 100'000, [](const Sample& s) { keep(grid_persistence(s.image())); });
  add("find_peaks", 100'000, [](const Sample& s) { keep(find_peaks(s.signal)); });
  add("simplify", 100'000, [](const Sample& s) { keep(simplify(s.signal, 1)); });
}

[[maybe_unused]] const bool registered = [] {
  for (const auto group :
       {add_sketches_and_files, add_graphs, add_clustering, add_learning, add_models, add_signals})
    group();
  return true;
}();

}  // namespace
