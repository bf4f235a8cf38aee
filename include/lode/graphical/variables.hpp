// Discrete variables and their states, addressed by name or by number, and evidence about them.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/folded_text.hpp>
#include <lode/core/name_table.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/graph/edge.hpp>
#include <lode/linalg/vector.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// A variable or a state: its name, or its place from 0.
struct NameOrNumber {
  /// Not a `bool`, since "yes" is often state 0.
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  NameOrNumber(T place) : number(Integer(place)) {}
  template <std::convertible_to<std::string_view> Text>
  NameOrNumber(const Text& text) : name(std::string_view(text)) {}

  std::string name;
  std::optional<std::int64_t> number;
};

/// Any range of those, or a list in braces.
struct NamesOrNumbers : std::vector<NameOrNumber> {
  NamesOrNumbers() = default;
  NamesOrNumbers(std::initializer_list<NameOrNumber> keys) : vector(keys) {}
  template <std::ranges::forward_range Keys>
    requires(std::convertible_to<std::ranges::range_value_t<Keys>, NameOrNumber> &&
             !std::convertible_to<Keys, std::string_view>)
  NamesOrNumbers(const Keys& keys) : vector(std::ranges::begin(keys), std::ranges::end(keys)) {}
};

/// That a variable is in a state or, as soft evidence, the likelihood of each of its states.
struct Finding {
  template <std::convertible_to<NameOrNumber> State>
  Finding(NameOrNumber which, const State& seen) : variable(std::move(which)), state(seen) {}
  Finding(NameOrNumber which, Numbers weights)
      : variable(std::move(which)), likelihoods(std::move(weights)) {}

  NameOrNumber variable;
  std::optional<NameOrNumber> state;
  std::vector<double> likelihoods;
};

using Evidence = std::vector<Finding>;

struct Variable {
  std::string name = {};
  std::vector<std::string> states = {};
};

/// A name is found as it is spelt, or in any letter case if that leaves no doubt.
class Variables {
 public:
  static constexpr std::int64_t most_states = 1 << 16;

  Variables() = default;
  Variables(std::initializer_list<Variable> named) : Variables(std::vector(named)) {}
  Variables(const std::vector<Variable>& named) {
    for (const Variable& variable : named) add(variable);
  }

  /// Variables with these numbers of states. Each variable and state is named by its number.
  static Variables of_sizes(const Integers& sizes) {
    Variables all;
    for (const std::int64_t size : sizes) {
      all.sizes_.push_back(detail::checked("a variable's number of states", size, 1, most_states));
    }
    return all;
  }

  [[nodiscard]] std::size_t size() const { return sizes_.size(); }
  /// The number of states of each.
  [[nodiscard]] const std::vector<std::size_t>& sizes() const { return sizes_; }

  [[nodiscard]] std::string name(const NameOrNumber& variable) const {
    return named() ? names_.names()[index(variable)] : detail::concat(index(variable));
  }

  [[nodiscard]] std::string state_name(const NameOrNumber& variable,
                                       const NameOrNumber& state) const {
    const std::size_t place = state_index(variable, state);
    return named() ? states_[index(variable)].names()[place] : detail::concat(place);
  }

  [[nodiscard]] Variable operator[](const NameOrNumber& variable) const {
    Variable whole{name(variable)};
    for (std::size_t s = 0; s < sizes_[index(variable)]; ++s) {
      whole.states.push_back(state_name(variable, s));
    }
    return whole;
  }

  [[nodiscard]] Node index(const NameOrNumber& variable) const {
    return find(variable, names_, size(), [] { return "variable"; });
  }

  [[nodiscard]] std::size_t state_index(const NameOrNumber& variable,
                                        const NameOrNumber& state) const {
    const Node own = index(variable);
    return find(state, named() ? states_[own] : names_, sizes_[own],
                [&] { return "state of " + detail::excerpt(name(own)); });
  }

