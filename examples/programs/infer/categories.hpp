// Numbers the texts of a column or a file, as people spell them.
#pragma once

#include <lode/core/name_table.hpp>

#include "common/text.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace programs {

/// Texts that `category_of` makes equal share a number, and keep their first spelling. Genotypes,
/// such as Aa and aaBb, stay apart.
class Categories {
 public:
  Categories() = default;
  explicit Categories(const std::vector<std::string>& known) {
    for (const std::string& name : known) number_of(name);
  }

  /// Adds the text if it is new.
  int number_of(std::string_view text) {
    const std::size_t spelling = spellings_.number_of(text);
    if (spelling == numbers_.size()) {
      const std::string folded = category_of(std::string(text));
      const std::size_t number = folded_.number_of(is_genotype(folded) ? text : folded);
      numbers_.push_back(static_cast<int>(number));
      if (number == names_.size()) {
        names_.emplace_back(text);
      } else if (notes_.empty()) {
        notes_.push_back(lode::detail::concat(
            "texts that differ only in letter case are taken as one, such as ",
            lode::detail::excerpt(names_[number]), " and ", lode::detail::excerpt(text)));
      }
    }
    return numbers_[spelling];
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  static bool is_genotype(std::string_view folded) {
    while (folded.size() >= 2 && folded[0] == folded[1]) folded.remove_prefix(2);
    return folded.empty();
  }

  std::vector<std::string> notes_;
  lode::detail::NameTable spellings_;
  lode::detail::NameTable folded_;
  std::vector<int> numbers_;  ///< Of each spelling.
  std::vector<std::string> names_;
};

}  // namespace programs
