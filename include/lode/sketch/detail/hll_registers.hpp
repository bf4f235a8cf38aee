// HyperLogLog's registers, whatever hashed the keys. They are sparse until that would take more
// memory than dense, so the form depends on the set of keys alone and never on their order.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/hash_blocks.hpp>
#include <lode/core/memo.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/serial.hpp>
#include <lode/sketch/detail/hll_dense.hpp>
#include <lode/sketch/detail/hll_estimator.hpp>
#include <lode/sketch/detail/hll_sparse.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace lode::inline LODE_ISA::detail {

inline Hash128 both_words(std::uint64_t hash) { return {hash, hash}; }
inline Hash128 both_words(Hash128 hash) { return hash; }

class HllRegisters {
 public:
  static constexpr int lowest_precision = 4;
  static constexpr int highest_precision = 21;

  explicit HllRegisters(int precision) : precision_(precision) {}

  [[nodiscard]] int precision() const { return precision_; }
  [[nodiscard]] std::size_t count() const { return std::size_t{1} << precision_; }
  [[nodiscard]] bool is_sparse() const { return dense_.empty(); }
  [[nodiscard]] bool is_empty() const { return is_sparse() && sparse_.size() == 0; }
  [[nodiscard]] std::size_t heap_bytes() const {
    return dense_.capacity() + sparse_.heap_bytes() + (tally_.known() ? sizeof(RegisterTally) : 0) +
           (usual_estimate_.known() ? sizeof(Estimate) : 0);
  }
  [[nodiscard]] Ranks dense_ranks() const { return dense_; }

  [[gnu::always_inline]] void insert(Hash128 hash) {
    if (is_sparse()) [[unlikely]] {
      return raise(Coupon::of(hash));
    }
    std::uint8_t& stored = dense_[hash.low & (dense_.size() - 1)];
    const std::uint8_t rank = Coupon::rank_of(hash.high);
    if (tally_.known() && rank > stored) [[unlikely]] {
      revise_answers(stored, rank);
    }
    stored = std::max(stored, rank);
  }

  /// No register is below `floor`, so a hash with fewer leading zeros is dropped unseen.
  template <HashValue Hash>
  void insert_block(std::span<Hash> hashes, std::uint8_t floor) {
    forget_answers();
    for (; is_sparse() && !hashes.empty(); hashes = hashes.subspan(1)) {
      raise(Coupon::of(both_words(hashes.front())));
    }
    if constexpr (std::same_as<Hash, std::uint64_t>) {
      if (floor > 0) hashes = keep_at_most(hashes, ~std::uint64_t{0} >> floor);
    }
    std::uint8_t* const ranks = dense_.data();
    const std::size_t mask = count() - 1;
    for (const Hash hash : hashes) {
      const auto [slot_word, rank_word] = both_words(hash);
      ranks[slot_word & mask] = std::max(ranks[slot_word & mask], Coupon::rank_of(rank_word));
    }
  }

  [[nodiscard]] std::uint8_t lowest_rank() const {
    return is_sparse() ? std::uint8_t{0} : simd::extreme_of(dense_ranks(), simd::Minimum{});
  }

  void merge(const HllRegisters& other) {
    forget_answers();
    if (other.precision_ < precision_) {
      HllRegisters folded = other;
      folded.absorb(*this);
      *this = std::move(folded);
    } else if (&other != this) {
      absorb(other);
    }
  }

  void make_dense() {
    if (!is_sparse()) return;
    forget_answers();
    dense_.assign(count(), 0);
    std::exchange(sparse_, {}).for_each([&](Coupon coupon) { raise_dense(coupon); });
  }

  [[nodiscard]] RegisterTally tally(int hash_bits) const {
    const int slot_bits = is_sparse() ? int{Coupon::slot_bits} : precision_;
    const int rank_bits = std::min(hash_bits - slot_bits, Coupon::highest_rank - 1);
    if (!is_sparse()) return tally_.recall_or([&] { return tally_of(dense_, rank_bits); });
    // With so few occupied, their ranks hardly matter: each counts at its expected power, 1/3.
    const auto occupied = static_cast<double>(sparse_.size());
    constexpr double slots = Coupon::slot_mask + 1;
    return {.registers = slots,
            .empty = slots - occupied,
            .power_sum = occupied / 3,
            .rank_bits = rank_bits};
  }

  /// A few keys are counted at once, so small sketches need not spend memory on the answer.
  [[nodiscard]] Estimate estimate(int hash_bits, double confidence) const {
    const auto work_out = [&] { return estimate_with_bounds(tally(hash_bits), confidence); };
    if (confidence != default_confidence || (is_sparse() && sparse_.size() < 1000))
      return work_out();
    return usual_estimate_.recall_or(work_out);
  }

  bool operator==(const HllRegisters& other) const {
    return precision_ == other.precision_ && dense_ == other.dense_ &&
           sparse_.sorted_bits() == other.sparse_.sorted_bits();
  }

  void write(ByteWriter& out) const {
    out.put(static_cast<std::uint8_t>(precision_));
    out.put<std::uint8_t>(is_sparse() ? 0 : 1);
    if (!is_sparse()) return out.put_all(dense_ranks());
    out.put(static_cast<std::uint32_t>(sparse_.size()));
    out.put_all<std::uint32_t>(sparse_.sorted_bits());
  }

  static HllRegisters read(ByteReader& in) {
    HllRegisters loaded(
        in.get_within<std::uint8_t>("precision", lowest_precision, highest_precision));
    if (in.get_within<std::uint8_t>("form", 0, 1) == 1) {
      loaded.dense_ = in.get_all<std::uint8_t, Buffer<std::uint8_t>>(loaded.count());
      checked("saved highest rank", simd::extreme_of(loaded.dense_ranks(), simd::Maximum{}), 1,
              Coupon::highest_rank);
      return loaded;
    }
    const auto coupons = in.get_all<std::uint32_t>(in.get<std::uint32_t>());
    for (const std::uint32_t bits : coupons) {
      checked("saved rank", Coupon{bits}.rank(), 1, Coupon::highest_rank);
      loaded.raise({bits});
    }
    return loaded;
  }

 private:
  void forget_answers() {
    tally_.forget();
    usual_estimate_.forget();
  }

  /// The tally is revised only while its sum is exact, so that it never depends on the history.
  [[gnu::noinline]] void revise_answers(std::uint8_t before, std::uint8_t after) {
    RegisterTally& known = *tally_.known();
    add_to_tally(known, before, -1);
    add_to_tally(known, after);
    usual_estimate_.forget();
    if (known.highest_rank + precision_ > 52) tally_.forget();
  }

  void raise_dense(Coupon coupon) {
    std::uint8_t& stored = dense_[coupon.slot() & (dense_.size() - 1)];
    stored = std::max(stored, coupon.rank());
  }

  void raise(Coupon coupon) {
    usual_estimate_.forget();
    // A table three quarters full of 4-byte coupons is then as large as the dense form.
    if (is_sparse() && sparse_.raise(coupon, count() / 16 * 3)) return;
    make_dense();
    raise_dense(coupon);
  }

  void absorb(const HllRegisters& finer) {
    if (finer.is_sparse()) return finer.sparse_.for_each([&](Coupon coupon) { raise(coupon); });
    make_dense();
    raise_to(dense_, finer.dense_);
  }

  Buffer<std::uint8_t> dense_;
  SparseRegisters sparse_;
  int precision_;
  Memo<RegisterTally> tally_;      ///< Of the dense form.
  Memo<Estimate> usual_estimate_;  ///< At the default confidence.
};

}  // namespace lode::inline LODE_ISA::detail
