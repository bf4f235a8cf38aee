// Turns a dataset into features: scaled numbers, a column for each category, and tf-idf of any
// text.
#pragma once

#include <lode/learn/standardizer.hpp>
#include <lode/text/features.hpp>

#include "learn/dataset.hpp"

#include <span>
#include <string>
#include <variant>
#include <vector>

namespace programs {

using Features = std::variant<lode::Matrix<float>, lode::SparseRows<float>>;

struct Encoder {
  static Encoder fit(const Dataset& data, bool scale, const lode::TextOptions& text_options,
                     lode::Integer threads);

  /// Adds to `notes` any categories that are new.
  [[nodiscard]] Features encode(const Dataset& data, lode::Integer threads,
                                std::vector<std::string>& notes) const;

  lode::Standardizer scaling;
  std::vector<std::vector<std::string>>
      categories;  ///< For each column, its values in lower case, sorted.
  lode::TextFeatures text;
};

/// Gives labels that differ only in letter case the first spelling among `known` and themselves.
/// Single letters stay as they are. Returns how many changed.
std::size_t unify_spellings(std::vector<std::string>& labels,
                            std::span<const std::string> known = {});

}  // namespace programs
