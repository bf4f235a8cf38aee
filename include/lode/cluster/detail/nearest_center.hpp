// The exact nearest centre of many rows, by a cascade of screens.
//
// A row goes to the next screen only if the last could not prove its answer, and finally to direct
// sums in double, with ties to the lowest index. So the screens change the time and never a label.
#pragma once

#include <lode/cluster/detail/byte_screen.hpp>
#include <lode/cluster/detail/screens.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/simd.hpp>
#include <lode/core/simd_products.hpp>
#include <lode/linalg/detail/rows.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace lode::inline LODE_ISA::detail {

inline constexpr std::int64_t most_clusters = 1 << 24;

template <Real Scalar, Real RowScalar>
int nearest_directly(Rows<Scalar> centers, const RowScalar* row) {
  std::size_t nearest = 0;
  double best = squared_distance(row, centers[0], centers.columns);
  for (std::size_t c = 1; c < centers.count; ++c) {
    const double distance = squared_distance(row, centers[c], centers.columns);
    nearest = distance < best ? c : nearest;
    best = std::min(best, distance);
  }
  return static_cast<int>(nearest);
}

/// A frame for rows and centres up to `magnitude`. Its origin is a median of some centres, which
/// unlike a mean is not drawn away by one that sits on an outlier.
template <Real Scalar>
Frame<Scalar> frame_around(Rows<Scalar> centers, double magnitude) {
  Frame<Scalar> frame{std::vector<Scalar>(centers.columns), Frame<Scalar>::scale_for(magnitude)};
  std::vector<Scalar> some(std::min<std::size_t>(centers.count, 31));
  for (std::size_t j = 0; j < centers.columns; ++j) {
    for (std::size_t i = 0; i < some.size(); ++i) {
      some[i] = centers[i * centers.count / some.size()][j];
    }
    const auto middle = some.begin() + std::ssize(some) / 2;
    std::nth_element(some.begin(), middle, some.end());
    frame.origin[j] = *middle;
  }
  return frame;
}

/// Where a search writes, by row. Every other centre is at least a margin farther away than the
/// nearest, in scaled units; a row's allowance is that margin plus what its cluster has `spent`.
struct Answers {
  int* labels;
  float* allowances;
  std::span<const float> spent;

  void set(std::size_t row, int label, float margin) const {
    labels[row] = label;
    allowances[row] = spent[static_cast<std::size_t>(label)] + margin;
  }

  void set_batch(std::size_t first_row, const int* batch_labels, const float* margins) const {
    simd::load(batch_labels).store_unaligned(labels + first_row);
    (simd::look_up(spent, batch_labels) + simd::load(margins))
        .store_unaligned(allowances + first_row);
  }
};

template <Real Scalar>
class NearestCenter {
 public:
  NearestCenter(Rows<Scalar> centers, const Frame<Scalar>& frame)
      : centers_(centers), direct_(centers, frame.scale) {
    const std::size_t columns = centers.columns;
    if (columns * sizeof(Scalar) <= 16 || columns > IntegerScreen<Scalar>::most_columns) return;
    if (centers.count * sizeof(Scalar) <= 32) return;
    products_.emplace(centers, frame);
    if (simd::pair_products_pay && columns >= 16 && centers.count >= 32) {
      integers_.emplace(*products_);
    }
    if (ByteScreen<Scalar>::pays(centers)) bytes_.emplace(*products_);
  }

  NearestCenter(const NearestCenter&) = delete;
  NearestCenter& operator=(const NearestCenter&) = delete;
  ~NearestCenter() = default;

  /// Whether a search costs so little a row that picking out rows saves less than it costs.
  [[nodiscard]] bool prefers_all_rows(std::size_t chosen, std::size_t all) const {
    const std::size_t cost = centers_.count * (centers_.columns + 2);
    return chosen * (cost + 192) > all * cost;
  }

  /// Answers for the rows with these ascending `indices`, which it overwrites.
  void find(Rows<Scalar> rows, std::span<std::uint32_t> indices, ScreenWorkspace<Scalar>& work,
            Answers answers) const {
    if constexpr (simd::byte_products_pay) {
      if (bytes_) indices = apply(*bytes_, rows, indices, work, answers);
    }
    if (integers_) indices = apply(*integers_, rows, indices, work, answers);
    if (products_) indices = apply(*products_, rows, indices, work, answers);
    indices = apply(direct_, rows, indices, work, answers);
    for (const std::uint32_t index : indices) {
      answers.set(index, nearest_directly(centers_, rows[index]), 0);
    }
  }

 private:
  /// Returns the rows that are left undecided.
  template <class Screen>
  std::span<std::uint32_t> apply(const Screen& screen, Rows<Scalar> rows,
                                 std::span<std::uint32_t> indices, ScreenWorkspace<Scalar>& work,
                                 Answers answers) const {
    constexpr std::size_t width = panel_width<typename Screen::Word>;
    std::size_t undecided = 0;
    std::size_t done = 0;
    // Stop when few rows would share a panel, or when most calls are too close for this screen.
    while (indices.size() - done > width / 16 && (done < 2 * width || 2 * undecided < done)) {
      const std::size_t count = std::min(width, indices.size() - done);
      const std::size_t ahead = std::min(width, indices.size() - done - count);
      const std::uint32_t* const chosen = &indices[done];
      undecided += decide(screen, rows, chosen, {count, ahead}, work, answers, &indices[undecided]);
      done += count;
    }
    for (; done < indices.size(); ++done) indices[undecided++] = indices[done];
    return indices.first(undecided);
  }

