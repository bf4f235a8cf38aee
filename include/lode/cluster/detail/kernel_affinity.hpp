// The affinities that any kernel gives among all pairs of samples, each of which is a node.
#pragma once

#include <lode/core/config.hpp>
#include <lode/graph/detail/adjacency.hpp>
#include <lode/linalg/kernel_basis.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

inline double checked_affinity(double value, std::size_t i, std::size_t j) {
  if (value < 0) fail("the kernel of ", i, " and ", j, " is ", value, "; expected 0 or more");
  return value;
}

/// Evaluates one triangle, in squares, and mirrors it.
template <Real Scalar>
Adjacency complete_kernel(const KernelSource<Scalar>& source, Integer threads) {
  const std::size_t size = source.columns;
  require_memory("the kernel matrix", 12 * static_cast<double>(size * size));
  Adjacency kernel{.weighted = true, .offsets = Buffer<std::uint64_t>(size + 1)};
  for (std::size_t i = 0; i <= size; ++i) kernel.offsets[i] = i * size;
  kernel.allocate_arcs(size * size);
  const std::vector<std::uint32_t> all = row_numbers(size);
  const KernelColumns<Scalar> columns = source.choose(all, choose_threads(threads, size / 128));
  parallel_for(columns.strips().count(), columns.threads,
               [&](std::size_t strip, std::size_t worker) {
                 const IndexRange own = columns.strips()[strip];
                 columns.for_each_block(
                     RowList(all).first(own.end()), strip, worker,
                     [&](IndexRange rows, Strided<const Scalar> block) {
                       for (std::size_t i = rows.first; i < rows.end(); ++i) {
                         for (std::size_t j = std::max(i, own.first); j < own.end(); ++j) {
                           kernel.weights[i * size + j] = kernel.weights[j * size + i] =
                               checked_affinity(block[i - rows.first][j - own.first], i, j);
                         }
                       }
                     });
                 for (std::size_t i = own.first; i < own.end(); ++i) {
                   std::ranges::copy(all, &kernel.targets[i * size]);
                 }
               });
  return kernel;
}

template <class Basis>
class KernelAffinity {
 public:
  static constexpr const char* saved_name = Basis::saved_name;

  KernelAffinity() = default;
  explicit KernelAffinity(Basis basis)
      : basis_(std::move(basis)), nodes_(row_numbers(basis_.size())) {}

  [[nodiscard]] std::size_t node_count() const { return basis_.size(); }
  [[nodiscard]] const std::vector<std::uint32_t>& nodes_of_rows() const { return nodes_; }
  [[nodiscard]] static std::vector<double> bandwidths() { return {}; }

  /// Also copies what the basis only viewed.
  Adjacency build_kernel(Integer threads) {
    Adjacency kernel = complete_kernel(basis_.against_itself(), threads);
    basis_ = basis_.take(nodes_);
    return kernel;
  }

  template <class Data, class Start, class Use>
  void link(const Data& data, Integer threads, const Start& start, const Use& use) const {
    const auto source = basis_.against(data, threads);
    start(source.columns);
    const auto columns = source.choose(
        row_numbers(source.columns), choose_threads(threads, source.columns * node_count() >> 15U));
    parallel_for(columns.strips().count(), columns.threads,
                 [&](std::size_t strip, std::size_t worker) {
                   const IndexRange queries = columns.strips()[strip];
                   Matrix<double> values(queries.size, node_count());
                   columns.for_each_block(nodes_, strip, worker, [&](IndexRange rows, auto block) {
                     for (std::size_t i = 0; i < rows.size; ++i) {
                       for (std::size_t j = 0; j < queries.size; ++j) {
                         row_of(values, j)[rows.first + i] =
                             checked_affinity(block[i][j], rows.first + i, queries.first + j);
                       }
                     }
                   });
                   for (std::size_t j = 0; j < queries.size; ++j) {
                     use(queries.first + j, nodes_, std::span(row_of(values, j), node_count()));
                   }
                 });
  }

  void write(ByteWriter& out) const {
    if (std::string_view(saved_name).starts_with("precomputed")) {
      fail("a diffusion map of a precomputed kernel cannot be saved, as it keeps no samples");
    }
    basis_.write(out);
  }

  template <class... Callable>
  static KernelAffinity read(ByteReader& in, const Callable&... callable) {
    return KernelAffinity(Basis::read(in, callable...));
  }

 private:
  Basis basis_;
  std::vector<std::uint32_t> nodes_;
};

}  // namespace lode::inline LODE_ISA::detail
