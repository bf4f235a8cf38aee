// Multiplies tables and sums the product onto others, without ever storing that product.
//
// All scopes ascend. The last few variables make a tile that stays in the cache. Within it a table
// is contiguous or constant over runs of entries, which take whole SIMD batches, or else each batch
// picks its lanes by a list of offsets.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/shuffle.hpp>
#include <lode/graphical/detail/factor_table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <class Semiring>
class TileContraction {
 public:
  /// How many of a scope's variables lie outside its tile.
  static std::size_t outer_count(const Scope& scope, StateCounts sizes) {
    std::size_t outer = scope.size();
    for (std::size_t tile = 1;
         outer > 0 && (tile < 32 || tile * sizes[scope[outer - 1]] <= 2048);) {
      tile *= sizes[scope[--outer]];
    }
    return outer;
  }

  /// Adds to the outputs. The `fixed` variables, all outside the tile, keep their joint state
  /// `part`.
  void run(const Scope& scope, StateCounts sizes, std::span<const FactorTable* const> inputs,
           std::span<FactorTable* const> outputs, const Scope& fixed = {}, std::size_t part = 0) {
    sizes_ = sizes;
    inner_ = std::span(scope).subspan(outer_count(scope, sizes));
    outer_.clear();
    std::ranges::set_difference(std::span(scope).first(scope.size() - inner_.size()), fixed,
                                std::back_inserter(outer_));
    tile_.resize(entry_count(inner_, sizes));
    operands_.clear();
    offsets_.clear();
    strides_.clear();
    for (const FactorTable* input : inputs) plan(input->scope, /*written=*/false, fixed, part);
    for (const FactorTable* output : outputs) plan(output->scope, /*written=*/true, fixed, part);
    digits_.assign(outer_.size(), 0);
    do {
      if (inputs.empty()) std::ranges::fill(tile_, Semiring::one);
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const double* const from = &inputs[i]->values[operands_[i].base];
        i == 0 ? multiply<true>(from, operands_[i]) : multiply<false>(from, operands_[i]);
      }
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Operand& operand = operands_[inputs.size() + i];
        add_to(&outputs[i]->values[operand.base], operand);
      }
    } while (next_tile());
  }

 private:
  using Batch = simd::Batch<double>;
  static constexpr std::size_t lanes = Batch::size;

  struct Operand {
    std::size_t base = 0;     ///< Of the present tile, in the table.
    std::size_t run = 1;      ///< 1 if the runs are too short to use.
    bool constant = false;    ///< Over a run. Otherwise contiguous.
    std::size_t offsets = 0;  ///< Where its lists start.
    std::size_t entries = 0;  ///< Of an output with no runs, within a tile.
  };

  void plan(const Scope& own, bool written, const Scope& fixed, std::size_t part) {
    const auto has = [&](Node v) { return std::ranges::contains(own, v); };
    Operand operand{.constant = !inner_.empty() && !has(inner_.back()), .offsets = offsets_.size()};
    std::size_t lead = inner_.size();
    while (lead > 0 && has(inner_[lead - 1]) != operand.constant) {
      operand.run *= sizes_[inner_[--lead]];
    }
    if (operand.run >= lanes || lead == 0) {
      append_offsets(inner_.first(lead), own, sizes_, offsets_);
    } else if (operand.run = 1; !written) {
      append_offsets(inner_, own, sizes_, offsets_);
    } else {
      // Where each of its entries starts in the tile, and then the places that sum into one.
      for (const bool shared : {true, false}) {
        some_.clear();
        std::ranges::copy_if(inner_, std::back_inserter(some_),
                             [&](Node v) { return has(v) == shared; });
        append_offsets(some_, inner_, sizes_, offsets_);
        if (shared) operand.entries = offsets_.size() - operand.offsets;
      }
    }
    for (const Node v : outer_) strides_.push_back(stride_in(own, v, sizes_));
    for (std::size_t i = fixed.size(); i > 0; part /= sizes_[fixed[--i]]) {
      operand.base += part % sizes_[fixed[i - 1]] * stride_in(own, fixed[i - 1], sizes_);
    }
    operands_.push_back(operand);
  }

  bool next_tile() {
    for (std::size_t d = outer_.size(); d-- > 0;) {
      const bool wraps = ++digits_[d] == sizes_[outer_[d]];
      for (std::size_t i = 0; i < operands_.size(); ++i) {
        const std::size_t stride = strides_[i * outer_.size() + d];
        operands_[i].base += stride - (wraps ? stride * digits_[d] : 0);
      }
      if (!wraps) return true;
      digits_[d] = 0;
    }
    return false;
  }

  template <bool First>
  void multiply(const double* table, const Operand& operand) {
    const std::uint32_t* offsets = &offsets_[operand.offsets];
    const auto along = [](double* to, std::size_t count, auto batch_at, auto value_at) {
      std::size_t j = 0;
      for (; j + lanes <= count; j += lanes) {
        (First ? batch_at(j) : Semiring::times(simd::load(to + j), batch_at(j)))
            .store_unaligned(to + j);
      }
      LODE_UNROLL
      for (std::size_t k = 1; k < lanes; ++k, ++j) {
        if (j == count) break;
        to[j] = First ? value_at(j) : Semiring::times(to[j], value_at(j));
      }
    };
    const std::size_t run = operand.run;
    double* const end = tile_.data() + tile_.size();
    if (run == 1) {
      along(
          tile_.data(), tile_.size(),
          [=](std::size_t j) { return simd::gather(table, offsets + j); },
          [=](std::size_t j) { return table[offsets[j]]; });
    } else if (operand.constant) {
      for (double* to = tile_.data(); to != end; to += run) {
        const double value = table[*offsets++];
        along(
            to, run, [=](std::size_t /*j*/) { return Batch(value); },
            [=](std::size_t /*j*/) { return value; });
      }
    } else {
      for (double* to = tile_.data(); to != end; to += run) {
        const double* const from = table + *offsets++;
        along(
            to, run, [=](std::size_t j) { return simd::load(from + j); },
            [=](std::size_t j) { return from[j]; });
      }
    }
  }

  void add_to(double* table, const Operand& operand) const {
    if (operand.entries > 0) return add_by_lists(table, operand);
    const std::uint32_t* offsets = &offsets_[operand.offsets];
    const std::size_t run = operand.run;
    const std::size_t whole = run - run % lanes;
    const double* const end = tile_.data() + tile_.size();
    for (const double* from = tile_.data(); from != end; from += run) {
      double* const to = table + *offsets++;
      if (operand.constant) {
        double total = *to;
        if (whole > 0) {
          Batch totals = simd::load(from);
          for (std::size_t j = lanes; j < whole; j += lanes) {
            totals = Semiring::plus(totals, simd::load(from + j));
          }
          total = Semiring::plus(
              total, simd::fold(totals, [](Batch a, Batch b) { return Semiring::plus(a, b); }));
        }
        for (std::size_t j = whole; j < run; ++j) total = Semiring::plus(total, from[j]);
        *to = total;
      } else {
        for (std::size_t j = 0; j < whole; j += lanes) {
          Semiring::plus(simd::load(to + j), simd::load(from + j)).store_unaligned(to + j);
        }
        LODE_UNROLL
        for (std::size_t k = 0; k < lanes - 1; ++k) {
          if (whole + k == run) break;
          to[whole + k] = Semiring::plus(to[whole + k], from[whole + k]);
        }
      }
    }
  }

  void add_by_lists(double* table, const Operand& operand) const {
    const std::uint32_t* const starts = &offsets_[operand.offsets];
    const std::span places(starts + operand.entries, tile_.size() / operand.entries);
    const double* const tile = tile_.data();
    std::size_t k = 0;
    for (; k + lanes <= operand.entries; k += lanes) {
      Batch totals = simd::load(table + k);
      for (const std::uint32_t place : places) {
        totals = Semiring::plus(totals, simd::gather(tile + place, starts + k));
      }
      totals.store_unaligned(table + k);
    }
    for (; k < operand.entries; ++k) {
      double total = table[k];
      for (const std::uint32_t place : places) {
        total = Semiring::plus(total, tile[starts[k] + place]);
      }
      table[k] = total;
    }
  }

  StateCounts sizes_;
  std::span<const Node> inner_;
  Scope outer_;
  Scope some_;
  std::vector<std::size_t> digits_;   ///< The states of the outer variables.
  std::vector<std::size_t> strides_;  ///< Of those, operand after operand.
  std::vector<Operand> operands_;
  Buffer<std::uint32_t> offsets_;
  Buffer<double> tile_;
};

}  // namespace lode::inline LODE_ISA::detail
