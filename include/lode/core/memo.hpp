// An answer that const calls work out once and share, even from several threads at once.
#pragma once

#include <lode/core/config.hpp>

#include <atomic>
#include <concepts>
#include <memory>

namespace lode::inline LODE_ISA::detail {

/// It is no part of its owner's value: all memos are equal, and a copy starts empty.
template <std::movable Answer>
class Memo {
 public:
  Memo() = default;
  Memo(const Memo& /*other*/) noexcept {}
  Memo(Memo&& other) noexcept { other.forget(); }
  ~Memo() { forget(); }

  Memo& operator=(const Memo& other) noexcept {
    if (&other != this) forget();
    return *this;
  }

  Memo& operator=(Memo&& other) noexcept {
    other.forget();
    forget();
    return *this;
  }

  bool operator==(const Memo& /*other*/) const { return true; }

  /// Null if there is none. Whenever the owner changes, it revises or forgets the answer.
  [[nodiscard]] Answer* known() { return answer_.load(std::memory_order_relaxed); }
  [[nodiscard]] const Answer* known() const { return answer_.load(std::memory_order_acquire); }

  void forget() {
    if (const std::unique_ptr<Answer> stale{known()}) [[unlikely]] {
      answer_.store(nullptr, std::memory_order_relaxed);
    }
  }

  /// Of threads that race to work it out, the first to finish answers for all.
  template <std::invocable WorkOut>
  const Answer& recall_or(const WorkOut& work_out) const {
    if (const Answer* const answer = known()) return *answer;
    auto own = std::make_unique<Answer>(work_out());
    Answer* first = nullptr;
    return answer_.compare_exchange_strong(first, own.get()) ? *own.release() : *first;
  }

 private:
  mutable std::atomic<Answer*> answer_ = nullptr;
};

}  // namespace lode::inline LODE_ISA::detail
