// Multilayer perceptrons, trained by back-propagation (Rumelhart, Hinton and Williams 1986) with
// momentum or Adam (Kingma and Ba 2015). The loss is the weighted mean cross-entropy, or half the
// squared error. An epoch costs four to six operations for each row and weight.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/learn/detail/mlp_steps.hpp>
#include <lode/learn/mlp_model.hpp>
#include <lode/learn/splits.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

inline void check_mlp_options(const MlpOptions& options) {
  checked("epochs", options.epochs, 0);
  checked("batch_size", options.batch_size, 1);
  checked("patience", options.patience, 1);
  checked_non_negative("learning_rate", options.learning_rate);
  checked_non_negative("weight_decay", options.weight_decay);
  const auto check_share = [](std::string_view name, double value) {
    if (is_finite(value) && value >= 0 && value < 1) return;
    fail(name, " is ", value, "; expected a number from 0 to below 1");
  };
  check_share("momentum", options.momentum);
  check_share("dropout", options.dropout);
  check_share("validation_share", options.validation_share);
}

/// Weights start uniform, on the scale of Glorot and Bengio (2010).
template <Real Scalar>
MlpMachine<Scalar> new_network(const Samples<Scalar>& samples, const Targets& targets,
                               const MlpOptions& options) {
  const Eigen::Index columns = signed_size(samples.columns);
  MlpMachine<Scalar> net{
      {}, options.activation, {Eigen::VectorXd::Zero(columns), Eigen::VectorXd::Ones(columns)}};
  if (options.standardize) net.inputs = standardizer_of(samples, targets.weights, options.threads);
  if (options.standardize && targets.classes == 0) {
    const Standardizer of_targets = standardizer_of(
        Samples<double>{{targets.values.data(), samples.count, 1, 1}}, targets.weights, 1);
    net.target_center = of_targets.centers[0];
    net.target_scale = 1 / of_targets.scales[0];
  }
  std::vector<std::size_t> widths{samples.columns};
  checked("the number of hidden layers", std::ssize(options.hidden), 0, 999);
  for (const std::int64_t width : options.hidden) {
    widths.push_back(checked("a hidden layer's width", width, 1, 1 << 24));
  }
  widths.push_back(targets.outputs());
  double parameters = 0;
  for (std::size_t l = 1; l < widths.size(); ++l) {
    parameters += static_cast<double>(widths[l - 1] * widths[l]);
  }
  require_memory("the network", 7 * parameters * sizeof(Scalar));

  Random random(options.seed);
  for (std::size_t l = 1; l < widths.size(); ++l) {
    net.state.add_layer(widths[l - 1], widths[l]);
    const double reach = std::sqrt(6 / static_cast<double>(widths[l - 1] + widths[l])) *
                         (options.activation == Activation::logistic ? 4 : 1);
    for (std::size_t row = 0; row <= widths[l - 1]; ++row) {
      for (Scalar& weight : std::span(net.state.layers.back()[row], widths[l])) {
        weight = static_cast<Scalar>(reach * (2 * random.uniform() - 1));
      }
    }
  }
  return net;
}

/// The held-out rows depend on the seed and the targets alone, so resumed training keeps them.
inline Split training_and_validation(const Targets& targets, const MlpOptions& options) {
  const std::vector<std::uint32_t> rows = targets.rows_with_weight();
  if (options.validation_share == 0) return {rows};
  const Split places = split_codes(targets.classes == 0 ? std::vector<std::uint32_t>(rows.size())
                                                        : take_rows(targets.codes, rows),
                                   {options.validation_share, options.seed});
  return {take_rows(rows, places.train), take_rows(rows, places.test)};
}

template <Real Scalar>
bool is_sound(const MlpState<Scalar>& state, double loss) {
  const auto below = [](double limit) {
    return [=](const LayerMatrix<Scalar>& each) {
      return magnitude_bits(double{largest_magnitude<Scalar>(each.all())}) < magnitude_bits(limit);
    };
  };
  return is_usable(loss) && std::ranges::all_of(state.layers, below(1e12)) &&
         std::ranges::all_of(state.squares, below(1e38));
}

