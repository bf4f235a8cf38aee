// A multilayer perceptron, with all that it needs to go on training.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/layers.hpp>
#include <lode/learn/model.hpp>
#include <lode/learn/standardizer.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA {

enum class Optimizer : std::uint8_t { adam, sgd };

namespace detail {

/// What a step of training changes. Each list has an entry for each layer.
template <Real Scalar>
struct MlpState {
  void add_layer(std::size_t inputs, std::size_t outputs) {
    for (auto* list : {&layers, &momenta, &squares}) list->emplace_back(inputs + 1, outputs);
  }

  template <class Self, class Visit>
  static void for_each_row(Self& state, std::size_t layer, Visit visit) {
    for (auto* list : {&state.layers, &state.momenta, &state.squares}) {
      auto& matrix = (*list)[layer];
      for (std::size_t row = 0; row < matrix.rows(); ++row) {
        visit(std::span(matrix[row], matrix.columns()));
      }
    }
  }

  std::vector<LayerMatrix<Scalar>> layers;
  std::vector<LayerMatrix<Scalar>> momenta;
  std::vector<LayerMatrix<Scalar>> squares;
  std::uint64_t steps = 0;
};

}  // namespace detail

/// Its objective is the last of its `losses`.
template <Real Scalar>
struct MlpMachine : FitReport {
  template <class Data>
  static constexpr bool is_one = NumberVector<Data>;

  [[nodiscard]] std::size_t outputs() const {
    return state.layers.empty() ? 0 : state.layers.back().columns();
  }
  /// Running all its epochs is no failure.
  [[nodiscard]] std::string_view hint() const {
    return convergence.reason == StopReason::diverged ? FitReport::hint() : std::string_view();
  }
  [[nodiscard]] bool has_probabilities() const { return true; }
  [[nodiscard]] std::size_t layer_count() const { return state.layers.size(); }

  /// A view with a column for each unit of the layer, a row for each input, and a last row of
  /// biases.
  [[nodiscard]] auto layer(Integer index) { return state.layers[place(index)].matrix(); }
  [[nodiscard]] auto layer(Integer index) const { return state.layers[place(index)].matrix(); }

  template <DenseRows Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> scores(const Data& data, const PredictOptions& options = {}) const {
    using namespace detail;
    const auto samples = query_samples<ScalarOf<Data>>(
        data, static_cast<std::size_t>(inputs.scales.size()), options.threads);
    samples.check("data", options.threads);
    Matrix<double> all(samples.count, outputs());
    const Blocks blocks{samples.count, 96};
    std::vector workers(
        choose_threads(options.threads, blocks.count()),
        Signals<Scalar>(state.layers, activation, std::min(samples.count, blocks.block_size)));
    parallel_for(blocks.count(), workers.size(), [&](std::size_t block, std::size_t worker) {
      const auto [first, size] = blocks[block];
      Signals<Scalar>& signals = workers[worker];
      for (std::size_t i = 0; i < size; ++i) {
        inputs.transform_row(samples[first + i], signals.values[0][i]);
      }
      signals.forward({0, size});
      for (std::size_t i = 0; i < size; ++i) {
        std::copy_n(signals.values.back()[i], outputs(), row_of(all, first + i));
      }
    });
    if (!is_finite(largest_magnitude<double>({all.data(), samples.count * outputs()}))) {
      fail("the network's outputs overflow; expected data on the scale that it was fitted to");
    }
    return all.array() * target_scale + target_center;
  }

  /// Of a classifier: a column for each class.
  template <DenseRows Data = std::initializer_list<double>>
  [[nodiscard]] Matrix<double> probabilities(const Data& data,
                                             const PredictOptions& options = {}) const {
    return detail::softmax(scores(data, options));
  }

  static SavedType saved_type() { return {.kind = "mlp", .scalar = detail::scalar_name<Scalar>}; }

  void write(ByteWriter& out) const {
    FitReport::write(out);
    out.put(static_cast<std::uint8_t>(activation));
    detail::write_values(out, inputs, target_center, target_scale, losses, validation_losses,
                         state.steps, layer_count());
    for (std::size_t l = 0; l < layer_count(); ++l) {
      out.put<std::uint64_t>(state.layers[l].columns());
      detail::MlpState<Scalar>::for_each_row(
          state, l, [&](std::span<const Scalar> row) { out.put_all(row); });
    }
  }

  static MlpMachine read(ByteReader& in, std::uint16_t /*version*/) {
    MlpMachine net;
    net.read_report(in);
    net.activation = static_cast<Activation>(in.get_within<std::uint8_t>("activation", 0, 2));
    detail::read_values(in, net.inputs, net.target_center, net.target_scale, net.losses,
                        net.validation_losses, net.state.steps);
    const auto count = in.get_within<std::uint64_t>("layer count", 1, 1000);
    for (std::size_t l = 0; l < count; ++l) {
      const std::size_t width =
          l == 0 ? static_cast<std::size_t>(net.inputs.scales.size()) : net.outputs();
      net.state.add_layer(
          width, in.get_within<std::uint64_t>("layer width", 1,
                                              Integer(in.bytes_left() / (width + 1) / 12)));
      detail::MlpState<Scalar>::for_each_row(net.state, l, [&](std::span<Scalar> row) {
        std::ranges::copy(in.get_all<Scalar>(row.size()), row.begin());
      });
    }
    return net;
  }

  Activation activation = Activation::relu;
  Standardizer inputs = {};
  double target_center = 0;  ///< A score is the last layer's sum times the scale, plus the center.
  double target_scale = 1;
  std::vector<double> losses = {};             ///< The mean during each epoch.
  std::vector<double> validation_losses = {};  ///< After each epoch that had rows held out.
  detail::MlpState<Scalar> state = {};

 private:
  [[nodiscard]] std::size_t place(Integer index) const {
    return detail::checked("layer", index, 0, std::ssize(state.layers) - 1);
  }
};

template <ClassLabel Label, Real Scalar = double>
using MlpClassifier = Classifier<Label, MlpMachine<Scalar>>;

template <Real Scalar = double>
using MlpRegressor = Regressor<MlpMachine<Scalar>>;

struct MlpOptions {
  Integers hidden = {128};  ///< This, `activation` and `standardize` apply only to a new network.
  Integer epochs = 0;       ///< 0: 20, or as many as make 2,000 steps.
  Integer batch_size = 128;
  Activation activation = Activation::relu;
  bool standardize = true;  ///< The columns, and a regression's targets.
  Optimizer optimizer = Optimizer::adam;
  double learning_rate = 0;  ///< 0: 0.001 for Adam, and 0.01 for SGD.
  double momentum = 0.9;     ///< For Adam, the first moment's decay.
  double weight_decay = 0;   ///< Each step shrinks weights, but not biases, by this times the rate.
  double dropout = 0;
  double validation_share = 0;  ///< Above 0, these rows are held out, and the best epoch is kept.
  Integer patience = 10;        ///< The epochs without a better one, after which training stops.
  Numbers weights = {};
  ClassWeights class_weights = {};
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

}  // namespace lode::inline LODE_ISA
