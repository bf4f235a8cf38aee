// Reads the sketches that `mash info -d` prints.
//
// That is JSON, except that Mash does not escape quotes in names. So this follows the known keys in
// their order, and is not a general parser.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/file.hpp>
#include <lode/sketch/genome.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

class MashDump {
 public:
  explicit MashDump(std::string_view text) : rest_(text) {}

  /// Moves to the value of the next `key`. False if there is none.
  bool find(std::string_view key) {
    const std::string quoted = concat('"', key, '"');
    for (std::size_t at = rest_.find(quoted); at != std::string_view::npos;
         at = rest_.find(quoted)) {
      rest_.remove_prefix(at + quoted.size());
      if (skip(':')) return true;
    }
    return false;
  }

  MashDump& at(std::string_view key) {
    if (!find(key)) fail('"', key, "\" is missing; expected the output of mash info -d");
    return *this;
  }

  bool skip(char wanted) {
    skip_space();
    const bool found = rest_.starts_with(wanted);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  bool is(std::string_view value) {
    skip_space();
    return rest_.starts_with(value);
  }

  std::uint64_t number() {
    skip_space();
    std::uint64_t value = 0;
    const auto [end, code] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (code != std::errc{}) fail("found ", excerpt(rest_), "; expected a whole number");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  /// A string that ends at the last quote before `next_key`.
  std::string text_before(std::string_view next_key) {
    skip('"');
    const std::string_view value = rest_.substr(0, rest_.find(concat('"', next_key, '"')));
    return std::string(value.substr(0, value.rfind('"')));
  }

  std::vector<std::uint64_t> numbers() {
    std::vector<std::uint64_t> values;
    if (!skip('[')) fail("found ", excerpt(rest_), "; expected a list");
    for (; !skip(']'); skip(',')) values.push_back(number());
    return values;
  }

  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }

  /// What is left, without white space.
  [[nodiscard]] std::string remainder() const {
    std::string text(rest_);
    std::erase_if(text, [](char c) { return c <= ' '; });
    return text;
  }

 private:
  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view rest_;
};

inline void append_mash_dump(std::string_view text, std::vector<MashSketch>& sketches) {
  const auto setting = [&](std::string_view key) { return MashDump(text).at(key); };
  if (!setting("alphabet").is("\"ACGT\"") || !setting("canonical").is("true") ||
      !setting("preserveCase").is("false") || !setting("hashType").is("\"MurmurHash3_x64_128\"")) {
    fail(
        "the sketches are not of canonical, case-folded DNA k-mers under MurmurHash3_x64_128, "
        "which is all that lode compares");
  }
  const GenomeSketchOptions options{.k = setting("kmer").number(),
                                    .size = setting("sketchSize").number(),
                                    .seed = setting("hashSeed").number()};
  const std::size_t before = sketches.size();
  MashDump dump = setting("sketches");
  while (dump.find("name")) {
    std::string name = dump.text_before("length");
    const std::uint64_t length = dump.at("length").number();
    sketches.push_back(MashSketch::from_hashes(dump.at("hashes").numbers(), length, options));
    sketches.back().set_name(std::move(name));
  }
  if (!dump.remainder().ends_with(sketches.size() == before ? "[]}" : "}]}")) {
    fail("the list of sketches is cut short");
  }
}

}  // namespace detail

/// Several dumps may follow each other, each with its own settings.
inline std::vector<MashSketch> read_mash_json(std::istream& in) {
  const std::string text = detail::read_rest(in);
  std::vector<MashSketch> sketches;
  std::string_view rest = text;
  do {
    detail::MashDump ahead(rest);
    const bool another = ahead.find("kmer") && ahead.find("kmer");
    const std::size_t length =
        another ? rest.rfind('{', rest.size() - ahead.bytes_left()) : rest.size();
    detail::append_mash_dump(rest.substr(0, length), sketches);
    rest.remove_prefix(std::min(length, rest.size()));
  } while (!rest.empty());
  return sketches;
}

inline std::vector<MashSketch> read_mash_json(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& in) { return read_mash_json(in); });
}

}  // namespace lode::inline LODE_ISA
