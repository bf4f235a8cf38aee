#include <lode/core/shuffle.hpp>

#include "support/test.hpp"

#include <array>
#include <bit>

namespace {

template <class T, std::size_t Columns = lode::simd::lanes<T>>
void check_transposes() {
  constexpr std::size_t lanes = lode::simd::lanes<T>;
  std::array<T, Columns * lanes> rows{};
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<T>(i);
  auto batches = std::bit_cast<std::array<lode::simd::Batch<T>, Columns>>(rows);
  lode::simd::transpose<T>(batches);
  const auto columns = std::bit_cast<std::array<T, Columns * lanes>>(batches);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    wrong += columns[i % Columns * lanes + i / Columns] == rows[i] ? 0U : 1U;
  }
  CAPTURE(Columns);
  CHECK(wrong == 0);
  if constexpr (Columns > 1) check_transposes<T, Columns / 2>();
}

}  // namespace

TEMPLATE_TEST_CASE("rows of every width become columns", "", float, double) {
  check_transposes<TestType>();
}
