// One band of an LSH index: chains of the documents whose band has the same key, newest first.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class BandTable {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  /// The key of a document that joins no chain.
  static constexpr std::uint32_t no_key = 0;

  void prefetch(std::uint32_t key) const { __builtin_prefetch(&heads_[key & (heads_.size() - 1)]); }

  void append(std::uint32_t key) {
    links_.push_back({key, none});
    if (links_.size() <= heads_.size()) return link(static_cast<std::uint32_t>(links_.size() - 1));
    heads_.assign(2 * heads_.size(), none);
    for (std::uint32_t id = 0; id < links_.size(); ++id) link(id);
  }

  template <class Visit>
  void for_each_with(std::uint32_t key, Visit visit) const {
    for (std::uint32_t id = heads_[key & (heads_.size() - 1)]; id != none; id = links_[id].next) {
      if (links_[id].key == key) visit(id);
    }
  }

  /// Calls `visit(ids)` for each key that two or more documents share.
  template <class Visit>
  void for_each_bucket(Visit visit) const {
    std::vector<std::uint32_t> chain;
    for (std::size_t slot = 0; slot < heads_.size(); ++slot) {
      const std::uint32_t ahead = heads_[(slot + 16) & (heads_.size() - 1)];
      __builtin_prefetch(links_.data() + (ahead == none ? 0 : ahead));
      chain.clear();
      for (std::uint32_t id = heads_[slot]; id != none; id = links_[id].next) chain.push_back(id);
      for (auto rest = std::span(chain); rest.size() > 1;) {
        const std::uint32_t key = links_[rest[0]].key;
        const std::size_t others = std::ranges::partition(rest, [&](std::uint32_t id) {
                                     return links_[id].key == key;
                                   }).size();
        if (rest.size() - others > 1) visit(rest.first(rest.size() - others));
        rest = rest.last(others);
      }
    }
  }

  [[nodiscard]] std::size_t heap_bytes() const {
    return 4 * heads_.capacity() + sizeof(Link) * links_.capacity();
  }

 private:
  struct Link {
    std::uint32_t key;
    std::uint32_t next;
  };

  void link(std::uint32_t id) {
    if (links_[id].key != no_key) {
      links_[id].next = std::exchange(heads_[links_[id].key & (heads_.size() - 1)], id);
    }
  }

  Buffer<std::uint32_t> heads_ = Buffer<std::uint32_t>(16, none);
  Buffer<Link> links_;
};

}  // namespace lode::inline LODE_ISA::detail
