// Reads FASTA and FASTQ a record at a time, wrapped over lines or not.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/memory.hpp>
#include <lode/io/lines.hpp>

#include <algorithm>
#include <cstddef>
#include <istream>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace lode::inline LODE_ISA {

class SequenceReader {
 public:
  /// `in` must outlive the reader.
  explicit SequenceReader(std::istream& in) : reader_(in, {.longest_line = longest_sequence}) {}

  /// Moves to the next record. False at the end.
  bool next() {
    return read_record([] {});
  }

  /// Reads the next record into a genome sketch a piece at a time, so that even a chromosome takes
  /// little memory. `sequence()` is then only its end.
  template <class Sketch>
    requires requires(Sketch sketch) { sketch.continue_sequence(std::string_view()); }
  bool next_into(Sketch& sketch) {
    bool continued = false;
    const auto insert = [&] {
      std::exchange(continued, true) ? sketch.continue_sequence(sequence())
                                     : sketch.insert_sequence(sequence());
    };
    const bool found = read_record([&] {
      if (sequence_.size() < sketch.k()) return;
      insert();
      sequence_.erase(0, sequence_.size() - (sketch.k() - 1));
    });
    if (found) insert();
    return found;
  }

  /// The header line without its marker.
  [[nodiscard]] std::string_view header() const { return header_; }
  /// The header up to its first blank.
  [[nodiscard]] std::string_view name() const {
    return header().substr(0, header_.find_first_of(" \t"));
  }
  [[nodiscard]] std::string_view sequence() const { return sequence_; }
  [[nodiscard]] std::size_t records() const { return records_; }

 private:
  static constexpr std::size_t longest_sequence = std::size_t{8} << 30U;

  /// `after_piece()` runs now and then, and may shorten the sequence.
  template <class AfterPiece>
  bool read_record(AfterPiece after_piece) {
    while (peek().starts_with(';')) take();
    if (peek().empty()) return false;
    const char marker = peek().front();
    if (marker != '>' && marker != '@') {
      detail::fail("record ", records_ + 1, " starts with ", detail::excerpt(peek()),
                   "; expected FASTA's > or FASTQ's @");
    }
    ++records_;
    header_ = detail::trimmed(take().substr(1));
    sequence_.clear();
    bases_ = 0;
    const char stop = marker == '>' ? '>' : '+';
    std::size_t piece = 0;
    for (std::string_view line = peek(); !line.empty() && line.front() != stop; line = peek()) {
      lines_ = lines_.subspan(1);
      if (line.front() != ';') sequence_ += line;
      if (sequence_.size() - piece < 65'536) continue;
      close_piece(piece);
      after_piece();
      piece = sequence_.size();
    }
    close_piece(piece);
    if (marker == '@') skip_qualities();
    return true;
  }

  /// The next line, or nothing at the end.
  [[gnu::always_inline]] std::string_view peek() {
    if (lines_.empty()) lines_ = reader_.next();
    if (lines_.empty()) return {};
    const std::string_view line = lines_.front();
    return line.front() > ' ' && line.back() > ' ' ? line : detail::trimmed(line);
  }

  [[gnu::always_inline]] std::string_view take() {
    const std::string_view line = peek();
    lines_ = lines_.subspan(1);
    return line;
  }

  /// Counts the bases from `first` on. Some files print them in groups of ten, with spaces between.
  void close_piece(std::size_t first) {
    if (const std::size_t space = sequence_.find(' ', first); space != std::string::npos) {
      sequence_.erase(
          std::remove(sequence_.begin() + static_cast<std::ptrdiff_t>(space), sequence_.end(), ' '),
          sequence_.end());
    }
    if (sequence_.size() > longest_sequence) {
      detail::fail("record ", records_, " is longer than the limit of 8 GiB");
    }
    bases_ += sequence_.size() - first;
  }

  /// A line of qualities may itself start with @, so they are told by their number.
  void skip_qualities() {
    const bool has_plus = !peek().empty();
    if (has_plus) take();
    std::size_t qualities = 0;
    while (qualities < bases_ && !peek().empty()) qualities += take().size();
    if (!has_plus || qualities != bases_) {
      detail::fail("record ", records_, ", ", detail::excerpt(name()), ", has ", bases_,
                   " bases and ", qualities, " qualities; it may be cut short");
    }
  }

  LineReader reader_;
  std::span<const std::string_view> lines_;
  std::string header_;
  std::string sequence_;
  std::size_t bases_ = 0;
  std::size_t records_ = 0;
};

}  // namespace lode::inline LODE_ISA
