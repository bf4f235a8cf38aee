// For each word, the documents that hold it. A query for all of some words costs a binary search in
// the other lists for each document of the shortest.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/name_table.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/text/tokens.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// Documents are numbered from 0 as they are added, and answers ascend.
class InvertedIndex {
 public:
  InvertedIndex() = default;
  template <Documents Texts>
  explicit InvertedIndex(const Texts& documents) {
    for (const auto& document : documents) add(document);
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  std::uint32_t add(std::string_view document) {
    detail::checked("the number of documents", Integer(size_ + 1), 1);
    detail::for_each_term(document, 1, [&](std::string_view word) {
      const std::size_t number = words_.number_of(word);
      if (number == lists_.size()) lists_.emplace_back();
      if (lists_[number].empty() || lists_[number].back() != size_) lists_[number].push_back(size_);
    });
    return size_++;
  }

  /// A query with no words matches nothing.
  [[nodiscard]] std::vector<std::uint32_t> with_all(std::string_view query) const {
    std::vector<List> lists = lists_of(query);
    if (lists.empty()) return {};
    std::ranges::sort(lists, {}, [](List list) { return list.size(); });
    std::vector<std::uint32_t> found(lists[0].begin(), lists[0].end());
    for (const List list : std::span(lists).subspan(1)) {
      std::erase_if(found, [&](std::uint32_t document) {
        return !std::ranges::binary_search(list, document);
      });
    }
    return found;
  }

  [[nodiscard]] std::vector<std::uint32_t> with_any(std::string_view query) const {
    std::vector<std::uint32_t> found;
    for (const List list : lists_of(query)) {
      const std::vector<std::uint32_t> before = std::exchange(found, {});
      std::ranges::set_union(before, list, std::back_inserter(found));
    }
    return found;
  }

  static SavedType saved_type() { return {.kind = "inverted-index"}; }

  void write(ByteWriter& out) const {
    detail::write_values(out, size_, words_.names());
    for (const List list : lists_) out.put_counted(list);
  }

  static InvertedIndex read(ByteReader& in, std::uint16_t /*version*/) {
    InvertedIndex index;
    index.size_ = detail::read_value<std::uint32_t>(in);
    for (const std::string& word : detail::read_value<std::vector<std::string>>(in)) {
      const List list = index.lists_.emplace_back(in.get_counted<std::uint32_t>());
      detail::require_saved(index.words_.number_of(word) + 1 == index.lists_.size() &&
                            std::ranges::is_sorted(list) && !list.empty() &&
                            list.back() < index.size_);
    }
    return index;
  }

 private:
  using List = std::span<const std::uint32_t>;

  [[nodiscard]] std::vector<List> lists_of(std::string_view query) const {
    std::vector<List> lists;
    detail::for_each_term(query, 1, [&](std::string_view word) {
      const auto number = words_.find(word);
      lists.push_back(number ? List(lists_[*number]) : List());
    });
    return lists;
  }

  detail::NameTable words_;
  std::vector<std::vector<std::uint32_t>> lists_;
  std::uint32_t size_ = 0;
};

}  // namespace lode::inline LODE_ISA
