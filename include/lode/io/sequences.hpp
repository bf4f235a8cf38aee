// Reads FASTA and FASTQ a record at a time, wrapped over lines or not. Memory is that of one
// record.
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

namespace lode::inline LODE_ISA {

class SequenceReader {
 public:
  /// `in` must outlive the reader.
  explicit SequenceReader(std::istream& in) : reader_(in, {.longest_line = longest_sequence}) {}

  /// Moves to the next record. False at the end.
  bool next() {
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
    const char stop = marker == '>' ? '>' : '+';
    while (!peek().empty() && peek().front() != stop) append(take());
    if (marker == '@') skip_qualities();
    return true;
  }

  /// The header line without its marker.
  [[nodiscard]] std::string_view header() const { return header_; }
  /// The header up to its first blank.
  [[nodiscard]] std::string_view name() const {
    return header().substr(0, header_.find_first_of(" \t"));
  }
  [[nodiscard]] std::string_view sequence() const { return {sequence_.data(), sequence_.size()}; }
  [[nodiscard]] std::size_t records() const { return records_; }

 private:
  static constexpr std::size_t longest_sequence = std::size_t{8} << 30U;

  /// The next line, or nothing at the end.
  [[gnu::always_inline]] std::string_view peek() {
    if (lines_.empty()) lines_ = reader_.next();
    return lines_.empty() ? std::string_view() : detail::trimmed(lines_.front());
  }

  [[gnu::always_inline]] std::string_view take() {
    const std::string_view line = peek();
    lines_ = lines_.subspan(1);
    return line;
  }

  [[gnu::always_inline]] void append(std::string_view line) {
    if (line.front() == ';') return;
    if (sequence_.size() + line.size() > sequence_.capacity()) {
      if (sequence_.size() > longest_sequence)
        detail::fail("record ", records_, " is longer than the limit of 8 GiB");
      sequence_.reserve(4 * (sequence_.size() + line.size()));
    }
    sequence_ += line;
    // Some files print bases in groups of ten.
    if (line.find(' ') != std::string_view::npos)
      sequence_.erase(std::remove(sequence_.end() - std::ssize(line), sequence_.end(), ' '),
                      sequence_.end());
  }

  /// A line of qualities may itself start with @, so they are told by their number.
  void skip_qualities() {
    const bool has_plus = !peek().empty();
    if (has_plus) take();
    std::size_t qualities = 0;
    while (qualities < sequence_.size() && !peek().empty()) qualities += take().size();
    if (!has_plus || qualities != sequence_.size()) {
      detail::fail("record ", records_, ", ", detail::excerpt(name()), ", has ", sequence_.size(),
                   " bases and ", qualities, " qualities; it may be cut short");
    }
  }

  LineReader reader_;
  std::span<const std::string_view> lines_;
  std::string header_;
  std::string sequence_;
  std::size_t records_ = 0;
};

}  // namespace lode::inline LODE_ISA
