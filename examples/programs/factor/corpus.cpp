#include "factor/corpus.hpp"

#include <lode/io/ldac.hpp>
#include <lode/io/table_reader.hpp>
#include <lode/text/features.hpp>
#include <lode/text/stop_words.hpp>

#include "common/documents.hpp"
#include "common/readers.hpp"
#include "common/text.hpp"

#include <filesystem>
#include <locale>
#include <set>

namespace programs {
namespace {

struct Texts {
  void add(std::string_view text, std::string name) {
    bodies.emplace_back(text);
    names.push_back(std::move(name));
  }

  std::vector<std::string> bodies;
  std::vector<std::string> names;
};

/// Calls `visit(line, number)` for those that are not blank.
template <class Visit>
void for_each_line(Input& input, Visit visit) {
  lode::LineReader reader(input.stream(), {.keep_blank = true, .longest_line = 1 << 30});
  std::size_t number = 0;
  for (auto lines = reader.next(); !lines.empty(); lines = reader.next()) {
    for (const std::string_view line : lines) {
      ++number;
      if (!lode::detail::trimmed(line).empty()) visit(lode::detail::trimmed(line), number);
    }
  }
}

/// What lies within each pair of these tags.
std::vector<std::string_view> within_tags(std::string_view text, std::string_view tag) {
  const std::string open = formatted("<{}>", tag);
  const std::string close = formatted("</{}>", tag);
  std::vector<std::string_view> parts;
  for (std::size_t first = text.find(open); first != std::string_view::npos;
       first = text.find(open)) {
    text.remove_prefix(first + open.size());
    parts.push_back(text.substr(0, text.find(close)));
    text.remove_prefix(parts.back().size());
  }
  return parts;
}

void add_trec(std::string file, Texts& texts) {
  for (std::size_t at = 0; (at = file.find("&amp;", at)) != std::string::npos;)
    file.replace(at, 5, 5, ' ');
  for (const std::string_view document : within_tags(file, "DOC")) {
    const std::vector<std::string_view> numbers = within_tags(document, "DOCNO");
    texts.add({}, numbers.empty() ? std::to_string(texts.names.size() + 1)
                                  : std::string(lode::detail::trimmed(numbers[0])));
    for (const std::string_view part : within_tags(document, "TEXT")) {
      texts.bodies.back().append(part).push_back(' ');
    }
  }
}

void add_column(Input& input, const CorpusOptions& options, Texts& texts, Report& report) {
  lode::TableReader table = open_table(input.stream(), options.table);
  const std::size_t column = table.find_column(options.column);
  for (std::size_t row = 1; table.next_row(); ++row)
    texts.add(table.cells()[column], std::to_string(row));
  report.note(input.name(), table.notes());
}

bool starts_with_tag(std::string_view start) {
  return start.substr(std::min(start.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), start.size()))
      .starts_with("<DOC>");
}

/// In any alphabet, where `tokens` does only ASCII.
std::string lower_case(const std::string& word) {
  if (std::ranges::all_of(word, [](unsigned char c) { return c < 0x80; })) return word;
  static const std::locale unicode("C.UTF-8");
  std::wstring wide = std::filesystem::path(printable(word)).wstring();
  for (wchar_t& letter : wide) letter = std::tolower(letter, unicode);
  return std::filesystem::path(wide).string();
}

bool looks_like_counts(std::string_view start) {
  const std::string_view line = start.substr(0, start.find('\n'));
  return line.contains(':') && line.find_first_not_of("0123456789: \t\r") == std::string_view::npos;
}

Texts read_texts(const CorpusOptions& options, Report& report) {
  const std::vector<std::string> files = files_under(options.inputs);
  const bool one_file = options.inputs.size() == 1 && files == options.inputs;
  Texts texts;
  for (const std::string& file : files) {
    read_input(file, [&](Input& input) {
      if (!options.column.empty()) return add_column(input, options, texts, report);
      if (starts_with_tag(input.first_bytes())) return add_trec(read_text(input), texts);
      if (one_file && looks_like_counts(input.first_bytes())) {
        throw lode::Error(
            "these look like the word counts of LDA-C; give the words with --vocabulary");
      }
      if (one_file) {
        if (file.contains(".csv") || file.contains(".tsv")) {
          report.note(file, {"each whole line is a document; --column chooses one column"});
        }
        return for_each_line(input, [&](std::string_view line, std::size_t number) {
          texts.add(line, std::to_string(number));
        });
      }
      const std::string text = read_text(input);
      text.contains('\0') ? report.note(file, {"skipped, since it is not text"})
                          : texts.add(text, file);
    });
  }
  return texts;
}

}  // namespace

