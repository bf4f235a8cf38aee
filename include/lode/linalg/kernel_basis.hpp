// A kernel together with the samples x_i of the functions K(x_i, .) that a model combines.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/linalg/detail/moments.hpp>
#include <lode/linalg/detail/standard_source.hpp>
#include <lode/linalg/kernels.hpp>
#include <lode/linalg/linear_operator.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

/// For a callable of the user's. Rows of a matrix reach it as Eigen vectors, dense or sparse.
template <class Sample, class Kernel = StandardKernel>
class KernelBasis {
  static constexpr bool of_rows = requires { typename Sample::StorageKind; };

 public:
  using Scalar = double;
  static constexpr const char* saved_name = "custom";
  template <class Data>
  static constexpr bool is_one =
      of_rows ? SampleVector<Data> : std::convertible_to<const Data&, Sample>;

  KernelBasis() = default;
  template <class Data>
  KernelBasis(const Data& data, const Kernel& kernel, std::span<const double> /*weights*/,
              Integer /*threads*/)
      : kernel_(std::make_shared<const Kernel>(kernel)), samples_(list<false>(data)) {}

  [[nodiscard]] std::size_t size() const { return samples_->size(); }

  [[nodiscard]] KernelBasis take(detail::RowList rows) const {
    KernelBasis part = *this;
    std::vector<Sample> kept;
    for (const std::size_t row : rows) kept.push_back((*samples_)[row]);
    part.samples_ = std::make_shared<const std::vector<Sample>>(std::move(kept));
    return part;
  }

  [[nodiscard]] detail::KernelSource<double> against_itself() const { return source(samples_); }
  template <class Data>
  [[nodiscard]] detail::KernelSource<double> against(const Data& data, Integer /*threads*/) const {
    detail::require_fitted(kernel_ != nullptr);
    const List others = list<is_one<Data>>(data);
    if constexpr (of_rows) {
      if (size() > 0 && !others->empty() && others->front().size() != samples_->front().size()) {
        detail::fail("the data has ", others->front().size(), " columns; expected ",
                     samples_->front().size());
      }
    }
    return source(others);
  }

  void write(ByteWriter& out) const { detail::write_value(out, *samples_); }
  static KernelBasis read(ByteReader& in, const Kernel& kernel) {
    KernelBasis basis;
    basis.kernel_ = std::make_shared<const Kernel>(kernel);
    basis.samples_ =
        std::make_shared<const std::vector<Sample>>(detail::read_value<std::vector<Sample>>(in));
    return basis;
  }

 private:
  using List = std::shared_ptr<const std::vector<Sample>>;

  template <bool One, class Data>
  static List list(const Data& data) {
    std::vector<Sample> all;
    if constexpr (One && of_rows && NumberVector<Data>) {
      const auto row = detail::to_vector<typename Sample::Scalar>(data);
      all.emplace_back(as_matrix(row.data(), row.size(), 1));
    } else if constexpr (One) {
      all.emplace_back(data);
    } else if constexpr (of_rows && SparseMatrix<Data>) {
      const SparseRows<typename Sample::Scalar> rows = data;
      for (Eigen::Index i = 0; i < rows.rows(); ++i) all.emplace_back(rows.row(i).transpose());
    } else if constexpr (of_rows && DenseMatrix<Data>) {
      for (const auto row : data.rowwise()) {
        all.emplace_back(row.transpose().template cast<typename Sample::Scalar>());
      }
    } else {
      all.assign(std::ranges::begin(data), std::ranges::end(data));
    }
    return std::make_shared<const std::vector<Sample>>(std::move(all));
  }

  [[nodiscard]] detail::KernelSource<double> source(const List& others) const {
    return detail::pairwise_source<double>(
        others->size(), /*costly=*/true,
        [kernel = kernel_, own = samples_, others](std::size_t i, std::size_t j) {
          return (*kernel)((*own)[i], (*others)[j]);
        });
  }

  std::shared_ptr<const Kernel> kernel_;
  List samples_ = std::make_shared<const std::vector<Sample>>();
};

template <Real T>
class KernelBasis<T, StandardKernel> {
 public:
  using Scalar = T;
  static constexpr const char* saved_name = detail::scalar_name<T>;
  template <class Data>
  static constexpr bool is_one = SampleVector<Data>;

