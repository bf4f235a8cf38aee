// Formulas in conjunctive normal form, and random ones.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// As in DIMACS, variables are numbered from 1, and the literal -3 is "not variable 3".
class Formula {
 public:
  explicit Formula(Integer variables = 0)
      : variables_(detail::checked("variables", variables, 0)) {}

  [[nodiscard]] std::size_t variable_count() const { return variables_; }
  [[nodiscard]] std::size_t clause_count() const { return ends_.size(); }
  [[nodiscard]] std::span<const int> clause(Integer index) const {
    const std::size_t i = detail::checked("clause", index, 0, std::ssize(ends_) - 1);
    return std::span(literals_).first(ends_[i]).subspan(i == 0 ? 0 : ends_[i - 1]);
  }

  void add_clause(std::span<const int> literals) {
    for (const std::int64_t literal : literals) {
      if (literal == 0 || std::cmp_greater(std::abs(literal), variables_)) {
        detail::fail("a literal is ", literal, "; expected a variable from 1 to ", variables_,
                     ", or its negative");
      }
    }
    const std::vector<int> copy(literals.begin(), literals.end());  // They may be our own.
    literals_.insert(literals_.end(), copy.begin(), copy.end());
    ends_.push_back(literals_.size());
  }
  void add_clause(std::initializer_list<int> literals) { add_clause(std::span(literals)); }

  /// `values[i]` is that of variable i + 1.
  [[nodiscard]] bool is_satisfied_by(const std::vector<bool>& values) const {
    if (values.size() != variables_) {
      detail::fail("values has ", values.size(), " entries; expected ", variables_);
    }
    const auto holds = [&](int literal) {
      return values.begin()[std::abs(literal) - 1] == (literal > 0);
    };
    for (std::size_t i = 0; i < clause_count(); ++i) {
      if (std::ranges::none_of(clause(i), holds)) return false;
    }
    return true;
  }

  bool operator==(const Formula&) const = default;

 private:
  std::size_t variables_;
  std::vector<int> literals_;
  std::vector<std::size_t> ends_;
};

struct RandomSatOptions {
  Integer k = 3;
  Seed seed = 0;
};

/// Independent clauses, each of k distinct variables with random signs.
inline Formula random_sat(Integer variables, Integer clauses,
                          const RandomSatOptions& options = {}) {
  Formula formula(variables);
  std::vector<int> clause(
      detail::checked("k", options.k, 1, std::min<std::int64_t>(variables, 1000)));
  const std::size_t count = detail::checked("clauses", clauses, 0);
  detail::require_memory("the formula", 8 * static_cast<double>(count * (clause.size() + 2)));
  Random random(options.seed);
  for (std::size_t i = 0; i < count; ++i) {
    for (auto next = clause.begin(); next != clause.end();) {
      *next = static_cast<int>(random.below(formula.variable_count())) + 1;
      if (std::find(clause.begin(), next, *next) == next) ++next;
    }
    for (int& literal : clause) literal *= static_cast<int>(random.bits() & 2U) - 1;
    formula.add_clause(clause);
  }
  return formula;
}

}  // namespace lode::inline LODE_ISA