void CorpusOptions::add_to(Command& command) {
  command.inputs("PATH", 0, -1,
                 "Files or folders of documents. Of one file, or standard input, each line is one");
  command.option("-c,--column", &column, "Or the documents are this column of a table");
  command.input("--vocabulary", vocabulary,
                "Or PATH holds LDA-C counts, of these words, one a line");
  command.input("--stop-words", stop_words, "More words to leave out");
  command.flag("--all-words", all_words,
               "Keep common English words, numbers, and words in over 80% of the documents");
  command.optional("--min-documents", &min_documents,
                   "Leave out rarer words (default: 1 to 3, by the number of documents)");
  command.table_layout(table);
}

Corpus::Corpus(const CorpusOptions& options, Report& report)
    : source(options.inputs[0] == "-" ? "standard input" : options.inputs[0]) {
  if (options.vocabulary.empty()) {
    Texts texts = read_texts(options, report);
    if (std::ranges::all_of(texts.bodies, &std::string::empty))
      lode::detail::fail(source, ": there is no text");
    const lode::TextFeatures features = lode::detail::naming_source(
        {source}, [&] { return lode::fit_text_features(texts.bodies, {.tf_idf = false}); });
    counts = features.transform(texts.bodies, {options.threads});
    words.append_range(features.terms() | std::views::transform(lower_case));
    if (words != features.terms())
      keep(std::set(std::from_range, words) | std::ranges::to<std::vector>());
    names = std::move(texts.names);
    return;
  }
  if (options.inputs.size() > 1) throw lode::Error("--vocabulary takes one file of counts");
  read_input(options.vocabulary, [&](Input& input) {
    for_each_line(input, [&](std::string_view word, std::size_t number) {
      words.resize(number);
      words.back() = word;
    });
    if (words.empty()) throw lode::Error("there are no words");
  });
  counts = read_input(options.inputs[0], [&](Input& input) {
    return lode::read_ldac(input.stream(), {words.size()});
  });
}

std::vector<std::string> Corpus::telling_words(const CorpusOptions& options) const {
  std::set<std::string> unwanted;
  if (!options.stop_words.empty())
    unwanted.insert_range(lode::tokens(read_input(options.stop_words, read_text)) |
                          std::views::transform(lower_case));
  std::vector<std::int64_t> documents(words.size());
  for (Eigen::Index i = 0; i < counts.nonZeros(); ++i)
    ++documents.begin()[counts.innerIndexPtr()[i]];
  const std::int64_t all = counts.rows();
  const std::int64_t least = options.min_documents > 0
                                 ? options.min_documents
                                 : 1 + std::int64_t{all >= 50} + std::int64_t{all >= 1000};
  std::vector<std::string> kept;
  for (const auto& [word, count] : std::views::zip(words, documents)) {
    const bool common = lode::is_stop_word(word) || (all >= 50 && 5 * count > 4 * all);
    if (count >= least && !unwanted.contains(word) && (options.all_words || !common))
      kept.push_back(word);
  }
  if (kept.empty()) {
    lode::detail::fail(source,
                       ": every word is too common or too rare; see --all-words and "
                       "--min-documents. Words must have spaces between them");
  }
  std::ranges::sort(kept);
  kept.erase(std::ranges::unique(kept).begin(), kept.end());
  return kept;
}

void Corpus::keep(const std::vector<std::string>& wanted) {
  lode::detail::NameTable places;
  for (const std::string& word : wanted) places.number_of(word);
  std::vector<std::optional<std::uint32_t>> columns(words.size());
  std::ranges::transform(words, columns.begin(),
                         [&](const std::string& word) { return places.find(word); });
  std::vector<Eigen::Triplet<float>> entries;
  for (int row = 0; row < counts.rows(); ++row) {
    for (lode::SparseRows<float>::InnerIterator entry(counts, row); entry; ++entry) {
      if (const auto column = columns.begin()[entry.index()]) {
        entries.emplace_back(row, static_cast<int>(*column), entry.value());
      }
    }
  }
  counts.resize(counts.rows(), std::ssize(wanted));
  counts.setFromTriplets(entries.begin(), entries.end());
  words = wanted;
}

}  // namespace programs
