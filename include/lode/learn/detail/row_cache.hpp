// A bounded cache of kernel rows, over one choice of columns. The least recently used row goes
// first.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/linalg/detail/kernel_blocks.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
class RowCache {
  static constexpr std::size_t across = block_columns<Scalar>;

 public:
  /// Rows are numbered below `rows`.
  RowCache(std::size_t rows, std::size_t bytes)
      : bytes_(bytes), slot_of_(bytes > 0 ? rows : 0, none) {}

  /// Forgets every row.
  void start(KernelColumns<Scalar> columns) {
    columns_ = std::move(columns);
    for (const Slot& slot : slots_) slot_of_[slot.row] = none;
    slots_.clear();
    padded_ = round_up(columns_.count + 1, across);
    capacity_ = std::min(columns_.count, bytes_ / (padded_ * sizeof(Scalar)));
    if (values_.size() < capacity_ * padded_) values_ = Buffer<Scalar>(capacity_ * padded_);
  }

  /// Columns that give `rows` from the cache where they can, and that store those `worth_keeping`.
  /// They are good for one pass over those rows.
  KernelColumns<Scalar> serving(RowList rows, RowList worth_keeping) {
    ++now_;
    for (const std::size_t row : rows) {
      if (capacity_ > 0 && slot_of_[row] != none) slots_[slot_of_[row]].used = now_;
    }
    admit(worth_keeping);
    return {columns_.count, columns_.threads,
            [this](RowList some, IndexRange strip, Scalar* block, std::size_t worker) {
              capacity_ > 0 ? fill(some, strip, block, worker)
                            : columns_.fill(some, strip, block, worker);
            }};
  }

 private:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  struct Slot {
    std::uint32_t row;
    std::uint32_t admitted;
    std::uint32_t used;
  };

  void admit(RowList rows) {
    std::vector<std::uint32_t> stale;
    if (slots_.size() + rows.size() > capacity_) {
      stale = row_numbers(slots_.size());
      std::erase_if(stale, [&](std::size_t slot) { return slots_[slot].used == now_; });
      std::ranges::sort(stale, std::greater{}, [&](std::size_t slot) { return slots_[slot].used; });
    }
    for (const std::uint32_t row : rows) {
      if (slots_.size() == capacity_ && stale.empty()) return;
      if (slot_of_[row] != none) continue;
      if (slots_.size() < capacity_) {
        stale.push_back(static_cast<std::uint32_t>(slots_.size()));
        slots_.push_back({row, 0, 0});
      }
      slot_of_[slots_[stale.back()].row] = none;
      slots_[slot_of_[row] = stale.back()] = {row, now_, now_};
      stale.pop_back();
    }
  }

  void fill(RowList rows, IndexRange strip, Scalar* block, std::size_t worker) {
    const auto stored = [&](std::size_t row) {
      return &values_[slot_of_[row] * padded_ + strip.first];
    };
    const auto is_ready = [&](std::size_t row) {
      return slot_of_[row] != none && slots_[slot_of_[row]].admitted < now_;
    };
    std::array<std::uint32_t, block_rows> missing{};
    std::size_t count = 0;
    for (const std::uint32_t row : rows) {
      if (!is_ready(row)) missing[count++] = row;
      for (std::size_t byte = 0; slot_of_[row] != none && byte < across * sizeof(Scalar);
           byte += cache_line) {
        simd::prefetch(stored(row), byte);
      }
    }
    if (count > 0) columns_.fill({missing.data(), count}, strip, block, worker);
    for (std::size_t i = rows.size(); i-- > 0;) {
      const bool ready = is_ready(rows[i]);
      const Scalar* const from = ready ? stored(rows[i]) : block + --count * across;
      if (!ready && slot_of_[rows[i]] != none) std::copy_n(from, across, stored(rows[i]));
      if (from != block + i * across) std::copy_n(from, across, block + i * across);
    }
  }

  std::size_t bytes_;
  KernelColumns<Scalar> columns_;
  std::vector<std::uint32_t> slot_of_;
  std::vector<Slot> slots_;
  Buffer<Scalar> values_;
  std::size_t padded_ = 0;
  std::size_t capacity_ = 0;
  std::uint32_t now_ = 0;
};

}  // namespace lode::inline LODE_ISA::detail
