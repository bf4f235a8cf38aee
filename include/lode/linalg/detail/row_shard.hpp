// One member's share of the rows of a fit: a matrix in memory, or a stream that is read again for
// each pass. The members' rows follow each other in the order of their ranks.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/random.hpp>
#include <lode/core/team.hpp>
#include <lode/linalg/detail/rows.hpp>
#include <lode/linalg/row_stream.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

/// Making one takes a pass, which counts and checks the rows.
template <Real Scalar>
class RowShard {
 public:
  /// Takes a batch, and the number of the member's rows before it.
  using Visit = std::function<void(Rows<Scalar>, std::size_t)>;

  RowShard(Rows<Scalar> rows, Team members, bool may_miss) : held(rows), team(std::move(members)) {
    survey(may_miss);
  }

  /// The stream must outlive this, and is read from its start.
  template <RewindableRowStream Stream>
  RowShard(Stream& stream, Team members, bool may_miss)
      : team(std::move(members)), read_([&stream](const Visit& visit) {
          stream.rewind();
          for (std::size_t wanted = 16, seen = 0;;) {
            const MatrixView<Scalar> batch = stream.next(wanted);
            if (batch.rows() == 0) return;
            const Rows<Scalar> rows = rows_in_place(batch);
            visit(rows, std::exchange(seen, seen + rows.count));
            wanted = 256 + (std::size_t{1} << 20U) / (rows.columns + 1);
          }
        }) {
    if (!stream.can_rewind())
      fail("the stream cannot be read again, as a pipe cannot; expected a file");
    survey(may_miss);
  }

  [[nodiscard]] bool is_streamed() const { return static_cast<bool>(read_); }

  void for_each_batch(const Visit& visit) const {
    if (!is_streamed()) return held.count > 0 ? visit(held, 0) : void();
    std::size_t seen = 0;
    read_([&](Rows<Scalar> rows, std::size_t before) {
      if (rows.columns != columns)
        fail("row ", before, " of the stream has ", rows.columns, " columns; expected ", columns);
      seen += rows.count;
      visit(rows, before);
    });
    if (seen != own_count_)
      fail("the stream had ", own_count_, " rows and now has ", seen,
           "; expected it not to change");
  }

  /// These of all the members' rows, in one pass.
  [[nodiscard]] Matrix<Scalar> gather(std::span<const std::size_t> wanted) const {
    std::vector<std::pair<std::size_t, std::size_t>> places(wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) places[i] = {wanted[i], i};
    std::ranges::sort(places);
    Matrix<Scalar> found = Matrix<Scalar>::Zero(std::ssize(wanted), signed_size(columns));
    auto next = std::ranges::lower_bound(places, std::pair(first_, std::size_t{0}));
    for_each_batch([&](Rows<Scalar> rows, std::size_t before) {
      for (; next != places.end() && next->first < first_ + before + rows.count; ++next) {
        std::copy_n(rows[next->first - first_ - before], columns, row_of(found, next->second));
      }
    });
    team.fold("the sample", std::span(found.data(), wanted.size() * columns));
    return found;
  }

  /// Enough rows to find this many groups in: one from each of equal stretches, or all.
  [[nodiscard]] Matrix<Scalar> sample(std::size_t groups, Seed seed) const {
    const std::size_t size = std::min(
        count, std::max(32 * groups, std::min<std::size_t>(65'536, (1U << 22U) / columns)));
    require_memory("the sample of rows", static_cast<double>(size * columns * sizeof(Scalar)));
    const auto start = [&](std::size_t i) {
      return static_cast<std::size_t>(__uint128_t{i} * count / size);
    };
    std::vector<std::size_t> wanted(size);
    Random random(seed, 7);
    for (std::size_t i = 0; i < size; ++i)
      wanted[i] = start(i) + random.below(start(i + 1) - start(i));
    return gather(wanted);
  }

  Rows<Scalar> held = {};  ///< No rows if they are streamed.
  Team team;
  /// These are of all the members' rows.
  std::size_t count = 0;
  std::size_t columns = 0;
  double magnitude = 0;
  bool has_holes = false;

 private:
  void survey(bool may_miss) {
    const Visit check = [&](Rows<Scalar> rows, std::size_t before) {
      own_count_ += rows.count;
      if (before == 0 && rows.count > 0) columns = rows.columns;
      if (may_miss) {
        has_holes |= check_unusable(rows, [&](std::size_t row, std::size_t column, Scalar value) {
          if (!is_nan(value)) require_usable("data", before + row, column, value);
        });
      } else {
        magnitude = std::max(magnitude, checked_magnitude("data", rows, 1, before));
      }
    };
    is_streamed() ? read_(check) : check(held, 0);
    std::vector<std::size_t> counts(team.size);
    counts[team.rank] = own_count_;
    team.fold<std::size_t>("the numbers of rows", counts);
    first_ = std::reduce(counts.begin(), counts.begin() + signed_size(team.rank));
    count = std::reduce(counts.begin(), counts.end());
    const auto widest = static_cast<std::size_t>(
        team.largest("the number of columns", static_cast<double>(columns)));
    if (own_count_ > 0 && columns != widest)
      fail("the data has ", columns, " columns here and ", widest,
           " on another rank; expected the same");
    held.columns = columns = widest;
    require_some_data(count, columns);
    magnitude = team.largest("the magnitude", magnitude);
    has_holes = team.largest("the missing values", has_holes ? 1 : 0) > 0;
  }

  std::function<void(const Visit&)> read_;
  std::size_t own_count_ = 0;
  std::size_t first_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
