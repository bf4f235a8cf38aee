#include <lode/io/dimacs.hpp>
#include <lode/sat.hpp>

#include "support/test.hpp"

#include <map>

using lode::SatOutcome;

namespace {

bool satisfiable_by_enumeration(const lode::Formula& formula) {
  std::vector<bool> values(formula.variable_count());
  for (std::size_t bits = 0; bits < 1U << values.size(); ++bits) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = (bits >> i & 1U) == 1;
    if (formula.is_satisfied_by(values)) return true;
  }
  return false;
}

lode::Formula parsed(const std::string& text) {
  std::istringstream in(text);
  return lode::read_dimacs(in);
}

}  // namespace

TEST_CASE("DPLL agrees with enumeration, with repeated and opposite literals too") {
  int satisfiable = 0;
  for (int seed = 0; seed < 1000; ++seed) {
    lode::Random random(seed);
    lode::Formula formula(1 + seed % 9);
    for (std::uint64_t left = random.below(4 * formula.variable_count()); left > 0; --left) {
      std::vector<int> clause(1 + random.below(4));
      for (int& literal : clause) {
        literal = static_cast<int>(1 + random.below(formula.variable_count())) *
                  (random.below(2) == 0 ? 1 : -1);
      }
      formula.add_clause(clause);
    }
    const lode::SatResult result = lode::solve_dpll(formula);
    const bool expected = satisfiable_by_enumeration(formula);
    CHECK(result.outcome == (expected ? SatOutcome::satisfiable : SatOutcome::unsatisfiable));
    CHECK((!expected || formula.is_satisfied_by(result.values)));
    satisfiable += expected ? 1 : 0;
  }
  CHECK(satisfiable == Approx(500).margin(300));
}

TEST_CASE("an empty clause is false, an empty formula true, and a limit leaves it undecided") {
  CHECK(lode::solve_dpll(parsed("p cnf 1 1\n0\n")).outcome == SatOutcome::unsatisfiable);
  CHECK(lode::solve_dpll(lode::Formula()).outcome == SatOutcome::satisfiable);
  CHECK(lode::solve_dpll(lode::random_sat(200, 860), {.max_decisions = 3}).outcome ==
        SatOutcome::undecided);
}

TEST_CASE("random clauses are uniform over distinct variables and their signs") {
  const lode::Formula formula = lode::random_sat(3, 24'000, {.k = 2});
  std::map<std::pair<int, int>, int> counts;
  for (std::size_t i = 0; i < formula.clause_count(); ++i) {
    ++counts[{formula.clause(i)[0], formula.clause(i)[1]}];
  }
  CHECK(counts.size() == 24);
  for (const auto& [clause, count] : counts) CHECK(count == Approx(1000).margin(140));
  CHECK_ERROR("k is 3", lode::random_sat(2, 1));
  CHECK_ERROR("a literal is 3", lode::Formula(2).add_clause({1, 3}));
}

TEST_CASE("DIMACS files come back as written, and faults name their line") {
  const lode::Formula formula = lode::random_sat(50, 200);
  std::ostringstream out;
  lode::write_dimacs(formula, out);
  CHECK(parsed(out.str()) == formula);
  CHECK(parsed("c note\r\n\r\np  cnf 2 2\r\n1\r\n-2 0 2\t0\r\n%\r\n0\r\n") ==
        parsed("p cnf 2 2\n1 -2 0\n2 0"));
  CHECK_ERROR("line 2", parsed("p cnf 2 1\n1 3 0\n"));
  CHECK_ERROR("cut short", parsed("p cnf 2 1\n1 2\n"));
  CHECK_ERROR("1 of its 2 clauses", parsed("p cnf 2 2\n1 2 0\n"));
  CHECK_ERROR("line 3: there are more", parsed("p cnf 2 1\n1 0\n2 0\n"));
  CHECK_ERROR("p cnf", parsed("1 2 0\n"));
}

TEST_CASE("SATLIB's formulas are decided as their names say", "[data]") {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test::data_path("sat"))) {
    INFO(entry.path());
    const lode::Formula formula = lode::read_dimacs(entry.path());
    const lode::SatResult result = lode::solve_dpll(formula);
    const bool expected = entry.path().filename().string().starts_with("uf");
    CHECK(result.outcome == (expected ? SatOutcome::satisfiable : SatOutcome::unsatisfiable));
    CHECK((!expected || formula.is_satisfied_by(result.values)));
    ++files;
  }
  CHECK(files == 13);
}
