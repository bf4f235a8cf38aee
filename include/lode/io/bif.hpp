// Bayesian networks in the interchange format BIF 0.15 (Cozman 1998), as bnlearn, pgmpy and pyAgrum
// write it. Rows are placed by the states of their parents, whatever their order in the file.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/graphical/bayes_net.hpp>
#include <lode/io/detail/bif_tokens.hpp>
#include <lode/io/detail/text_writer.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {
namespace detail {

class BifReader {
 public:
  explicit BifReader(std::string_view text) : tokens_(text) {}

  BayesNet read() && {
    if (tokens_.at_end()) fail("the file is empty; expected a network in BIF");
    // Tables are read last, since they may come before their variables.
    std::vector<BifTokens> tables;
    while (!tokens_.at_end()) {
      if (tokens_.accept("network")) {
        while (!tokens_.accept("{")) tokens_.name();
        while (!tokens_.accept("}")) skip_property("a property");
      } else if (tokens_.accept("variable")) {
        read_variable();
      } else if (tokens_.accept("probability")) {
        tables.push_back(tokens_);
        tokens_.skip_block();
      } else {
        tokens_.refuse("network, variable or probability");
      }
    }
    variables_ = declared_;
    for (Variable& variable : declared_) {
      nodes_.push_back({std::move(variable.name), std::move(variable.states)});
    }
    for (const BifTokens& start : tables) {
      tokens_ = start;
      read_table();
    }
    for (const BayesNode& node : nodes_) {
      if (node.table.empty()) fail(excerpt(node.name), " has no probability block");
    }
    return BayesNet(nodes_);
  }

 private:
  /// A `default` row can stand for a table that is far larger than the file.
  static constexpr double most_entries = 1e8;
  static constexpr double unset = -1;

  void skip_property(std::string_view expected) {
    if (!tokens_.skip_property()) tokens_.refuse(expected);
  }

  /// Runs `work`, and puts the line of `place` in front of any error.
  template <class Work>
  auto at(const char* place, const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      tokens_.refuse_at(place, error.what());
    }
  }

  void read_variable() {
    Variable variable{std::string(tokens_.name())};
    tokens_.expect("{");
    while (!tokens_.accept("}")) {
      if (!variable.states.empty() || !tokens_.accept("type")) {
        skip_property("one type, or a property");
        continue;
      }
      tokens_.expect("discrete");
      tokens_.expect("[");
      const char* const place = tokens_.place();
      const double count = tokens_.number();
      tokens_.expect("]");
      tokens_.expect("{");
      while (!tokens_.accept("}")) variable.states.emplace_back(tokens_.name());
      tokens_.accept(";");
      if (count != static_cast<double>(variable.states.size())) {
        tokens_.refuse_at(place, excerpt(variable.name), " lists ", variable.states.size(),
                          " states; expected ", count);
      }
    }
    declared_.push_back(std::move(variable));
  }

  std::vector<double> read_numbers(std::size_t count) {
    const char* const place = tokens_.place();
    std::vector<double> numbers;
    while (!tokens_.accept(";")) {
      numbers.push_back(tokens_.number());
      if (numbers.back() < 0) tokens_.refuse_at(place, "a probability is ", numbers.back());
    }
    if (numbers.size() != count) {
      tokens_.refuse_at(place, "there are ", numbers.size(), " probabilities; expected ", count);
    }
    return numbers;
  }

  /// The parents, and then their child.
  Scope read_family() {
    const char* const place = tokens_.place();
    tokens_.expect("(");
    NamesOrNumbers names{tokens_.name()};
    tokens_.accept("|");
    while (!tokens_.accept(")")) names.insert(names.end() - 1, tokens_.name());
    Scope family = at(place, [&] { return variables_.indices(names); });
    if (!nodes_[family.back()].table.empty()) {
      tokens_.refuse_at(place, excerpt(names.back().name), " has a second probability block");
    }
    entries_ += joint_states(family, variables_.sizes());
    if (entries_ > most_entries) {
      tokens_.refuse_at(place, "the tables have ", entries_, " entries; expected at most ",
                        most_entries);
    }
    return family;
  }

  std::size_t read_row_number(std::span<const Node> parents) {
    std::size_t row = 0;
    for (const Node parent : parents) {
      const char* const place = tokens_.place();
      const std::string_view state = tokens_.name();
      row = row * variables_.sizes()[parent] +
            at(place, [&] { return variables_.state_index(parent, state); });
    }
    tokens_.expect(")");
    return row;
  }