  KernelBasis() = default;
  /// Views the data, until `take` copies the rows to keep.
  template <SampleMatrix Data>
  KernelBasis(const Data& data, const StandardKernel& kernel, std::span<const double> weights,
              Integer threads)
      : kernel_(kernel), samples_(detail::training_samples<T>(data, threads)) {
    detail::checked_non_negative("offset", kernel.offset);
    if (detail::checked_non_negative("gamma", kernel.gamma) > 0) return;
    const auto [means, variances] = detail::column_moments(samples_, weights, threads);
    double spread = variances.sum();
    if (kernel.kind == StandardKernel::Kind::laplacian) spread = variances.sqrt().sum();
    if (kernel.kind == StandardKernel::Kind::polynomial) spread += means.square().sum();
    kernel_.gamma = spread > 0 ? 1 / spread : 1;
  }

  [[nodiscard]] std::size_t size() const { return samples_.count; }
  [[nodiscard]] const StandardKernel& kernel() const { return kernel_; }
  [[nodiscard]] const detail::Samples<T>& samples() const { return samples_; }

  [[nodiscard]] KernelBasis take(detail::RowList rows) const {
    KernelBasis part = *this;
    part.samples_ = samples_.take(rows, samples_.sparse());
    return part;
  }

  [[nodiscard]] detail::KernelSource<T> against_itself() const { return against_checked(samples_); }
  template <VectorData Data>
  [[nodiscard]] detail::KernelSource<T> against(const Data& data, Integer threads) const {
    return against_checked(checked_queries(data, threads));
  }
  template <VectorData Data>
  [[nodiscard]] detail::Samples<T> checked_queries(const Data& data, Integer threads) const {
    detail::Samples<T> others = detail::query_samples<T>(data, samples_.columns, threads);
    others.check("data", threads);
    return others;
  }
  [[nodiscard]] detail::KernelSource<T> against_checked(const detail::Samples<T>& others) const {
    return detail::StandardPairs<T>::source(kernel_, samples_, others);
  }

  void write(ByteWriter& out) const {
    out.put(static_cast<std::uint8_t>(kernel_.kind));
    out.put(static_cast<std::uint8_t>(kernel_.degree));
    detail::write_values(out, kernel_.gamma, kernel_.offset);
    samples_.write(out);
  }
  static KernelBasis read(ByteReader& in) {
    KernelBasis basis;
    basis.kernel_.kind =
        static_cast<StandardKernel::Kind>(in.get_within<std::uint8_t>("kernel", 0, 3));
    basis.kernel_.degree = in.get_within<std::uint8_t>("degree", 1, 100);
    detail::read_values(in, basis.kernel_.gamma, basis.kernel_.offset);
    basis.samples_ = detail::Samples<T>::read(in);
    basis.samples_.check("saved samples", 1);
    return basis;
  }

 private:
  StandardKernel kernel_;
  detail::Samples<T> samples_;
};

template <Real T>
class KernelBasis<T, PrecomputedKernel> {
 public:
  using Scalar = T;
  static constexpr const char* saved_name =
      sizeof(T) == 4 ? "precomputed float32" : "precomputed float64";
  template <class Data>
  static constexpr bool is_one = NumberVector<Data>;

  KernelBasis() = default;
  template <DenseMatrix Dense>
  KernelBasis(const Dense& data, PrecomputedKernel /*kernel*/, std::span<const double> /*weights*/,
              Integer threads)
      : gram_(detail::training_samples<T>(data, threads)),
        columns_(gram_.columns),
        kept_(detail::row_numbers(columns_)) {
    detail::require_symmetric(data.eval());
  }

  [[nodiscard]] std::size_t size() const { return kept_.size(); }

  [[nodiscard]] KernelBasis take(detail::RowList rows) const {
    KernelBasis part;
    part.columns_ = columns_;
    for (const std::size_t row : rows) part.kept_.push_back(kept_[row]);
    return part;
  }

