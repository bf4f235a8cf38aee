// Numbers the texts of a column or a file, as people spell them.
#pragma once

#include <lode/core/name_table.hpp>

#include "common/text.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace programs {

/// Texts that `category_of` makes equal share a number, and keep their first spelling.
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
      numbers_.push_back(static_cast<int>(folded_.number_of(category_of(std::string(text)))));
      if (folded_.size() > names_.size()) names_.emplace_back(text);
    }
    return numbers_[spelling];
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  lode::detail::NameTable spellings_;
  lode::detail::NameTable folded_;
  std::vector<int> numbers_;  ///< Of each spelling.
  std::vector<std::string> names_;
};

}  // namespace programs
