// The DIMACS CNF format, also with the closing lines that SATLIB adds.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/io/detail/text_writer.hpp>
#include <lode/io/detail/word_reader.hpp>
#include <lode/sat/formula.hpp>

#include <filesystem>
#include <istream>
#include <ostream>
#include <vector>

namespace lode::inline LODE_ISA {

inline Formula read_dimacs(std::istream& in) {
  using namespace detail;
  WordReader words(in);
  if (!words.next_content('c')) fail("the file is empty; expected \"p cnf VARIABLES CLAUSES\"");
  if (words.word() != "p" || !equal_ignoring_case(words.word(), "cnf")) {
    words.refuse("expected \"p cnf VARIABLES CLAUSES\"");
  }
  const std::int64_t variables = words.integer("the number of variables", 0, largest_count);
  const std::int64_t clauses = words.integer("the number of clauses", 0, largest_count);
  words.require_end();

  Formula formula(variables);
  std::vector<int> clause;
  while (words.next_content('c') && words.rest() != "%") {
    while (!words.rest().empty()) {
      if (std::cmp_equal(formula.clause_count(), clauses)) {
        words.refuse("there are more than the ", clauses, " clauses that the header gives");
      }
      clause.push_back(static_cast<int>(words.integer("a literal", -variables, variables)));
      if (clause.back() != 0) continue;
      formula.add_clause(std::span(clause).first(clause.size() - 1));
      clause.clear();
    }
  }
  if (!clause.empty()) words.refuse("the last clause is cut short; expected it to end with 0");
  if (std::cmp_less(formula.clause_count(), clauses)) {
    words.refuse("the file ends after ", formula.clause_count(), " of its ", clauses, " clauses");
  }
  return formula;
}

inline Formula read_dimacs(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_dimacs(in); });
}

inline void write_dimacs(const Formula& formula, std::ostream& out) {
  detail::TextWriter text(out);
  text.put("p cnf ", formula.variable_count(), ' ', formula.clause_count(), '\n');
  for (std::size_t i = 0; i < formula.clause_count(); ++i) {
    for (const int literal : formula.clause(i)) text.put(literal, ' ');
    text.put("0\n");
  }
  text.flush();
}

inline void write_dimacs(const Formula& formula, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { write_dimacs(formula, out); });
}

}  // namespace lode::inline LODE_ISA
