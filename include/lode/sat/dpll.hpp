// Decides satisfiability by backtracking with unit propagation (Davis, Logemann and Loveland 1962).
//
// It branches on the variable that occurs most in short open clauses, with both signs (after
// Jeroslow and Wang 1990). The time is exponential: it suits random formulas of a few hundred
// variables.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/sat/formula.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lode::inline LODE_ISA {

enum class SatOutcome : std::uint8_t { satisfiable, unsatisfiable, undecided };

struct DpllOptions {
  Integer max_decisions = detail::largest_total;  ///< After these the outcome is `undecided`.
};

struct SatResult {
  SatOutcome outcome = SatOutcome::undecided;
  std::vector<bool> values = {};  ///< If satisfiable, `values[i]` is that of variable i + 1.
  std::uint64_t decisions = 0;
};

namespace detail {

class Dpll {
 public:
  explicit Dpll(const Formula& formula)
      : occurrences_(2 * formula.variable_count()),
        holds_(occurrences_.size()),
        scores_(occurrences_.size()) {
    std::vector<Literal> literals;
    for (std::size_t i = 0; i < formula.clause_count(); ++i) {
      literals.clear();
      for (const int literal : formula.clause(i)) {
        literals.push_back(2 * static_cast<Literal>(std::abs(literal) - 1) + (literal < 0 ? 1 : 0));
      }
      std::ranges::sort(literals);
      literals.erase(std::ranges::unique(literals).begin(), literals.end());
      for (const Literal literal : literals) occurrences_[literal].push_back(clauses_.size());
      if (literals.size() <= 1) units_.push_back(clauses_.size());
      clauses_.push_back({literals, literals.size()});
    }
  }

  SatResult solve(std::uint64_t max_decisions) {
    SatResult result;
    std::vector<std::size_t> untried;  // The places in the trail of decisions not yet reversed.
    while (true) {
      if (!propagate()) {
        if (untried.empty()) return {SatOutcome::unsatisfiable, {}, result.decisions};
        const Literal wrong = trail_[untried.back()];
        while (trail_.size() > untried.back()) undo();
        untried.pop_back();
        assign(wrong ^ 1U);
      } else if (!score_open_clauses()) {
        for (std::size_t i = 0; i < holds_.size(); i += 2) result.values.push_back(holds_[i] != 0);
        result.outcome = SatOutcome::satisfiable;
        return result;
      } else if (result.decisions == max_decisions) {
        return result;
      } else {
        ++result.decisions;
        untried.push_back(trail_.size());
        assign(best_literal());
      }
    }
  }

 private:
  /// Twice the variable's index, plus 1 if negated.
  using Literal = std::uint32_t;

  struct Clause {
    std::vector<Literal> literals;
    std::size_t not_false;
    std::size_t satisfied = 0;
  };

  void assign(Literal literal) {
    holds_[literal] = 1;
    trail_.push_back(literal);
    for (const std::size_t i : occurrences_[literal]) ++clauses_[i].satisfied;
    for (const std::size_t i : occurrences_[literal ^ 1U]) {
      if (--clauses_[i].not_false <= 1 && clauses_[i].satisfied == 0) units_.push_back(i);
    }
  }

  void undo() {
    const Literal literal = trail_.back();
    trail_.pop_back();
    holds_[literal] = 0;
    for (const std::size_t i : occurrences_[literal]) --clauses_[i].satisfied;
    for (const std::size_t i : occurrences_[literal ^ 1U]) ++clauses_[i].not_false;
  }

  /// False on a conflict.
  bool propagate() {
    while (!units_.empty()) {
      const Clause& clause = clauses_[units_.back()];
      units_.pop_back();
      if (clause.satisfied > 0) continue;
      if (clause.not_false == 0) {
        units_.clear();
        return false;
      }
      assign(
          *std::ranges::find_if(clause.literals, [&](Literal l) { return holds_[l ^ 1U] == 0; }));
    }
    return true;
  }

  /// False if no clause is open.
  bool score_open_clauses() {
    std::ranges::fill(scores_, 0);
    bool any = false;
    for (const Clause& clause : clauses_) {
      if (clause.satisfied > 0) continue;
      any = true;
      const auto size = static_cast<double>(clause.not_false);
      const double urgency = 1 / (size * size * size * size);
      for (const Literal literal : clause.literals) {
        scores_[literal] += urgency * (1 - holds_[literal ^ 1U]);
      }
    }
    return any;
  }

  [[nodiscard]] Literal best_literal() const {
    Literal best = 0;
    double best_score = 0;
    for (Literal plain = 0; plain < scores_.size(); plain += 2) {
      const double yes = scores_[plain];
      const double no = scores_[plain + 1];
      const double score = 1024 * yes * no + yes + no;
      if (score <= best_score) continue;
      best = plain + (no > yes ? 1 : 0);
      best_score = score;
    }
    return best;
  }

  std::vector<Clause> clauses_;
  std::vector<std::vector<std::size_t>> occurrences_;
  std::vector<std::uint8_t> holds_;
  std::vector<double> scores_;
  std::vector<Literal> trail_;
  std::vector<std::size_t> units_;
};

}  // namespace detail

inline SatResult solve_dpll(const Formula& formula, const DpllOptions& options = {}) {
  detail::require_memory("the solver", 70 * static_cast<double>(formula.variable_count()));
  return detail::Dpll(formula).solve(
      detail::checked("max_decisions", options.max_decisions, 0, detail::largest_total));
}

}  // namespace lode::inline LODE_ISA
