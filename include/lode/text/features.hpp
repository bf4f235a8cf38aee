// Documents as sparse rows with a column for each term: its count, or its tf-idf weight.
//
// The weight is count * (1 + ln((1 + documents) / (1 + documents with the term))), and each row is
// then scaled to length 1. Terms get their columns from a vocabulary, or from their hashes.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/name_table.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/linalg/samples.hpp>
#include <lode/text/tokens.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

struct TextOptions {
  bool tf_idf = true;
  Integer ngrams = 1;         ///< Runs of up to this many words are terms.
  Integer min_documents = 1;  ///< Rarer terms are left out.
  Integer hashing_bits = 0;   ///< Above 0, terms share 2^bits columns and no vocabulary is kept.
  /// Terms to ignore, such as `is_stop_word`.
  std::function<bool(std::string_view)> leave_out = {};
};

class TextFeatures {
 public:
  TextFeatures() = default;

  template <Documents Texts>
  TextFeatures(const Texts& documents, const TextOptions& options)
      : normalise_(options.tf_idf),
        ngrams_(detail::checked("ngrams", options.ngrams, 1, 8)),
        hashed_(detail::checked("hashing_bits", options.hashing_bits, 0, 28) > 0) {
    const std::size_t least = detail::checked("min_documents", options.min_documents, 1);
    if (hashed_ && options.leave_out)
      detail::fail("leave_out needs a vocabulary; expected no hashing_bits");
    struct Tally {
      std::uint32_t documents = 0;
      std::uint32_t last = 0;
    };
    std::vector<Tally> tallies(hashed_ ? std::size_t{1} << options.hashing_bits : 0);
    detail::checked("the number of documents", std::ranges::ssize(documents), 0);
    detail::NameTable seen;
    std::uint32_t count = 0;
    for (const auto& document : documents) {
      ++count;
      detail::for_each_term(document, ngrams_, [&](std::string_view term) {
        const std::size_t column =
            hashed_ ? detail::xxh3(term, 0) & (tallies.size() - 1) : seen.number_of(term);
        if (column == tallies.size()) tallies.emplace_back();
        tallies[column].documents += std::exchange(tallies[column].last, count) != count ? 1U : 0U;
      });
    }
    for (std::size_t column = 0; column < tallies.size(); ++column) {
      const std::uint32_t with_term = tallies[column].documents;
      if (!hashed_ && with_term < least) continue;
      if (options.leave_out && options.leave_out(seen.names()[column])) continue;
      if (!hashed_) vocabulary_.number_of(seen.names()[column]);
      const double weight = options.tf_idf ? 1 + std::log((1.0 + count) / (1.0 + with_term)) : 1;
      weights_.push_back(least > 1 && with_term < least ? 0 : static_cast<float>(weight));
    }
    if (weights_.empty()) {
      detail::fail("no word is in ", least, " or more of the ", count, " documents");
    }
  }

  [[nodiscard]] std::size_t columns() const { return weights_.size(); }
  /// The term of each column, in order of first appearance. Empty with hashing.
  [[nodiscard]] const std::vector<std::string>& terms() const { return vocabulary_.names(); }

  /// Terms outside the vocabulary are left out.
  template <Documents Texts>
  [[nodiscard]] SparseRows<float> transform(const Texts& documents,
                                            const PredictOptions& options = {}) const {
    using namespace detail;
    require_fitted(columns() > 0);
    const Blocks blocks{std::ranges::size(documents), 256};
    std::vector<SparseBuilder<float>> parts(blocks.count());
    parallel_for(parts.size(), choose_threads(options.threads, parts.size()),
                 [&](std::size_t block, std::size_t /*worker*/) {
                   std::vector<std::uint32_t> found;
                   SparseBuilder<float> part;
                   for (std::size_t i = blocks[block].first; i < blocks[block].end(); ++i) {
                     add_row(std::ranges::begin(documents)[signed_size(i)], found, part);
                   }
                   parts[block] = std::move(part);
                 });
    SparseBuilder<float> all;
    for (SparseBuilder<float>& part : parts) all.append(std::exchange(part, {}));
    return all.matrix(columns());
  }

  [[nodiscard]] Eigen::SparseVector<float> transform(std::string_view document) const {
    return transform(std::array{document}).row(0).transpose();
  }

  static SavedType saved_type() { return {.kind = "text-features"}; }

  void write(ByteWriter& out) const {
    detail::write_values(out, normalise_, ngrams_, hashed_, terms());
    out.put_counted<float>(weights_);
  }

  static TextFeatures read(ByteReader& in, std::uint16_t /*version*/) {
    TextFeatures features;
    std::vector<std::string> terms;
    detail::read_values(in, features.normalise_, features.ngrams_, features.hashed_, terms);
    for (const std::string& term : terms) features.vocabulary_.number_of(term);
    features.weights_ = in.get_counted<float>();
    detail::require_saved(features.hashed_ ? features.columns() > 0
                                           : features.terms().size() == features.columns());
    return features;
  }

 private:
  void add_row(std::string_view document, std::vector<std::uint32_t>& found,
               detail::SparseBuilder<float>& rows) const {
    found.clear();
    detail::for_each_term(document, ngrams_, [&](std::string_view term) {
      const auto column = hashed_
                              ? static_cast<std::uint32_t>(detail::xxh3(term, 0) & (columns() - 1))
                              : vocabulary_.find(term);
      if (column && weights_[*column] > 0) found.push_back(*column);
    });
    std::ranges::sort(found);
    double squares = 0;
    for (std::size_t first = 0, end = 0; first < found.size(); first = end) {
      while (end < found.size() && found[end] == found[first]) ++end;
      rows.add(found[first], static_cast<float>(end - first) * weights_[found[first]]);
      squares += rows.values.back() * rows.values.back();
    }
    for (float& value :
         std::span(rows.values).subspan(static_cast<std::size_t>(rows.starts.back()))) {
      if (normalise_) value /= static_cast<float>(std::sqrt(squares));
    }
    rows.end_row();
  }

  bool normalise_ = false;
  std::size_t ngrams_ = 1;
  bool hashed_ = false;
  detail::NameTable vocabulary_;
  std::vector<float> weights_;
};

template <Documents Texts>
TextFeatures fit_text_features(const Texts& documents, const TextOptions& options = {}) {
  return {documents, options};
}

}  // namespace lode::inline LODE_ISA