  /// Refuses a variable that is listed twice.
  [[nodiscard]] std::vector<Node> indices(const NamesOrNumbers& variables) const {
    std::vector<Node> all;
    for (const NameOrNumber& variable : variables) {
      const Node own = index(variable);
      if (std::ranges::count(all, own) > 0) {
        detail::fail(detail::excerpt(name(own)), " is listed twice; expected different variables");
      }
      all.push_back(own);
    }
    return all;
  }

  bool operator==(const Variables& other) const {
    return sizes_ == other.sizes_ && names_.names() == other.names_.names() &&
           std::ranges::equal(states_, other.states_, [](const auto& ours, const auto& theirs) {
             return ours.names() == theirs.names();
           });
  }

  void write(ByteWriter& out) const {
    detail::write_values(out, sizes_, names_.names());
    for (const detail::NameTable& states : states_) detail::write_value(out, states.names());
  }

  static Variables read(ByteReader& in) {
    Variables sized = of_sizes(detail::read_value<std::vector<std::int64_t>>(in));
    Variables all;
    for (std::string& name : detail::read_value<std::vector<std::string>>(in)) {
      all.add({std::move(name), detail::read_value<std::vector<std::string>>(in)});
    }
    detail::require_saved(!all.named() || all.sizes_ == sized.sizes_);
    return all.named() ? all : sized;
  }

 private:
  [[nodiscard]] bool named() const { return !states_.empty(); }

  void add(const Variable& variable) {
    const auto enter = [](detail::NameTable& table, const std::string& name,
                          const std::string& what) {
      if (name.empty()) detail::fail("a ", what, " has no name");
      if (table.find(name)) {
        detail::fail("a ", what, ", ", detail::excerpt(name), ", is given twice");
      }
      table.number_of(name);
    };
    enter(names_, variable.name, "variable");
    const std::string shown = detail::excerpt(variable.name);
    sizes_.push_back(detail::checked("the number of states of " + shown,
                                     Integer(variable.states.size()), 1, most_states));
    states_.emplace_back();
    for (const std::string& state : variable.states) {
      enter(states_.back(), state, "state of " + shown);
    }
  }

  /// An empty table names each of the `count` by its number.
  template <class What>
  static Node find(const NameOrNumber& key, const detail::NameTable& table, std::size_t count,
                   What what) {
    std::optional<std::int64_t> number = key.number;
    if (!number && table.size() == 0) {
      const char* const end = key.name.data() + key.name.size();
      const auto [rest, code] = std::from_chars(key.name.data(), end, number.emplace());
      if (rest != end || code != std::errc()) number.reset();
    }
    if (number && *number >= 0 && std::cmp_less(*number, count)) return static_cast<Node>(*number);
    if (number || table.size() == 0) {
      detail::fail(number ? detail::concat(*number) : detail::excerpt(key.name), " is not a ",
                   what(), "; expected a number from 0 to ", std::int64_t{Integer(count)} - 1);
    }
    if (const auto exact = table.find(key.name)) return *exact;
    const std::vector<std::string>& names = table.names();
    const auto folded = [](const std::string& text) {
      return detail::folded_text(text, [](unsigned c) { return c > ' '; });
    };
    const auto alike = [&, wanted = folded(key.name)](const std::string& name) {
      return folded(name) == wanted;
    };
    if (std::ranges::count_if(names, alike) == 1) {
      return static_cast<Node>(std::ranges::find_if(names, alike) - names.begin());
    }
    std::string known;
    for (std::size_t i = 0; i < std::min<std::size_t>(count, 12); ++i) {
      known += detail::concat(i == 0 ? "" : ", ", detail::excerpt(names[i]));
    }
    detail::fail(detail::excerpt(key.name), " is not a ", what(), "; expected one of ", known,
                 count > 12 ? ", ..." : "");
  }

  std::vector<std::size_t> sizes_;
  detail::NameTable names_;
  std::vector<detail::NameTable> states_;
};

}  // namespace lode::inline LODE_ISA
