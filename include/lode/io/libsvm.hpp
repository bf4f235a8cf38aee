// The sparse format of LIBSVM and SVMlight: on each line a target, then index:value pairs.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/io/detail/sparse_entries.hpp>
#include <lode/linalg/samples.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <optional>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

/// Give a test file the training file's `columns` and `first_index`.
struct LibsvmOptions {
  Integer columns = 0;                  ///< 0: up to the highest index.
  std::optional<int> first_index = {};  ///< By default 1, or 0 if the file has that index.
};

template <Real Scalar>
struct LibsvmFile {
  SparseRows<Scalar> values = {};
  std::vector<double> targets = {};  ///< Empty if the lines have none.
  int first_index = 1;
  std::size_t entries_beyond = 0;  ///< Those past the given `columns`, which are left out.
};

template <Real Scalar = double>
LibsvmFile<Scalar> read_libsvm(std::istream& in, const LibsvmOptions& options = {}) {
  using namespace detail;
  const auto lowest =
      static_cast<int>(checked("first_index", options.first_index.value_or(0), 0, 1));
  std::size_t columns = checked("columns", options.columns, 0);
  LibsvmFile<Scalar> file;
  SparseBuilder<Scalar> rows;
  std::vector<std::pair<int, Scalar>> entries;
  for (WordReader words(in); words.next_content('#'); rows.end_row()) {
    const std::string_view line = words.rest();
    const bool labelled = !line.substr(0, line.find_first_of(" \t")).contains(':');
    if (rows.starts.size() > 1 && labelled == file.targets.empty()) {
      words.refuse("some lines have a target and some have none");
    }
    if (labelled) file.targets.push_back(words.real("the target"));
    read_sparse_entries(words, lowest, entries);
    for (const auto& [index, value] : entries) rows.add(static_cast<std::size_t>(index), value);
  }
  if (rows.starts.size() == 1) fail("the file has no rows");
  const auto [least, most] =
      rows.indices.empty() ? std::ranges::minmax({1, 1}) : std::ranges::minmax(rows.indices);
  file.first_index = options.first_index.value_or(std::min(least, 1));
  for (int& index : rows.indices) index -= file.first_index;
  const auto seen = static_cast<std::size_t>(most - file.first_index) + 1;
  if (columns == 0) columns = seen;
  file.values = rows.matrix(std::max(columns, seen));
  if (columns < seen) file.values = file.values.leftCols(signed_size(columns)).eval();
  file.entries_beyond = rows.values.size() - static_cast<std::size_t>(file.values.nonZeros());
  return file;
}

template <Real Scalar = double>
LibsvmFile<Scalar> read_libsvm(const std::filesystem::path& path,
                               const LibsvmOptions& options = {}) {
  return detail::read_file(path,
                           [&](std::istream& in) { return read_libsvm<Scalar>(in, options); });
}

}  // namespace lode::inline LODE_ISA
