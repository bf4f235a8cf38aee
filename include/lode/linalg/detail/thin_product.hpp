// Products of a large dense matrix, or its transpose, with a thin one. The large one is read once,
// in place, and broadcast an entry at a time. Blocks are fixed, so threads never change the bits.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/parallel.hpp>
#include <lode/linalg/detail/padded.hpp>
#include <lode/linalg/detail/product.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// What a product does to its target. `add_upper` may leave out what lies below the diagonal.
enum class Store : std::uint8_t { assign, add, add_upper };

/// `ahead` is how far from an entry of `a` the one lies that should be fetched meanwhile.
template <std::size_t Batches, Real Scalar>
void multiply_band(Strided<const Scalar> a, Strided<const Scalar> b, Strided<Scalar> c,
                   ProductShape shape, bool add, std::size_t ahead) {
  constexpr std::size_t height = std::min<std::size_t>(8, simd::register_count * 3 / 4 / Batches);
  const std::size_t last = shape.rows - 1;
  const auto row_at = [a, last](std::size_t row) { return a[std::min(row, last)]; };
  const Operands<Scalar, decltype(row_at)> operands{b.values, b.stride, row_at, a.step,
                                                    shape.depth};
  const auto finish = [=](std::size_t row, std::size_t batch, simd::Batch<Scalar> sums)
                          __attribute__((always_inline)) {
                            if (row > last) return;
                            Scalar* const to = c[row] + batch * simd::lanes<Scalar>;
                            (add ? sums + simd::load(to) : sums).store_unaligned(to);
                          };
  for (std::size_t row = 0; row <= last; row += height) {
    run_tile<Product, height, Batches>(
        operands, row, finish, [=, from = a[row]](std::size_t j) __attribute__((always_inline)) {
          simd::prefetch(from, (ahead + j * a.step + j % 8 * a.stride) * sizeof(Scalar));
        });
  }
}

/// As `multiply_blocks`, with tiles shaped for few columns. No size is 0.
template <Real Scalar>
[[gnu::noinline]] void multiply_thin(Strided<const Scalar> a, Strided<const Scalar> b,
                                     Strided<Scalar> c, ProductShape shape, Store store,
                                     std::size_t ahead = 0) {
  constexpr std::size_t lanes = simd::lanes<Scalar>;
  static constexpr std::array bands{multiply_band<1, Scalar>, multiply_band<2, Scalar>,
                                    multiply_band<3, Scalar>, multiply_band<4, Scalar>};
  for (std::size_t column = 0; column < shape.columns;) {
    const std::size_t left = divide_up(shape.columns - column, lanes);
    const std::size_t batches = divide_up(left, divide_up(left, bands.size()));
    const std::size_t end = column + batches * lanes;
    const std::size_t rows = store == Store::add_upper ? std::min(shape.rows, end) : shape.rows;
    bands[batches - 1](a, b.from(0, column), c.from(0, column), {rows, shape.depth, 0},
                       store != Store::assign, ahead);
    column = end;
  }
}

/// `count` matrices of one shape, `spacing` entries apart, as if one stood above the next.
template <Real Scalar>
struct Stack {
  Strided<const Scalar> first;
  std::size_t rows = 0;
  std::size_t count = 1;
  std::size_t spacing = 0;
};

template <Real Scalar>
class ThinProduct {
 public:
  ThinProduct(Stack<Scalar> a, const Padded<Scalar>& b)
      : a_(a),
        b_(&b),
        by_rows_(a.first.step == 1),
        strips_{a.rows, by_rows_ ? 24 : 3840 / sizeof(Scalar)},
        slab_(by_rows_ ? std::max<std::size_t>((1U << 18U) / sizeof(Scalar) / b.width(), 64) : 32) {
  }

  void into(Padded<Scalar>& product, Integer threads) const {
    product.reshape(a_.count * a_.rows, b_->columns());
    const std::size_t units = a_.count * strips_.count();
    if (units == 0) return;
    const std::size_t depth = b_->rows();
    const std::size_t work = std::min(a_.rows, strips_.block_size) * depth * b_->width();
    const Blocks groups{units, divide_up(task_work, work)};
    // A product with few rows is cut along its depth too.
    const std::size_t cuts = std::min({16 / groups.count(), work / task_work, depth / 256});
    const Blocks parts{depth, divide_up(depth, std::max<std::size_t>(cuts, 1))};
    std::vector<Padded<Scalar>> others(parts.count() - 1);
    for (Padded<Scalar>& other : others) other.reshape(product.rows(), product.columns());
    const std::size_t tasks = groups.count() * parts.count();
    parallel_for(tasks, choose_threads(threads, tasks), [&](std::size_t task, std::size_t) {
      const std::size_t part = task / groups.count();
      const IndexRange group = groups[task % groups.count()];
      for (std::size_t unit = group.first; unit < group.end(); ++unit) {
        multiply_strip(unit, parts[part], part == 0 ? product : others[part - 1]);
      }
    });
    for (const Padded<Scalar>& other : others) product.matrix() += other.matrix();
  }

 private:
  static constexpr std::size_t task_work = 1U << 19U;

  void multiply_strip(std::size_t unit, IndexRange depth, Padded<Scalar>& product) const {
    const std::size_t layer = unit / strips_.count();
    const IndexRange rows = strips_[unit % strips_.count()];
    Strided<const Scalar> a = a_.first.from(rows.first, 0);
    a.values += layer * a_.spacing;
    const Blocks slabs{depth.size, divide_up(depth.size, divide_up(depth.size, slab_))};
    const std::size_t ahead = by_rows_ ? 8 * a.stride : slabs.block_size * a.step;
    for (std::size_t slab = 0; slab < slabs.count(); ++slab) {
      const std::size_t first = depth.first + slabs[slab].first;
      multiply_thin<Scalar>(a.from(0, first), b_->strided().from(first, 0),
                            product.strided().from(layer * a_.rows + rows.first, 0),
                            {rows.size, slabs[slab].size, b_->columns()},
                            slab == 0 ? Store::assign : Store::add, ahead);
    }
  }

  Stack<Scalar> a_;
  const Padded<Scalar>* b_;
  bool by_rows_;
  Blocks strips_;
  std::size_t slab_;
};

/// A B, for the first `b.rows()` columns of A.
template <Real Scalar>
Padded<Scalar> times(const Padded<Scalar>& a, const Padded<Scalar>& b, Integer threads) {
  Padded<Scalar> product;
  ThinProduct<Scalar>({a.strided(), a.rows()}, b).into(product, threads);
  return product;
}

}  // namespace lode::inline LODE_ISA::detail
