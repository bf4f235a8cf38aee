// Parses the plain rows of a table ahead of its reader, on several threads.
//
// Each thread starts after some line end, which may turn out to lie inside a quote. So a run of
// rows counts only if the reader arrives at its first byte. The reader takes all else a row at a
// time.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>
#include <lode/io/detail/plain_rows.hpp>
#include <lode/io/detail/records.hpp>
#include <lode/io/detail/text_window.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct RowFormat {
  char separator;
  std::string_view decimal_marks;  ///< One for each column.
  std::span<const std::size_t> numbers;
  std::span<const std::size_t> texts;
};

/// Plain rows that follow each other in the text.
struct RowRun {
  std::size_t position = 0;
  std::size_t first_row = 0;  ///< In its piece.
  std::size_t rows = 0;
  std::size_t bytes = 0;
  std::size_t lines = 0;
};

template <Real Scalar>
struct alignas(cache_line) ParsedPiece {
  /// Takes the records that start from `first` to before `end` in the window's text.
  void parse(const TextWindow& window, std::size_t first, std::size_t end, RowFormat format) {
    const std::string_view text = window.text();
    RecordSplitter splitter(format.separator);
    runs.clear();
    texts.clear();
    RowRun run{window.position() + first};
    std::size_t rows = 0;
    for (std::size_t offset = first; offset < end; offset += splitter.bytes()) {
      if (splitter.split(text.substr(offset), false) != RecordSplitter::Outcome::record) break;
      if (add_row(splitter.cells(), format, rows)) [[likely]] {
        ++rows;
        ++run.rows;
        run.bytes += splitter.bytes();
        run.lines += splitter.lines();
      } else {
        if (run.rows > 0) runs.push_back(run);
        run = {window.position() + offset + splitter.bytes(), rows};
      }
    }
    if (run.rows > 0) runs.push_back(run);
  }

  [[gnu::always_inline]] bool add_row(Cells cells, RowFormat format, std::size_t row) {
    if (!is_plain_row(cells, format.decimal_marks.size())) return false;
    const std::size_t width = format.numbers.size();
    if (values.size() < (row + 1) * width) values.resize(2 * (row + 1) * width);
    Scalar* to = values.data() + row * width;
    for (const std::size_t column : format.numbers) {
      double value = 0;
      if (!parse_cell(cells[column], format.decimal_marks[column], value) ||
          overflows<Scalar>(value)) {
        return false;
      }
      *to++ = static_cast<Scalar>(value);
    }
    for (const std::size_t column : format.texts) texts.emplace_back(trimmed(cells[column]));
    return true;
  }

  std::vector<RowRun> runs;
  Buffer<Scalar> values;
  std::vector<std::string> texts;
};

template <Real Scalar>
class RowsAhead {
 public:
  struct Taken {
    std::size_t rows = 0;
    const Scalar* values = nullptr;
    std::string* texts = nullptr;
  };

  /// Up to `most` rows from where the reader stands, if they are plain. The window and the line's
  /// number move on by whole runs, so the reader must go on asking until there are none.
  Taken take(std::size_t most, TextWindow& window, std::size_t& line, RowFormat format,
             Integer threads) {
    if (open_.rows == 0) {
      if (window.position() >= parsed_to_) parse_more(window, line, format, threads);
      if (!open_run_at(window.position())) return {};
      window.consume(open_.bytes);
      line += open_.lines;
    }
    ParsedPiece<Scalar>& piece = pieces_[piece_];
    const Taken taken{std::min(most, open_.rows),
                      piece.values.data() + open_.first_row * format.numbers.size(),
                      piece.texts.data() + open_.first_row * format.texts.size()};
    open_.first_row += taken.rows;
    open_.rows -= taken.rows;
    return taken;
  }

 private:
  static constexpr std::size_t piece_bytes = std::size_t{1} << 15U;

  void parse_more(TextWindow& window, std::size_t line, RowFormat format, Integer threads) {
    const std::size_t workers =
        choose_threads(threads, window.complete() ? window.text().size() / piece_bytes : 16);
    if (!window.complete() && window.text().size() < 8 * workers * piece_bytes) {
      window.read_more(line, 16 * workers * piece_bytes);
    }
    const std::string_view text = window.text();
    const auto start = [&](std::size_t piece) {
      if (piece == 0) return piece;
      // The search stays inside the piece, or a very long line would be searched again and again.
      const std::size_t first = std::min(piece * piece_bytes, text.size());
      const std::size_t line_end = text.substr(first, piece_bytes).find_first_of("\r\n");
      if (line_end == std::string_view::npos) return text.size();
      return std::min(
          first + line_end + (text.substr(first + line_end).starts_with("\r\n") ? 2 : 1),
          text.size());
    };
    pieces_.resize(divide_up(text.size(), piece_bytes));
    parallel_for(pieces_.size(), workers, [&](std::size_t piece, std::size_t /*worker*/) {
      const std::size_t first = start(piece);
      const std::size_t end = std::min((piece + 1) * piece_bytes + 1, text.size());
      pieces_[piece].parse(window, first, end, format);
    });
    parsed_to_ = window.position() + text.size();
    piece_ = 0;
    next_run_ = 0;
  }

  bool open_run_at(std::size_t position) {
    for (; piece_ < pieces_.size(); ++piece_, next_run_ = 0) {
      for (const std::vector<RowRun>& runs = pieces_[piece_].runs; next_run_ < runs.size();
           ++next_run_) {
        if (runs[next_run_].position > position) return false;
        if (runs[next_run_].position < position) continue;
        open_ = runs[next_run_];
        return true;
      }
    }
    return false;
  }

  std::vector<ParsedPiece<Scalar>> pieces_;
  std::size_t parsed_to_ = 0;
  std::size_t piece_ = 0;
  std::size_t next_run_ = 0;
  RowRun open_;
};

}  // namespace lode::inline LODE_ISA::detail
