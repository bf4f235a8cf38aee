// NumPy .npy files of any number of dimensions, in and out.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/io/npy.hpp>
#include <lode/linalg/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

/// Converts from any real, integer or boolean element type, in either byte and storage order.
template <Real Scalar = double>
Tensor<Scalar> read_npy_tensor(std::istream& in) {
  using namespace detail;
  const NpyHeader header = read_npy_header(in);
  const std::vector<std::size_t> shape = checked_shape(header.shape);
  require_memory("the .npy array", static_cast<double>(volume(shape) * sizeof(Scalar)) *
                                       (header.column_major ? 2 : 1));
  // The values are left unset until they are read, so a file that only claims to be large is cheap.
  Buffer<Scalar> values(volume(shape));
  read_npy_values<Scalar>(in, header, values);
  if (!header.column_major) return {shape, std::move(values)};
  Tensor<Scalar> tensor(shape);
  std::vector<std::size_t> index(shape.size());
  for (const Scalar value : values) {
    std::size_t place = 0;
    for (std::size_t mode = 0; mode < shape.size(); ++mode)
      place = place * shape[mode] + index[mode];
    tensor.data()[place] = value;
    for (std::size_t mode = 0; mode < shape.size() && ++index[mode] == shape[mode]; ++mode)
      index[mode] = 0;
  }
  return tensor;
}

template <Real Scalar = double>
Tensor<Scalar> read_npy_tensor(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_npy_tensor<Scalar>(in); });
}

template <DenseTensor Given>
void write_npy(const Given& tensor, std::ostream& out) {
  const auto view = detail::view_of(tensor);
  std::string shape;
  for (const std::size_t size : view.shape()) shape += detail::concat(size, ", ");
  detail::write_npy_header<typename Given::Scalar>(out, shape);
  detail::write_all(out, std::span(view.data(), view.size()));
}

/// Replaces the file whole, or leaves it as it was.
template <DenseTensor Given>
void write_npy(const Given& tensor, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { write_npy(tensor, out); });
}

}  // namespace lode::inline LODE_ISA
