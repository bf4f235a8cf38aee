// Dense arrays of any order, in C order: the last index runs fastest, as in NumPy.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/vector.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

inline constexpr std::int64_t highest_order = 32;

inline std::size_t volume(std::span<const std::size_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

inline std::vector<std::size_t> checked_shape(const Integers& given) {
  std::vector<std::size_t> shape(checked("the order", std::ssize(given), 1, highest_order));
  double entries = 1;
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    shape[mode] = checked(concat("shape[", mode, ']'), given[mode], 1);
    entries *= static_cast<double>(shape[mode]);
  }
  if (entries > 0x1p48) fail("the shape has ", entries, " entries; expected at most 2^48");
  return shape;
}

inline std::size_t place_in(std::span<const std::size_t> shape,
                            std::initializer_list<Integer> indices) {
  if (indices.size() != shape.size()) {
    fail("there are ", indices.size(), " indices; expected ", shape.size(), ", one for each mode");
  }
  std::size_t place = 0;
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    place = place * shape[mode] +
            checked("an index", indices.begin()[mode], 0, Integer(shape[mode] - 1));
  }
  return place;
}

}  // namespace detail

/// The caller's memory, which must outlive the view.
template <Real T>
class TensorView {
 public:
  using Scalar = T;

  TensorView(const Scalar* values, const Integers& shape)
      : values_(values), shape_(detail::checked_shape(shape)) {
    if (values == nullptr) detail::fail("values is a null pointer; expected ", size(), " numbers");
  }

  [[nodiscard]] const Scalar* data() const { return values_; }
  [[nodiscard]] const std::vector<std::size_t>& shape() const { return shape_; }
  [[nodiscard]] std::size_t order() const { return shape_.size(); }
  [[nodiscard]] std::size_t size() const { return detail::volume(shape_); }

  Scalar operator[](std::integral auto... indices) const {
    return values_[detail::place_in(shape_, {indices...})];
  }

 private:
  const Scalar* values_;
  std::vector<std::size_t> shape_;
};

template <Real T>
class Tensor {
 public:
  using Scalar = T;

  Tensor() = default;

  /// All zeros.
  explicit Tensor(const Integers& shape) : shape_(detail::checked_shape(shape)) {
    detail::require_memory("the tensor", static_cast<double>(detail::volume(shape_) * sizeof(T)));
    values_.assign(detail::volume(shape_), 0);
  }

  /// Takes over the values, in C order.
  Tensor(const Integers& shape, detail::Buffer<Scalar>&& values)
      : shape_(detail::checked_shape(shape)), values_(std::move(values)) {
    if (size() != detail::volume(shape_)) {
      detail::fail("there are ", size(), " values; expected ", detail::volume(shape_));
    }
  }

  [[nodiscard]] auto* data(this auto&& self) { return self.values_.data(); }
  [[nodiscard]] const std::vector<std::size_t>& shape() const { return shape_; }
  [[nodiscard]] std::size_t order() const { return shape_.size(); }
  [[nodiscard]] std::size_t size() const { return values_.size(); }

  auto& operator[](this auto&& self, std::integral auto... indices) {
    return self.values_[detail::place_in(self.shape_, {indices...})];
  }

  bool operator==(const Tensor&) const = default;

 private:
  std::vector<std::size_t> shape_;
  detail::Buffer<Scalar> values_;
};

template <class T>
concept DenseTensor =
    std::same_as<T, Tensor<typename T::Scalar>> || std::same_as<T, TensorView<typename T::Scalar>>;

template <Real Scalar>
TensorView<Scalar> as_tensor(const Scalar* values, const Integers& shape) {
  return {values, shape};
}

namespace detail {

template <DenseTensor Given>
TensorView<typename Given::Scalar> view_of(const Given& tensor) {
  return {tensor.data(), tensor.shape()};
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
