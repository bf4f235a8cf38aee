// Documents as word counts: from a folder, lines, a table's column, TREC tags, or LDA-C.
#pragma once

#include <lode/linalg/samples.hpp>

#include "common/report.hpp"
#include "factor/commands.hpp"

#include <string>
#include <vector>

namespace programs {

struct CorpusOptions : FactorOptions {
  void add_to(Command& command);

  std::string column;
  std::string vocabulary;
  std::string stop_words;
  bool all_words = false;
  std::int64_t min_documents = 0;
};

struct Corpus {
  Corpus(const CorpusOptions& options, Report& report);

  /// The words that are neither stop words, nor too rare, nor too common.
  [[nodiscard]] std::vector<std::string> telling_words(const CorpusOptions& options) const;
  /// Leaves a column for each of these words.
  void keep(const std::vector<std::string>& wanted);

  std::string source;
  lode::SparseRows<float> counts;
  std::vector<std::string> words;
  std::vector<std::string> names;  ///< Of the documents.
};

}  // namespace programs