  /// Screens the chosen rows up to `next`, lists those it cannot decide, and returns their number.
  template <class Screen>
  [[gnu::flatten, gnu::noinline]] std::size_t decide(const Screen& screen, Rows<Scalar> rows,
                                                     const std::uint32_t* chosen, IndexRange next,
                                                     ScreenWorkspace<Scalar>& work, Answers answers,
                                                     std::uint32_t* undecided) const {
    using Word = typename Screen::Word;
    using Batch = simd::Batch<Word>;
    constexpr std::size_t width = panel_width<Word>;
    const std::size_t count = next.first;
    const Lookahead lookahead(rows, chosen, next, centers_.count);
    const TwoNearest<Word> found = screen.score(rows, chosen, count, lookahead, work);
    std::array<std::int32_t, width> labels;
    std::array<float, width> margins;
    Batch least_margin(1);
    LODE_UNROLL
    for (std::size_t b = 0; b < panel_batches; ++b) {
      const Batch margin =
          xsimd::sqrt(found.second[b]) * Batch(1 - Word{0x1p-20}) - xsimd::sqrt(found.best[b]);
      least_margin = xsimd::min(least_margin, margin);
      simd::store_as(&labels[b * Batch::size], found.label[b]);
      simd::store_as(&margins[b * Batch::size], margin);
    }
    if (count == width && chosen[width - 1] - chosen[0] == width - 1) {
      for (std::size_t i = 0; i + simd::lanes<float> <= width; i += simd::lanes<float>) {
        answers.set_batch(chosen[0] + i, &labels[i], &margins[i]);
      }
      for (std::size_t i = width - width % simd::lanes<float>; i < width; ++i) {
        answers.set(chosen[i], labels[i], margins[i]);
      }
    } else {
      for (std::size_t i = 0; i < count; ++i) answers.set(chosen[i], labels[i], margins[i]);
    }
    if (simd::to_bits(least_margin < Batch(std::numeric_limits<float>::min())) == 0) return 0;
    std::size_t listed = 0;
    for (std::size_t i = 0; i < count; ++i) {
      undecided[listed] = chosen[i];
      listed += margins[i] > 0 ? 0U : 1U;
    }
    return listed;
  }

  Rows<Scalar> centers_;
  DirectScreen<Scalar> direct_;
  std::optional<ProductScreen<Scalar>> products_;
  std::optional<IntegerScreen<Scalar>> integers_;
  std::optional<ByteScreen<Scalar>> bytes_;
};

/// One thread's scratch memory for a search, a chunk of rows at a time.
template <Real Scalar>
struct alignas(cache_line) SearchWorkspace {
  static constexpr std::size_t chunk_rows = 4096;

  ScreenWorkspace<Scalar> screens;
  Buffer<std::uint32_t> indices;

  std::span<std::uint32_t> all_of(std::size_t count) {
    indices.resize(round_up(count, simd::lanes<std::uint32_t>));
    for (std::uint32_t i = 0; i < count; i += simd::lanes<std::uint32_t>) {
      simd::ascending(i).store_unaligned(&indices[i]);
    }
    return {indices.data(), count};
  }

  /// The numbers below `count` that pass a test, which is given for a batch of them and for one.
  template <class InLanes, class Singly>
  std::span<std::uint32_t> those_where(std::size_t count, InLanes in_lanes, Singly singly) {
    constexpr std::uint32_t lanes = simd::lanes<std::uint32_t>;
    indices.resize(count);
    std::uint32_t* end = indices.data();
    std::uint32_t i = 0;
    for (; i + lanes <= count; i += lanes) {
      end = simd::compress(end, simd::ascending(i), simd::to_bits(in_lanes(i)));
    }
    for (; i < count; ++i) {
      if (singly(i)) *end++ = i;
    }
    return {indices.data(), end};
  }
};

/// Threads cost microseconds to start, so each must have at least this many multiply-adds.
template <Real Scalar>
std::size_t useful_threads(Rows<Scalar> rows, std::size_t centers) {
  return rows.count * (rows.columns + 4) * (centers + 16) / 500'000;
}

/// The label of every row. `magnitude` bounds the values of the rows and of the centres.
template <Real Scalar>
void label_rows(Rows<Scalar> rows, Rows<Scalar> centers, double magnitude, Integer threads,
                int* labels) {
  const std::size_t team = choose_threads(threads, useful_threads(rows, centers.count));
  if (rows.count <= 16) {
    for (std::size_t i = 0; i < rows.count; ++i) labels[i] = nearest_directly(centers, rows[i]);
    return;
  }
  const NearestCenter<Scalar> search(centers, frame_around(centers, magnitude));
  const std::size_t share = round_up(divide_up(rows.count, 2 * team), panel_width<float>);
  const Blocks chunks{rows.count, std::min(share, SearchWorkspace<Scalar>::chunk_rows)};
  std::vector<SearchWorkspace<Scalar>> work(team);
  const std::vector<float> nothing_spent(std::max(centers.count, simd::smallest_table));
  parallel_for(chunks.count(), team, [&](std::size_t chunk, std::size_t worker) {
    const IndexRange range = chunks[chunk];
    Buffer<float> unused(range.size);
    search.find(rows.from(range.first), work[worker].all_of(range.size), work[worker].screens,
                {labels + range.first, unused.data(), nothing_spent});
  });
}

}  // namespace lode::inline LODE_ISA::detail
