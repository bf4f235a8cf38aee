#include "learn/encoder.hpp"

#include "common/text.hpp"

#include <algorithm>

namespace programs {
namespace {

/// Pixels and the like share a range. Scaling each by its own spread would magnify those that
/// hardly vary.
bool share_one_range(const lode::Matrix<double>& numbers) {
  Eigen::RowVectorXd highest = numbers.row(0);
  for (const auto row : numbers.rowwise()) highest = highest.cwiseMax(row);
  return numbers.cols() >= 16 &&
         2 * (highest.array() == highest.maxCoeff()).count() > numbers.cols();
}

lode::Standardizer scaling_of(const lode::Matrix<double>& numbers, bool scale,
                              lode::Integer threads) {
  if (!scale) return {Eigen::VectorXd::Zero(numbers.cols()), Eigen::VectorXd::Ones(numbers.cols())};
  lode::Standardizer scaling = lode::fit_standardizer(numbers, {.threads = threads});
  if (share_one_range(numbers)) scaling.scales.setConstant(scaling.scales.minCoeff());
  return scaling;
}

}  // namespace

Encoder Encoder::fit(const Dataset& data, bool scale, const lode::TextOptions& text_options,
                     lode::Integer threads) {
  Encoder encoder;
  if (data.numbers.size() > 0) encoder.scaling = scaling_of(data.numbers, scale, threads);
  for (const std::vector<std::string>& column : data.categories) {
    lode::detail::NameTable values;
    for (const std::string& cell : column) values.number_of(category_of(cell));
    std::ranges::sort(encoder.categories.emplace_back(values.names()));
  }
  if (!data.texts.empty()) encoder.text = lode::fit_text_features(data.texts, text_options);
  return encoder;
}

Features Encoder::encode(const Dataset& data, lode::Integer threads,
                         std::vector<std::string>& notes) const {
  using lode::detail::row_of;
  if (data.sparse.size() > 0) return data.sparse;
  lode::detail::require_saved(data.numbers.cols() == scaling.scales.size() &&
                              data.categories.size() == categories.size());
  auto width = static_cast<std::size_t>(scaling.scales.size());
  for (const std::vector<std::string>& values : categories) width += values.size();
  lode::detail::require_memory("the features", 4 * static_cast<double>(data.rows * width));
  lode::Matrix<float> dense(data.rows, width);
  lode::detail::prefer_huge_pages(dense.data(), 4 * data.rows * width);
  for (std::size_t i = 0; i < data.rows && data.numbers.size() > 0; ++i) {
    scaling.transform_row(&data.numbers(lode::detail::signed_size(i), 0), row_of(dense, i));
  }
  dense.rightCols(dense.cols() - scaling.scales.size()).setZero();
  Eigen::Index first = scaling.scales.size();
  for (std::size_t j = 0; j < categories.size(); first += std::ssize(categories[j++])) {
    std::vector<std::string_view> unknown;
    for (std::size_t i = 0; i < data.rows; ++i) {
      const auto found =
          std::ranges::equal_range(categories[j], category_of(data.categories[j][i]));
      if (found.empty()) unknown.emplace_back(data.categories[j][i]);
      if (!found.empty()) row_of(dense, i)[first + (found.begin() - categories[j].begin())] = 1;
    }
    if (unknown.empty()) continue;
    notes.push_back(formatted("cells with a category that training did not see, such as {}: {}",
                              lode::detail::excerpt(unknown[0]), unknown.size()));
  }
  if (data.texts.empty()) return dense;

  lode::SparseRows<float> words = text.transform(data.texts, {threads});
  if (width == 0) return words;
  const auto of_words = lode::detail::samples_of<float>(words, 1);
  lode::detail::SparseBuilder<float> both;
  for (std::size_t i = 0; i < data.rows; both.end_row(), ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      if (row_of(dense, i)[j] != 0) both.add(j, row_of(dense, i)[j]);
    }
    of_words.for_each_entry(i, [&](std::size_t j, float value) { both.add(width + j, value); });
  }
  return both.matrix(width + text.columns());
}

std::size_t unify_spellings(std::vector<std::string>& labels, std::span<const std::string> known) {
  lode::detail::NameTable keys;
  std::vector<std::string> spellings;
  const auto spelling_of = [&](const std::string& label) -> const std::string& {
    const std::size_t number = keys.number_of(category_of(label));
    if (number == spellings.size()) spellings.push_back(label);
    return spellings[number];
  };
  for (const std::string& label : known) spelling_of(label);
  std::size_t changed = 0;
  for (std::string& label : labels) {
    const std::string& usual = spelling_of(label);
    if (usual == label) continue;
    label = usual;
    ++changed;
  }
  return changed;
}

}  // namespace programs
