#include <lode/learn.hpp>

#include "entry.hpp"

#include <cstdint>
#include <functional>
#include <variant>

namespace {

using Sparse = Eigen::Map<const lode::SparseRows<double>>;

/// The caller's rows and their targets, which the other entries work on.
std::variant<std::monostate, lode::MatrixView<float>, lode::MatrixView<double>, Sparse> rows;
std::span<const double> targets;
/// Of the model that was fitted last, on the rows of the moment.
std::function<double()> quality;

template <class Work>
double with_rows(Work work) {
  return std::visit(
      [&]<class Rows>(const Rows& data) {
        if constexpr (std::invocable<Work, Rows>) {
          return work(data);
        }
        return 0.0;
      },
      rows);
}

/// Returns the objective.
template <class Model>
double keep(Model model) {
  const double objective = model.objective;
  quality = [model = std::move(model)] {
    return with_rows([&](const lode::SampleMatrix auto& data) -> decltype(model.scores(data), 0.0) {
      if constexpr (requires { model.classes; }) {
        return lode::accuracy(targets, model.predict(data));
      } else {
        return lode::r_squared(targets, model.predict(data));
      }
    });
  };
  return objective;
}

}  // namespace

LODE_RACE_ENTRY learn_dense(const void* values, std::size_t count, std::size_t columns,
                            std::size_t bytes, const double* wanted) {
  if (bytes == 4) {
    rows.emplace<1>(lode::as_matrix(static_cast<const float*>(values), count, columns));
  }
  if (bytes == 8) {
    rows.emplace<2>(lode::as_matrix(static_cast<const double*>(values), count, columns));
  }
  targets = {wanted, count};
  return 0;
}

LODE_RACE_ENTRY learn_sparse(const double* values, const int* indices, const int* starts,
                             std::int64_t count, std::int64_t columns, const double* wanted) {
  rows.emplace<Sparse>(count, columns, starts[count], starts, indices, values);
  targets = {wanted, static_cast<std::size_t>(count)};
  return 0;
}

LODE_RACE_ENTRY learn_quality() { return quality(); }

LODE_RACE_ENTRY learn_svm(double gamma, double c) {
  return with_rows([&](const lode::SampleMatrix auto& data) {
    return keep(lode::fit_svm(data, targets, lode::GaussianKernel{gamma}, {.c = c}));
  });
}

LODE_RACE_ENTRY learn_svm_regression(double gamma) {
  return with_rows([&](const lode::SampleMatrix auto& data) {
    return keep(lode::fit_svm_regression(data, targets, lode::GaussianKernel{gamma},
                                         {.c = 1, .epsilon = 0.1}));
  });
}

LODE_RACE_ENTRY learn_linear_svm() {
  return with_rows([](const lode::SampleMatrix auto& data) {
    return keep(lode::fit_linear_svm(data, targets));
  });
}

LODE_RACE_ENTRY learn_logistic() {
  return with_rows([](const lode::SampleMatrix auto& data) {
    return keep(lode::fit_logistic_regression(data, targets));
  });
}

LODE_RACE_ENTRY learn_ridge(double lambda) {
  return with_rows([&](const lode::SampleMatrix auto& data) {
    return keep(lode::fit_ridge(data, targets, {.lambda = lambda}));
  });
}

LODE_RACE_ENTRY learn_kernel_ridge(double gamma, double lambda) {
  return with_rows([&](const lode::SampleMatrix auto& data) {
    return keep(lode::fit_kernel_ridge(data, targets, lode::GaussianKernel{gamma},
                                       {.lambda = lambda, .intercept = false}));
  });
}

LODE_RACE_ENTRY learn_mlp(std::int64_t width, std::int64_t layers, std::int64_t batch_size) {
  return with_rows([&](const lode::DenseMatrix auto& data) {
    return keep(
        lode::fit_mlp_classifier(data, targets,
                                 {.hidden = std::vector(static_cast<std::size_t>(layers), width),
                                  .epochs = 1,
                                  .batch_size = batch_size,
                                  .standardize = false}));
  });
}