  [[nodiscard]] detail::KernelSource<T> against_itself() const {
    return detail::pairwise_source<T>(
        size(), /*costly=*/false,
        [gram = gram_](std::size_t i, std::size_t j) { return gram[i][j]; });
  }
  template <DenseRows Data>
  [[nodiscard]] detail::KernelSource<T> against(const Data& data, Integer threads) const {
    const detail::Samples<T> rows = detail::query_samples<T>(data, columns_, threads);
    return detail::pairwise_source<T>(
        rows.count, /*costly=*/false,
        [rows, kept = kept_](std::size_t i, std::size_t j) { return rows[j][kept[i]]; });
  }

  void write(ByteWriter& out) const { detail::write_values(out, columns_, kept_); }
  static KernelBasis read(ByteReader& in) {
    KernelBasis basis;
    detail::read_values(in, basis.columns_, basis.kept_);
    for (const std::size_t column : basis.kept_) detail::require_saved(column < basis.columns_);
    return basis;
  }

 private:
  detail::Samples<T> gram_;
  std::size_t columns_ = 0;
  std::vector<std::uint32_t> kept_;
};

namespace detail {

template <class Data, class Kernel, class Scalar>
auto choose_basis() {
  if constexpr (std::convertible_to<Kernel, StandardKernel>) {
    return std::type_identity<KernelBasis<Scalar>>{};
  } else if constexpr (std::same_as<Kernel, PrecomputedKernel>) {
    return std::type_identity<KernelBasis<Scalar, Kernel>>{};
  } else if constexpr (DenseMatrix<Data>) {
    return std::type_identity<
        KernelBasis<Eigen::VectorX<typename Data::Scalar>, std::decay_t<Kernel>>>{};
  } else if constexpr (SampleMatrix<Data>) {
    return std::type_identity<
        KernelBasis<Eigen::SparseVector<typename Data::Scalar>, std::decay_t<Kernel>>>{};
  } else {
    return std::type_identity<
        KernelBasis<std::ranges::range_value_t<const Data>, std::decay_t<Kernel>>>{};
  }
}

template <class Data, class Kernel, class Scalar = ScalarOf<Data>>
using BasisFor = typename decltype(choose_basis<Data, Kernel, Scalar>())::type;

template <class Kernel, class Sample>
concept CallableOn = std::is_invocable_r_v<double, const Kernel&, const Sample&, const Sample&>;

template <class Data>
std::size_t sample_count(const Data& data) {
  if constexpr (SampleMatrix<Data>) {
    return static_cast<std::size_t>(data.rows());
  } else {
    return std::ranges::size(data);
  }
}

}  // namespace detail

/// One of lode's kernels with a matrix, or a callable on two rows or two members of a range. It is
/// called from several threads at once.
template <class Kernel, class Data>
concept KernelFor =
    (SampleMatrix<Data> && std::convertible_to<Kernel, StandardKernel>) ||
    (DenseMatrix<Data> && (std::same_as<Kernel, PrecomputedKernel> ||
                           detail::CallableOn<Kernel, Eigen::VectorX<typename Data::Scalar>>)) ||
    (SparseMatrix<Data> &&
     detail::CallableOn<Kernel, Eigen::SparseVector<typename Data::Scalar>>) ||
    (!SampleMatrix<Data> && std::ranges::sized_range<const Data> &&
     detail::CallableOn<Kernel, std::ranges::range_value_t<const Data>>);

/// Entry (i, j) is the kernel of sample i of `rows` and sample j of `columns`. A default gamma
/// comes from `rows`.
template <class Data, class Others, KernelFor<Data> Kernel>
auto gram_matrix(const Data& rows, const Others& columns, const Kernel& kernel,
                 const PredictOptions& options = {}) {
  const detail::BasisFor<Data, Kernel> basis(rows, kernel, {}, options.threads);
  return detail::kernel_matrix(basis.against(columns, options.threads), basis.size(),
                               options.threads);
}

template <class Data, KernelFor<Data> Kernel>
auto gram_matrix(const Data& samples, const Kernel& kernel, const PredictOptions& options = {}) {
  const detail::BasisFor<Data, Kernel> basis(samples, kernel, {}, options.threads);
  return detail::kernel_matrix(basis.against_itself(), basis.size(), options.threads);
}

}  // namespace lode::inline LODE_ISA
