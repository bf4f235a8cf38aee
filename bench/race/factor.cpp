#include <lode/factor.hpp>

#include "entry.hpp"

#include <cstdint>

namespace {

/// The arrays of a dense or sparse matrix. `shape` is rows, columns, the bytes of a value, and 1 if
/// it is sparse or 2 if it is column-major.
struct GivenMatrix {
  template <class Scalar, class Use>
  [[nodiscard]] double as(const Use& use) const {
    const auto* const first = static_cast<const Scalar*>(values);
    if (shape[3] == 1) {
      return use(Eigen::Map<const lode::SparseRows<Scalar>>(shape[0], shape[1], starts[shape[0]],
                                                            starts, indices, first));
    }
    if (shape[3] == 2) return use(lode::as_matrix(first, shape[1], shape[0]).transpose());
    return use(lode::as_matrix(first, shape[0], shape[1]));
  }

  template <class Use>
  [[nodiscard]] double visit(const Use& use) const {
    return shape[2] == 4 ? as<float>(use) : as<double>(use);
  }

  const std::int64_t* shape;
  const void* values;
  const int* starts;
  const int* indices;
};

template <class Use>
double with_tensor(const std::int64_t* shape, std::int64_t order, const void* values,
                   std::int64_t bytes, const Use& use) {
  const std::span sizes(shape, static_cast<std::size_t>(order));
  return bytes == 4 ? use(lode::as_tensor(static_cast<const float*>(values), sizes))
                    : use(lode::as_tensor(static_cast<const double*>(values), sizes));
}

}  // namespace

/// `steps` of 0 is the default call.
LODE_RACE_ENTRY nmf_loss(const std::int64_t* shape, const void* values, const int* starts,
                         const int* indices, std::int64_t rank, std::int64_t loss,
                         std::int64_t steps) {
  lode::NmfOptions options{.rank = rank, .loss = static_cast<lode::NmfLoss>(loss)};
  if (steps > 0) {
    options.max_iterations = steps;
    options.tolerance = 0;
  }
  return GivenMatrix{shape, values, starts, indices}.visit(
      [&](const auto& data) { return lode::fit_nmf(data, options).loss; });
}

/// The sum of the squared singular values, or of the variances.
LODE_RACE_ENTRY explained(const std::int64_t* shape, const void* values, const int* starts,
                          const int* indices, std::int64_t rank, std::int64_t centred,
                          double tolerance) {
  return GivenMatrix{shape, values, starts, indices}.visit([&](const auto& data) {
    using lode::detail::as_vector;
    if (centred == 1) {
      const auto pca = lode::fit_pca(data, {.components = rank, .tolerance = tolerance});
      return as_vector(pca.variances).sum();
    }
    const auto svd = lode::truncated_svd(data, {.rank = rank, .tolerance = tolerance});
    return as_vector(svd.values).squaredNorm();
  });
}

/// `start` has the factors one above another. With `steps` of 0, this is the default call.
LODE_RACE_ENTRY cp_error(const std::int64_t* shape, std::int64_t order, const void* values,
                         std::int64_t bytes, std::int64_t rank, const double* start,
                         std::int64_t steps, std::int64_t non_negative) {
  return with_tensor(shape, order, values, bytes, [&](const auto& tensor) {
    lode::CpOptions options{.rank = rank, .non_negative = non_negative == 1};
    if (steps == 0) return lode::fit_cp(tensor, options).relative_error;
    std::vector<lode::NumberRows> factors;
    for (const std::size_t rows : tensor.shape()) {
      start += factors.emplace_back(lode::as_matrix(start, rows, rank)).size();
    }
    options.max_iterations = steps;
    options.tolerance = 0;
    return lode::fit_cp_from(tensor, factors, options).relative_error;
  });
}

LODE_RACE_ENTRY tucker_error(const std::int64_t* shape, std::int64_t order, const void* values,
                             std::int64_t bytes, const std::int64_t* ranks) {
  return with_tensor(shape, order, values, bytes, [&](const auto& tensor) {
    return lode::fit_tucker(tensor, {.ranks = std::span(ranks, tensor.order())}).relative_error;
  });
}