  void read_table() {
    const char* const start = tokens_.place();
    const Scope family = read_family();
    const std::span parents = std::span(family).first(family.size() - 1);
    const std::size_t size = variables_.sizes()[family.back()];
    const std::size_t rows = entry_count(parents, variables_.sizes());
    std::vector<double> table(rows * size, unset);
    const auto put = [&](std::size_t row, const double* from, std::size_t stride,
                         const char* place) {
      const auto name = [&] { return describe_row(variables_, family, row); };
      if (table[row * size] != unset) tokens_.refuse_at(place, name(), " is given twice");
      for (std::size_t s = 0; s < size; ++s) table[row * size + s] = from[s * stride];
      at(place, [&] { make_distribution({&table[row * size], size}, name); });
    };
    std::vector<double> fallback;
    tokens_.expect("{");
    for (const char* place = tokens_.place(); !tokens_.accept("}"); place = tokens_.place()) {
      if (tokens_.accept("(")) {
        const std::size_t row = read_row_number(parents);
        put(row, read_numbers(size).data(), 1, place);
      } else if (tokens_.accept("table")) {
        const std::vector<double> child_first = read_numbers(table.size());
        for (std::size_t row = 0; row < rows; ++row) put(row, &child_first[row], rows, place);
      } else if (tokens_.accept("default")) {
        fallback = read_numbers(size);
      } else {
        skip_property("a row, table, default or property");
      }
    }
    for (std::size_t row = 0; row < rows; ++row) {
      if (table[row * size] != unset) continue;
      if (fallback.empty()) {
        tokens_.refuse_at(start, describe_row(variables_, family, row), " is missing");
      }
      put(row, fallback.data(), 1, start);
    }
    nodes_[family.back()].parents = parents;
    nodes_[family.back()].table = std::move(table);
  }

  BifTokens tokens_;
  std::vector<Variable> declared_;
  Variables variables_;
  std::vector<BayesNode> nodes_;
  double entries_ = 0;
};

inline std::string bif_name(const std::string& name) {
  if (name.contains('"')) {
    fail("the name ", excerpt(name), " has a double quote, which BIF cannot hold");
  }
  for (std::string_view rest = name; !rest.empty(); rest.remove_prefix(1)) {
    if (BifTokens::ends_word(rest)) return '"' + name + '"';
  }
  return name;
}

}  // namespace detail

inline BayesNet read_bif(std::istream& in) {
  return detail::BifReader(detail::read_rest(in)).read();
}

inline BayesNet read_bif(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_bif(in); });
}

inline void write_bif(const BayesNet& net, std::ostream& out) {
  std::vector<Variable> names(net.variable_count());
  for (Node v = 0; v < names.size(); ++v) {
    names[v] = net.variables()[v];
    names[v].name = detail::bif_name(names[v].name);
    for (std::string& state : names[v].states) state = detail::bif_name(state);
  }
  detail::TextWriter text(out);
  const auto put_list = [&](const auto& items, const char* opening, const char* closing,
                            auto shown) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      text.put(i == 0 ? opening : ", ", shown(items[i]));
    }
    if (!items.empty()) text.put(closing);
  };
  text.put("network unknown {\n}\n");
  for (const auto& [name, states] : names) {
    text.put("variable ", name, " {\n  type discrete [ ", states.size(), " ] ");
    put_list(states, "{ ", " };\n}\n", std::identity());
  }
  std::vector<int> states(names.size());
  for (Node v = 0; v < names.size(); ++v) {
    text.put("probability ( ", names[v].name);
    put_list(net.parents(v), " | ", "", [&](Node parent) { return names[parent].name; });
    text.put(" ) {\n");
    const std::size_t size = names[v].states.size();
    for (std::size_t row = 0; row < net.factor_values(v).size() / size; ++row) {
      detail::write_states(net.parents(v), row, net.variables().sizes(), states.data());
      put_list(net.parents(v), "  (", ")", [&](Node parent) {
        return names[parent].states[static_cast<std::size_t>(states[parent])];
      });
      put_list(net.factor_values(v).subspan(row * size, size),
               net.parents(v).empty() ? "  table " : " ", ";\n", std::identity());
    }
    text.put("}\n");
  }
  text.flush();
}

inline void write_bif(const BayesNet& net, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { write_bif(net, out); });
}

}  // namespace lode::inline LODE_ISA
