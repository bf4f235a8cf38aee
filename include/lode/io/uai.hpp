// Models and evidence in the format of the UAI inference competitions: numbers between any blanks
// and line ends, with the last variable of a table changing fastest.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/graphical/factor_graph.hpp>
#include <lode/io/detail/text_writer.hpp>
#include <lode/io/detail/word_reader.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <ostream>
#include <string_view>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {
namespace detail {

/// Words that run on from line to line. A # starts a comment.
class UaiWords {
 public:
  explicit UaiWords(std::istream& in) : words_(in) {}

  bool more() {
    return (!words_.rest().empty() && words_.rest()[0] != '#') || words_.next_content('#');
  }

  /// The reader, at the next word.
  WordReader& at(std::string_view what) {
    if (!more()) fail("the file ends early; expected ", what);
    return words_;
  }

  std::int64_t integer(std::string_view what, std::int64_t lowest,
                       std::int64_t highest = largest_count) {
    return at(what).integer(what, lowest, highest);
  }

 private:
  WordReader words_;
};

}  // namespace detail

/// The tables of a BAYES file become factors as they are.
inline FactorGraph read_uai(std::istream& in) {
  using namespace detail;
  UaiWords words(in);
  WordReader& first = words.at("MARKOV or BAYES");
  if (!is_one_of(first.word(), {"markov", "bayes"})) first.refuse("expected MARKOV or BAYES");
  const std::int64_t count = words.integer("the number of variables", 0);
  Integers sizes;
  while (std::ssize(sizes) < count) {
    sizes.push_back(words.integer("a number of states", 1, Variables::most_states));
  }
  Variables variables = Variables::of_sizes(sizes);

  std::vector<Factor> factors;
  for (std::int64_t left = words.integer("the number of factors", 0); left > 0; --left) {
    NamesOrNumbers& scope = factors.emplace_back().variables;
    for (std::int64_t arity = words.integer("a factor's number of variables", 0, 1000); arity > 0;
         --arity) {
      scope.emplace_back(words.integer("a variable", 0, count - 1));
    }
  }
  for (std::size_t f = 0; f < factors.size(); ++f) {
    const std::string name = concat("factor ", f);
    const double entries =
        joint_states(naming_source({name}, [&] { return variables.indices(factors[f].variables); }),
                     variables.sizes());
    WordReader& line = words.at("the number of entries of " + name);
    const std::int64_t given = line.integer("a number of entries", 0, largest_count);
    if (static_cast<double>(given) != entries) {
      line.refuse(name, " has ", given, " entries; expected ", entries);
    }
    for (Numbers& values = factors[f].values; std::ssize(values) < given;) {
      values.push_back(words.at("an entry").real("an entry"));
      if (values.back() < 0) line.refuse("an entry is ", values.back(), "; expected 0 or more");
    }
  }
  if (words.more()) words.at("").require_end();
  return {std::move(variables), factors};
}

inline FactorGraph read_uai(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_uai(in); });
}

/// A count and that many pairs of variable and state. The older form, which starts with a count of
/// cases, is read if that is 1.
inline Evidence read_uai_evidence(std::istream& in) {
  detail::UaiWords words(in);
  std::vector<std::int64_t> numbers;
  while (words.more()) numbers.push_back(words.integer("a number", 0));
  if (numbers.empty()) return {};
  if (numbers.size() % 2 == 0 && numbers[0] == 1) numbers.erase(numbers.begin());
  if (std::ssize(numbers) != 2 * numbers[0] + 1) {
    detail::fail("the evidence has ", numbers.size() - 1, " numbers after its count of ",
                 numbers[0], "; expected one case, with a variable and a state for each");
  }
  Evidence evidence;
  for (std::size_t i = 1; i < numbers.size(); i += 2) {
    evidence.emplace_back(numbers[i], numbers[i + 1]);
  }
  return evidence;
}

inline Evidence read_uai_evidence(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_uai_evidence(in); });
}

/// The format has no names.
inline void write_uai(const DiscreteModel& model, std::ostream& out) {
  detail::TextWriter text(out);
  const auto put_counted = [&](const auto& values, char after_count) {
    text.put(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) text.put(i == 0 ? after_count : ' ', values[i]);
    text.put('\n');
  };
  text.put(model.tables()->directed ? "BAYES\n" : "MARKOV\n");
  put_counted(model.variables().sizes(), '\n');
  text.put(model.factor_count(), '\n');
  for (const detail::FactorTable& factor : model.tables()->factors) put_counted(factor.scope, ' ');
  for (const detail::FactorTable& factor : model.tables()->factors) {
    text.put('\n');
    put_counted(factor.values, '\n');
  }
  text.flush();
}

inline void write_uai(const DiscreteModel& model, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& out) { write_uai(model, out); });
}

}  // namespace lode::inline LODE_ISA
