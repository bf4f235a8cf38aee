// A libFuzzer target for each saved type. It damages the payload alone, and so gets past the
// checksum. Loading may throw lode::Error, as may using what was loaded, but nothing worse.
#include <lode/lode.hpp>

#include "fuzz/targets.hpp"

#include <filesystem>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct SavedKind {
  lode::SavedType type;
  void (*load_and_use)(std::string_view payload) = nullptr;
  std::string name = type.kind + (type.scalar.empty() ? "" : "-" + type.scalar) +
                     (type.label.empty() ? "" : "-" + type.label);
  std::vector<std::string> samples = {};
};

void may_refuse(const std::function<void()>& call) {
  try {
    call();
  } catch (const lode::Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

#define TRY_IF_IT_COMPILES(...)                          \
  if constexpr (requires { __VA_ARGS__; }) {             \
    may_refuse([&] { static_cast<void>(__VA_ARGS__); }); \
  }

template <class Sketch>
void use_sketch(const Sketch& loaded) {
  Sketch sketch = loaded;
  TRY_IF_IT_COMPILES(sketch.merge(loaded))
  for (int key = 0; key < 20; ++key) TRY_IF_IT_COMPILES(sketch.insert(key))
  TRY_IF_IT_COMPILES(sketch.insert_sequence("AGCTTTTCATTCTGACTGCAACGGGCAATATGTCTC"))
  TRY_IF_IT_COMPILES(sketch.estimate())
  TRY_IF_IT_COMPILES(sketch.estimate(1))
  TRY_IF_IT_COMPILES(sketch.top(3))
  TRY_IF_IT_COMPILES(sketch.quantile_estimate(0.5))
  TRY_IF_IT_COMPILES(sketch.second_moment())
  TRY_IF_IT_COMPILES(sketch.norm())
  TRY_IF_IT_COMPILES(sketch.largest(3))
  TRY_IF_IT_COMPILES(sketch.groups())
  TRY_IF_IT_COMPILES(lode::jaccard(sketch, sketch))
}

template <class Model>
void use_on_rows(const Model& model) {
  for (int columns = 1; columns <= 4; ++columns) {
    const lode::Matrix<double> rows = lode::Matrix<double>::Ones(2, columns);
    TRY_IF_IT_COMPILES(model.predict(rows))
    TRY_IF_IT_COMPILES(model.probabilities(rows))
    TRY_IF_IT_COMPILES(model.transform(rows))
    TRY_IF_IT_COMPILES(model.inverse_transform(rows))
  }
  TRY_IF_IT_COMPILES(model.sample(5))
}

template <class Model>
void use_hmm(const Model& model) {
  may_refuse([&] { static_cast<void>(model.viterbi({1, 5, 0})); });
  may_refuse([&] { static_cast<void>(model.smooth({1, 5, 0})); });
  may_refuse([&] { static_cast<void>(model.sample(5)); });
}

template <class Object>
void use_other(const Object& object) {
  TRY_IF_IT_COMPILES(object.cut(2))
  TRY_IF_IT_COMPILES(object.leaf_order())
  TRY_IF_IT_COMPILES(object.recommend(0, 2))
  TRY_IF_IT_COMPILES(object.reconstruct())
  TRY_IF_IT_COMPILES(object.with_any("free prize data"))
  TRY_IF_IT_COMPILES(object.transform("free prize data"))
  TRY_IF_IT_COMPILES(lode::marginals(object))
  TRY_IF_IT_COMPILES(lode::connected_components(object))
  TRY_IF_IT_COMPILES(lode::inverse_dwt(object))
}

#undef TRY_IF_IT_COMPILES

/// From 2^16 to 2^24 nodes: few enough to load, and so many that they would take all the time.
bool has_many_nodes(std::string_view graph) {
  return graph.size() > 5 && graph[4] != 0 && graph[5] == 0;
}

template <class T, void (*Use)(const T&)>
SavedKind saved_kind() {
  return {T::saved_type(), [](std::string_view payload) {
            if (std::same_as<T, lode::Graph> && has_many_nodes(payload)) return;
            lode::ByteReader in(payload);
            const T object = T::read(in, T::saved_type().version);
            Use(object);
            lode::ByteWriter out;
            object.write(out);
            lode::ByteReader again(out.bytes());
            try {
              static_cast<void>(T::read(again, T::saved_type().version));
            } catch (const lode::Error& error) {
              throw std::logic_error(std::string("what was saved does not load: ") + error.what());
            }
          }};
}

template <class... T>
std::vector<SavedKind> sketches() {
  return {saved_kind<T, use_sketch<T>>()...};
}

template <class... T>
std::vector<SavedKind> models_of_rows() {
  return {saved_kind<T, use_on_rows<T>>()...};
}

template <class... T>
std::vector<SavedKind> hmms() {
  return {saved_kind<T, use_hmm<T>>()...};
}

template <class... T>
std::vector<SavedKind> others() {
  return {saved_kind<T, use_other<T>>()...};
}

void add_samples(const std::filesystem::path& fixture, std::vector<SavedKind>& kinds) {
  for (std::ifstream in(fixture, std::ios::binary); in.peek() != EOF; in.ignore(8)) {
    const lode::SavedType type = lode::detail::read_saved_type(in);
    std::string payload;
    lode::detail::read_exactly(in, lode::detail::read_number<std::uint64_t>(in), payload);
    const auto kind = std::ranges::find(kinds, type, &SavedKind::type);
    if (kind != kinds.end()) kind->samples.push_back(payload);
  }
}

std::vector<SavedKind> every_kind() {
  using namespace lode;
  std::vector<SavedKind> kinds =
      sketches<HyperLogLog, CountMin, FrequentItems<std::int64_t>, QuantileSketch<double>,
               BloomFilter, MinHash, LshIndex, GenomeSketch, AmsSketch, CountSketch, NormSketch>();
  kinds.append_range(
      models_of_rows<KMeans<double>, GaussianMixture, DiffusionMap, LinearClassifier<std::string>,
                     LinearRegressor, Perceptron<int>, KernelClassifier<int>, KernelRegressor<>,
                     Svm<int, float>, Svm<int, double, PrecomputedKernel>,
                     MlpClassifier<int, float>, MlpRegressor<>, KernelFeatures<>, KernelPca<>,
                     FourierFeatures<>, Standardizer, Pca<double>, Nmf<double>, TopicModel>());
  kinds.append_range(hmms<CategoricalHmm, GaussianHmm, PoissonHmm>());
  kinds.append_range(others<Graph, Dendrogram, BayesNet, FactorGraph, MatrixCompletion, Cp<double>,
                            Tucker<double>, TextFeatures, InvertedIndex, Wavelet, DwtPlan,
                            WaveletCoefficients<double>, WaveletCoefficients<float, 2>>());
  for (const auto& fixture : std::filesystem::directory_iterator(LODE_FIXTURE_DIR)) {
    if (fixture.path().extension() == ".lode") add_samples(fixture, kinds);
  }
  for (const SavedKind& kind : kinds) {
    if (kind.samples.empty()) std::cerr << "no fixture holds a " << kind.name << '\n';
  }
  kinds.push_back({.type = {.kind = "envelope"}, .load_and_use = [](std::string_view bytes) {
                     std::istringstream in{std::string(bytes)};
                     static_cast<void>(load<HyperLogLog>(in));
                   }});
  std::ostringstream file;
  save(HyperLogLog(), file);
  kinds.back().samples = {file.str()};
  return kinds;
}

SavedKind target;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  target = test::choose_target(every_kind());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  may_refuse([&] { target.load_and_use({bytes, size}); });
  return 0;
}
// NOLINTEND(readability-identifier-naming)
