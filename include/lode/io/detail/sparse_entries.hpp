// The index:value pairs on one line of a LIBSVM or LDA-C file, in ascending order.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/io/detail/word_reader.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA::detail {

template <Real Scalar>
void read_sparse_entries(WordReader& words, int lowest,
                         std::vector<std::pair<int, Scalar>>& entries) {
  entries.clear();
  while (!words.rest().empty() && words.rest()[0] != '#') {
    const std::string_view word = words.word();
    if (word.starts_with("qid:")) continue;
    const auto colon = static_cast<std::size_t>(std::ranges::find(word, ':') - word.begin());
    std::uint64_t index = 0;
    if (colon == word.size() || !parse_digits(word.substr(0, colon), index)) {
      words.refuse(excerpt(word), " is not index:value");
    }
    if (std::cmp_less(index, lowest) || index > 1U << 28U) {
      words.refuse("an index is ", index, "; expected one from ", lowest, " to 2^28");
    }
    const double value = words.real("a value", word.substr(colon + 1));
    entries.emplace_back(static_cast<int>(index), words.narrowed<Scalar>(value));
  }
  const auto out_of_order = [&] {
    return std::ranges::adjacent_find(entries, std::greater_equal{},
                                      &std::pair<int, Scalar>::first);
  };
  if (out_of_order() == entries.end()) return;
  std::ranges::sort(entries);
  if (out_of_order() != entries.end()) {
    words.refuse("the index ", out_of_order()->first, " is given twice");
  }
}

}  // namespace lode::inline LODE_ISA::detail
