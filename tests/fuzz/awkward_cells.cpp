// Random bytes seldom make a number at the edge of its range. So half of the mutations replace a
// whole cell of the text, or every cell that equals it.
#include <lode/core/random.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace {

constexpr std::array<std::string_view, 30> awkward_cells{"",
                                                         "0",
                                                         "-0",
                                                         "1",
                                                         "-1",
                                                         "0.5",
                                                         "1e-20",
                                                         "1e-45",
                                                         "1e-99",
                                                         "1e-170",
                                                         "5e-324",
                                                         "1e17",
                                                         "3e38",
                                                         "-3e38",
                                                         "1e99",
                                                         "-1e99",
                                                         "1e160",
                                                         "1.7e308",
                                                         "-1.7e308",
                                                         "inf",
                                                         "NA",
                                                         "65536",
                                                         "2147483647",
                                                         "4294967296",
                                                         "9223372036854775807",
                                                         "-9223372036854775808",
                                                         "total",
                                                         "\"\"",
                                                         "2020-02-30",
                                                         "<é&'>"};

std::string with_awkward_cell(std::string text, lode::Random& random) {
  constexpr std::string_view separators = ",;: \t\r\n";
  const std::size_t within = random.below(text.size() + 1);
  const std::size_t start = std::string_view(text).substr(0, within).find_last_of(separators) + 1;
  const std::string cell = text.substr(start, text.find_first_of(separators, within) - start);
  const std::string_view awkward = awkward_cells[random.below(awkward_cells.size())];
  if (cell.empty() || random.below(4) > 0) return text.replace(start, cell.size(), awkward);
  for (std::size_t at = text.find(cell); at != std::string::npos;
       at = text.find(cell, at + awkward.size())) {
    text.replace(at, cell.size(), awkward);
  }
  return text;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t room,
                                               unsigned seed) {
  lode::Random random(seed);
  // Inputs grow slowly, since short ones run fastest.
  if (random.below(2) == 0) return LLVMFuzzerMutate(bytes, size, std::min(room, 2 * size + 8));
  return with_awkward_cell({bytes, size}, random).copy(bytes, room);
}
// NOLINTEND(readability-identifier-naming)
