// Items are bytes here.
#include <lode/io.hpp>

#include "inputs.hpp"

#include <sstream>

namespace {

using benchmark::State;

/// The arguments are rows of eight numbers, and their significant digits.
std::string table_text(const State& state) {
  lode::Random random(1);
  std::ostringstream text;
  text.precision(state.range(1));
  for (std::int64_t cell = 1; cell <= 8 * state.range(0); ++cell) {
    text << 10 * random.normal() << (cell % 8 == 0 ? '\n' : ',');
  }
  return text.str();
}

template <class Read>
void time_reading(State& state, const std::string& bytes, Read read) {
  std::istringstream in(bytes);
  bench::time_items(state, std::ssize(bytes), [&] { return read(in.seekg(0)); });
}

void read_table(State& state) {
  time_reading(state, table_text(state), [](std::istream& in) { return lode::read_table(in); });
}

void read_cells(State& state) {
  time_reading(state, table_text(state), [](std::istream& in) {
    lode::TableReader reader(in);
    while (reader.next_row()) benchmark::DoNotOptimize(reader.cells().data());
    return reader.line();
  });
}

void read_lines(State& state) {
  time_reading(state, table_text(state), [](std::istream& in) {
    lode::LineReader reader(in);
    while (!reader.next().empty()) {
    }
    return reader.lines();
  });
}

void read_npy(State& state) {
  std::ostringstream out;
  lode::write_npy(lode::Matrix<double>::Ones(state.range(0), 8), out);
  time_reading(state, out.str(), [](std::istream& in) { return lode::read_npy(in); });
}

void write_npy(State& state) {
  const lode::Matrix<double> ones = lode::Matrix<double>::Ones(state.range(0), 8);
  std::ostringstream out;
  bench::time_items(state, 8 * ones.size(), [&] {
    lode::write_npy(ones, out.seekp(0));
    return out.tellp();
  });
}

BENCHMARK(read_table)->Args({100, 6})->Args({500'000, 3})->Args({500'000, 6})->Args({500'000, 17});
BENCHMARK(read_cells)->Args({500'000, 6});
BENCHMARK(read_lines)->Args({500'000, 1});
BENCHMARK(read_npy)->Arg(500'000);
BENCHMARK(write_npy)->Arg(500'000);

}  // namespace
