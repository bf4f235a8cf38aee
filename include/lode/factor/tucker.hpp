// The Tucker decomposition: a small core, times a matrix with orthonormal columns in each mode.
//
// It starts from the sequentially truncated HOSVD (Vannieuwenhoven, Vandebril and Meerbergen 2012),
// and improves that by higher-order orthogonal iteration (De Lathauwer, De Moor and Vandewalle
// 2000). An iteration reads the tensor twice, at O(rank) an entry.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/factor/detail/alternation.hpp>
#include <lode/factor/detail/components.hpp>
#include <lode/factor/detail/mode_factors.hpp>
#include <lode/factor/tensor_algebra.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <ranges>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

struct TuckerOptions {
  Integers ranks = {};           ///< The core's shape.
  Integer max_iterations = 100;  ///< 0 gives the HOSVD.
  double tolerance = 1e-6;       ///< On the relative change of the squared error in an iteration.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

template <Real Scalar>
struct Tucker {
  Tensor<Scalar> core = {};
  std::vector<Matrix<Scalar>> factors = {};  ///< The largest entry of each column is positive.
  double relative_error = 0;                 ///< |data - model| / |data|.
  Convergence convergence = {};

  [[nodiscard]] std::vector<std::size_t> shape() const { return detail::rows_of_each(factors); }

  [[nodiscard]] Tensor<Scalar> reconstruct(const PredictOptions& options = {}) const {
    Tensor<Scalar> tensor = core;
    for (std::size_t mode = 0; mode < shape().size(); ++mode) {
      tensor = mode_product(tensor, factors[mode], mode, options);
    }
    return tensor;
  }

  static SavedType saved_type() {
    return {.kind = "tucker", .scalar = detail::scalar_name<Scalar>};
  }

  void write(ByteWriter& out) const {
    detail::write_factors(out, factors);
    out.put_counted(std::span(core.data(), core.size()));
    detail::write_values(out, relative_error);
    convergence.write(out);
  }

  static Tucker read(ByteReader& in, std::uint16_t /*version*/) {
    Tucker tucker{.factors = detail::read_factors<Scalar>(in)};
    Integers ranks;
    for (const Matrix<Scalar>& factor : tucker.factors) ranks.push_back(factor.cols());
    const std::vector<Scalar> values = in.get_counted<Scalar>();
    detail::require_saved(values.size() == detail::volume(detail::checked_shape(ranks)));
    tucker.core = Tensor<Scalar>(ranks);
    std::ranges::copy(values, tucker.core.data());
    detail::read_values(in, tucker.relative_error);
    tucker.convergence = Convergence::read(in);
    return tucker;
  }
};

namespace detail {

template <Real Scalar>
class TuckerFit {
 public:
  TuckerFit(const TensorView<Scalar>& given, const TuckerOptions& options)
      : options_(&options),
        tamed_(tamed_tensor(given, /*may_miss=*/false, options.threads)),
        data_(tamed_.values.values, given.shape()),
        factors_(given.order()) {
    if (options.ranks.size() != given.order()) {
      fail("ranks has ", options.ranks.size(), " entries; expected ", given.order(),
           ", one for each mode");
    }
    for (std::size_t mode = 0; mode < given.order(); ++mode) {
      checked(concat("ranks[", mode, ']'), options.ranks[mode], 1, Integer(given.shape()[mode]));
    }
  }

  Tucker<Scalar> run() {
    IterationMonitor monitor(*options_);
    for (std::size_t mode = 0; mode < factors_.size(); ++mode) {
      const TensorView<Scalar> so_far = mode == 0 ? data_ : view_of(core_);
      set_factor(so_far, mode);
      core_ = shrunk(so_far, {mode, 1});
    }
    Descent descent(noise);
    descent.record(unexplained());
    while (monitor.running()) {
      improve(data_, {0, factors_.size()});
      monitor.record(descent.record(unexplained()));
    }
    const double share = unexplained();
    Tucker<Scalar> tucker{
        .relative_error = share > 1e7 * noise ? std::sqrt(share) : measured_error(),
        .convergence = monitor.convergence()};
    for (const Padded<Scalar>& factor : factors_) tucker.factors.emplace_back(factor.matrix());
    tucker.core = std::move(core_);
    for (Scalar& entry : std::span(tucker.core.data(), tucker.core.size())) {
      entry = unscaled<Scalar>(entry, tamed_.scale);
    }
    return tucker;
  }

 private:
  static constexpr double noise = 8 * std::numeric_limits<Scalar>::epsilon();

  void set_factor(const TensorView<Scalar>& tensor, std::size_t mode) {
    const Samples<Scalar> rows =
        mode == 0 ? as_rows(tensor, 1) : Samples<Scalar>::owning(unfold(tensor, mode));
    Padded<double> basis = leading_basis(rows, static_cast<std::size_t>(options_->ranks[mode]),
                                         {.seed = options_->seed, .threads = options_->threads});
    auto vectors = basis.matrix();
    for (auto column : vectors.colwise()) column *= leading_sign(column);
    factors_[mode] = converted<Scalar>(basis);
  }

  /// The modes that shrink most go first.
  [[nodiscard]] Tensor<Scalar> shrunk(const TensorView<Scalar>& tensor, IndexRange modes) const {
    std::vector<std::size_t> order(std::from_range, std::views::iota(modes.first, modes.end()));
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t mode) {
      return factors_[mode].rows() / factors_[mode].columns();
    });
    Tensor<Scalar> result;
    for (const std::size_t mode : order) {
      result = combine_mode(mode == order[0] ? tensor : view_of(result), mode, factors_[mode],
                            options_->threads);
    }
    return result;
  }

  /// `tensor` is already shrunk in all other modes.
  void improve(const TensorView<Scalar>& tensor, IndexRange modes) {
    if (modes.size == 1) {
      set_factor(tensor, modes.first);
      if (modes.end() == factors_.size()) core_ = shrunk(tensor, modes);
      return;
    }
    const IndexRange low{modes.first, modes.size / 2};
    const IndexRange high{low.end(), modes.size - low.size};
    improve(view_of(shrunk(tensor, high)), low);
    improve(view_of(shrunk(tensor, low)), high);
  }

  [[nodiscard]] double unexplained() const {
    double squares = 0;
    for (const double entry : std::span(core_.data(), core_.size())) squares += entry * entry;
    return tamed_.squares > 0 ? std::max(1 - squares / tamed_.squares, 0.0) : 0;
  }

  /// Entry by entry, for an error too small to be a difference of squares.
  [[nodiscard]] double measured_error() const {
    Tensor<Scalar> rest = core_;
    for (std::size_t mode = 1; mode < factors_.size(); ++mode) {
      rest = mode_product(rest, factors_[mode].matrix(), mode, {options_->threads});
    }
    const Samples<Scalar> rows = as_rows(data_, 1);
    const Padded<Scalar> right(as_matrix(rest.data(), rest.shape()[0], rows.columns).transpose());
    return relative_error(
        dense_squared_error<Scalar>(rows, {}, factors_[0], right, options_->threads),
        tamed_.squares);
  }

  const TuckerOptions* options_;
  TamedData<Scalar> tamed_;
  TensorView<Scalar> data_;
  std::vector<Padded<Scalar>> factors_;
  Tensor<Scalar> core_;
};

}  // namespace detail

template <DenseTensor Given>
Tucker<typename Given::Scalar> fit_tucker(const Given& tensor, const TuckerOptions& options) {
  return detail::TuckerFit(detail::view_of(tensor), options).run();
}

}  // namespace lode::inline LODE_ISA