/// `usual_epochs` of 0 chooses them by the size of the data.
template <Real Scalar>
MlpMachine<Scalar> train_network(MlpMachine<Scalar> net, const Samples<Scalar>& samples,
                                 const Targets& targets, const MlpOptions& options,
                                 std::size_t usual_epochs) {
  check_mlp_options(options);
  if (net.layer_count() == 0) net = new_network(samples, targets, options);
  require_columns(samples, static_cast<std::size_t>(net.inputs.scales.size()));
  if (net.outputs() != targets.outputs()) {
    fail("the model's classes have changed since it was fitted");
  }
  const auto [train, held_out] = training_and_validation(targets, options);
  const std::size_t batch_size =
      std::min(train.size(), static_cast<std::size_t>(options.batch_size));
  if (usual_epochs == 0) {
    usual_epochs = std::max<std::size_t>(20, 2000 / divide_up(train.size(), batch_size));
  }
  const auto epochs = static_cast<int>(options.epochs > 0 ? options.epochs : Integer(usual_epochs));

  MlpSteps<Scalar> steps(net, samples, targets, batch_size, options);
  MlpState<Scalar> best = net.state;
  double best_loss = held_out.empty() ? 0 : steps.run(held_out, /*training=*/false);
  Convergence& how = net.convergence = {};
  for (int stale = 0; how.iterations < epochs && how.reason == StopReason::max_iterations;) {
    std::vector<std::uint32_t> order = train;
    Random(~options.seed, net.state.steps).shuffle(order);
    const double loss = steps.run(order, /*training=*/true);
    const double checked_loss = held_out.empty() ? loss : steps.run(held_out, /*training=*/false);
    ++how.iterations;
    if (!is_sound(net.state, loss + checked_loss)) {
      how.reason = StopReason::diverged;
      break;
    }
    net.losses.push_back(net.objective = loss);
    if (!held_out.empty()) net.validation_losses.push_back(checked_loss);
    how.residual = checked_loss;
    if (held_out.empty() || checked_loss < best_loss) {
      best = net.state;
      best_loss = checked_loss;
      stale = 0;
    } else if (++stale >= options.patience) {
      how.converged = true;
      how.reason = StopReason::tolerance;
    }
    if (options.progress && !options.progress({0, how.iterations, epochs, checked_loss})) {
      how.reason = StopReason::cancelled;
    }
  }
  net.state = std::move(best);
  return net;
}

}  // namespace detail

template <DenseMatrix Dense, LabelVector Labels>
auto fit_mlp_classifier(const Dense& data, const Labels& labels, const MlpOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<ScalarOf<Dense>>(data, options.threads);
  return fit_classifier(labels, samples.count, options, [&](const Targets& targets) {
    return train_network({}, samples, targets, options, 0);
  });
}

template <DenseMatrix Dense>
MlpRegressor<typename Dense::Scalar> fit_mlp_regressor(const Dense& data, const Numbers& targets,
                                                       const MlpOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<ScalarOf<Dense>>(data, options.threads);
  return {train_network({}, samples, value_targets(targets, samples.count, options.weights),
                        options, 0)};
}

/// Trains further, by default for one epoch. A new model takes its shape and scaling from the first
/// call. Set its `classes` before that, unless the first rows show them all.
template <ClassLabel Label, Real Scalar, DenseMatrix Dense, LabelVector Labels>
void partial_fit(MlpClassifier<Label, Scalar>& model, const Dense& data, const Labels& labels,
                 const MlpOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<Scalar>(data, options.threads);
  std::vector<Label> classes = model.classes;
  const Targets targets = class_targets(labels, samples.count, options, classes);
  model = {train_network<Scalar>(model, samples, targets, options, 1), std::move(classes)};
}

template <Real Scalar, DenseMatrix Dense>
void partial_fit(MlpRegressor<Scalar>& model, const Dense& data, const Numbers& targets,
                 const MlpOptions& options = {}) {
  using namespace detail;
  const auto samples = training_samples<Scalar>(data, options.threads);
  model = {train_network<Scalar>(
      model, samples, value_targets(targets, samples.count, options.weights), options, 1)};
}

}  // namespace lode::inline LODE_ISA
