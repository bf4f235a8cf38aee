// Principal components in a kernel's feature space (Scholkopf, Smola and Muller 1998). Uncentred,
// they are the empirical Mercer expansion: K(x, y) is about the product of the coordinates.
//
// The kernel matrix is stored, and Lanczos iteration takes some dozens of products with it.
#pragma once

#include <lode/core/config.hpp>
#include <lode/learn/detail/row_products.hpp>
#include <lode/learn/kernel_features.hpp>
#include <lode/linalg/symmetric_eigen.hpp>

#include <cmath>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA {

struct KernelPcaOptions {
  Integer components = 2;
  bool center = true;
  Integer max_iterations = 10'000;
  double tolerance = 1e-8;
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

template <class Basis>
struct BasisComponents : BasisFeatures<Basis> {
  static SavedType saved_type() { return {.kind = "kernel-pca", .scalar = Basis::saved_name}; }

  void write(ByteWriter& out) const {
    KernelMachine<Basis>::write(out);
    detail::write_value(out, eigenvalues);
  }

  template <class... Callable>
  static BasisComponents read(ByteReader& in, std::uint16_t version, const Callable&... kernel) {
    return {BasisFeatures<Basis>::read(in, version, kernel...),
            detail::read_value<std::vector<double>>(in)};
  }

  /// The mean square of each coordinate over the training rows. Past the kernel's rank, both are 0.
  std::vector<double> eigenvalues = {};
};

template <class Sample = double, class Kernel = StandardKernel>
using KernelPca = BasisComponents<KernelBasis<Sample, Kernel>>;

namespace detail {

template <Real Scalar>
Expansion principal_functions(const Matrix<Scalar>& gram, const KernelPcaOptions& options,
                              std::vector<double>& eigenvalues) {
  const Samples<Scalar> rows{rows_in_place(gram)};
  const auto multiply = [&](const Eigen::VectorXd& x, double* y) {
    const double no_intercept = 0;
    linear_scores(rows, {x.data()}, {&no_intercept}, 1, options.threads, y);
  };
  const auto centred = [&](const Eigen::VectorXd& x) -> Eigen::VectorXd {
    return x.array() - (options.center ? x.mean() : 0);
  };
  const auto product = [&](std::span<const double> x, std::span<double> y) {
    multiply(centred(as_vector(x)), y.data());
    as_vector(y) = centred(as_vector(y));
  };
  checked("components", options.components, 1, gram.rows());
  const Eigenpairs pairs =
      symmetric_eigen(as_operator(rows.count, product), {.count = options.components,
                                                         .max_iterations = options.max_iterations,
                                                         .tolerance = options.tolerance,
                                                         .seed = options.seed,
                                                         .threads = options.threads,
                                                         .progress = options.progress});

  const auto count = static_cast<double>(rows.count);
  Eigen::VectorXd means = Eigen::VectorXd::Zero(gram.rows());
  if (options.center) multiply(Eigen::VectorXd::Constant(gram.rows(), 1 / count), means.data());
  const double rounding = 16 * std::numeric_limits<Scalar>::epsilon() *
                          gram.diagonal().cwiseAbs().maxCoeff() * std::sqrt(count);
  Expansion fit{{.convergence = pairs.convergence},
                Matrix<double>::Zero(gram.rows(), pairs.vectors.cols()),
                Eigen::VectorXd::Zero(pairs.vectors.cols())};
  for (Eigen::Index j = 0; j < pairs.vectors.cols(); ++j) {
    const double value = pairs.values.begin()[j];
    eigenvalues.push_back(
        value > std::max(rounding, options.tolerance * pairs.values[0]) ? value / count : 0);
    if (eigenvalues.back() == 0) continue;
    fit.coefficients.col(j) = centred(pairs.vectors.col(j)) / std::sqrt(value);
    fit.intercepts[j] = -means.dot(fit.coefficients.col(j));
  }
  return fit;
}

}  // namespace detail

/// Returns a `KernelPca`, whose `transform` gives coordinates.
template <class Data, KernelFor<Data> Kernel = GaussianKernel>
auto fit_kernel_pca(const Data& data, const Kernel& kernel = {},
                    const KernelPcaOptions& options = {}) {
  using namespace detail;
  const BasisFor<Data, Kernel> basis(data, kernel, {}, options.threads);
  std::vector<double> eigenvalues;
  const Expansion fit = principal_functions(
      kernel_matrix(basis.against_itself(), basis.size(), options.threads), options, eigenvalues);
  return BasisComponents<BasisFor<Data, Kernel>>{{kernel_machine(basis, fit)}, eigenvalues};
}

}  // namespace lode::inline LODE_ISA
