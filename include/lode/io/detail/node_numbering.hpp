// Maps the ids of an edge list to 0, 1, 2, ...: whole numbers in order, then names as they appear.
//
// Small whole numbers are kept as they are and ranked at the end through a bitmap, so the usual
// file needs no hashing.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/name_table.hpp>
#include <lode/graph/edge.hpp>
#include <lode/io/detail/numbers.hpp>
#include <lode/io/detail/word_reader.hpp>
#include <lode/io/graph_file.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA::detail {

class NodeNumbering {
 public:
  /// A stand-in for the node, until `finish`. Eight bytes must be readable at `id`.
  [[gnu::always_inline]] Node key_of(std::string_view id) {
    std::uint64_t value = 0;
    if (parse_digits(id, value) && value < small_limit && (id[0] != '0' || id.size() == 1))
        [[likely]] {
      return static_cast<Node>(value);
    }
    return unusual_key(id);
  }

  Node key_of_copy(std::string id) {
    const std::size_t size = id.size();
    id.resize(size + sizeof(std::uint64_t));
    return key_of({id.data(), size});
  }

  /// Numbers a node that no edge names.
  void add_isolated(std::string id) {
    const Node key = key_of_copy(std::move(id));
    isolated_.emplace_back(key, key);
  }

  [[nodiscard]] bool has_word(const std::string& id) {
    return std::ranges::count(table_.names(), id) > 0;
  }

  /// How often the id was not a whole number, and which that was first.
  [[nodiscard]] std::size_t words() const { return words_; }
  [[nodiscard]] const std::string& first_word() const { return first_word_; }

  /// Turns keys into nodes, and returns their names. If all ids are below `declared`, so are the
  /// nodes.
  std::vector<std::string> finish(std::span<Edge> edges, std::size_t declared) {
    std::vector<std::uint64_t> present;
    const auto mark = [&](Node key) {
      if (key >= small_limit) return;
      if (key / 64 >= present.size()) present.resize(key / 64 + 1);
      present[key / 64] |= std::uint64_t{1} << key % 64;
    };
    for (const std::span<Edge> list : {edges, std::span(isolated_)}) {
      for (const Edge edge : list) {
        mark(edge.from);
        mark(edge.to);
      }
    }
    const std::size_t end =
        present.empty()
            ? 0
            : 64 * present.size() - static_cast<std::size_t>(std::countl_zero(present.back()));
    if (table_.size() == 0 && end <= declared) return numbered_names(declared, 0);

    std::vector<std::string> names;
    std::vector<Node> ranks(present.size());
    names.reserve(std::min(end, 2 * edges.size()) + table_.size());
    for (std::size_t word = 0; word < present.size(); ++word) {
      ranks[word] = static_cast<Node>(names.size());
      for (std::uint64_t bits = present[word]; bits != 0; bits &= bits - 1) {
        names.push_back(
            std::to_string(64 * word + static_cast<std::size_t>(std::countr_zero(bits))));
      }
    }
    if (table_.size() == 0 && names.size() == end) return names;
    const std::vector<Node> places = append_others(names);
    const auto node_of = [&](Node key) {
      if (key >= small_limit) return places[key - small_limit];
      const std::uint64_t below = present[key / 64] & ((std::uint64_t{1} << key % 64) - 1);
      return ranks[key / 64] + static_cast<Node>(std::popcount(below));
    };
    for (Edge& edge : edges) edge = {node_of(edge.from), node_of(edge.to)};
    return names;
  }

 private:
  static constexpr Node small_limit = 1U << 28U;

  static bool is_whole(std::string_view id) { return std::ranges::all_of(id, is_digit); }

  [[gnu::noinline]] Node unusual_key(std::string_view id) {
    // pandas and NumPy write 12 as 12.0 and as 1.200e+01.
    if (is_digit(id[0]) && id.size() > 2) {
      if (id.ends_with(".0") && is_whole(id.substr(0, id.size() - 2))) {
        return key_of(id.substr(0, id.size() - 2));
      }
      const double value =
          id[1] == '.' && id.contains("e+") ? parse_standard(id).value_or(0.5) : 0.5;
      if (value < small_limit && value == std::floor(value)) return static_cast<Node>(value);
    }
    if (!is_whole(id.substr(id[0] == '-' && id.size() > 1 ? 1 : 0)) && words_++ == 0) {
      first_word_ = id;
    }
    return small_limit + table_.number_of(id);
  }

  std::vector<Node> append_others(std::vector<std::string>& names) {
    std::vector<std::string>& others = table_.names();
    std::vector<Node> order;
    std::vector<Node> words;
    for (Node i = 0; i < others.size(); ++i) (is_whole(others[i]) ? order : words).push_back(i);
    std::ranges::sort(order, [&](Node a, Node b) {
      return others[a].size() != others[b].size() ? others[a].size() < others[b].size()
                                                  : others[a] < others[b];
    });
    order.insert(order.end(), words.begin(), words.end());
    std::vector<Node> places(others.size());
    for (const Node i : order) {
      places[i] = to_node(names.size());
      names.push_back(std::move(others[i]));
    }
    return places;
  }

  NameTable table_;
  std::vector<Edge> isolated_;
  std::size_t words_ = 0;
  std::string first_word_;
};

}  // namespace lode::inline LODE_ISA::detail
