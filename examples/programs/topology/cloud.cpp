#include "topology/cloud.hpp"

#include <lode/io/distance_file.hpp>

#include "common/matrix_input.hpp"
#include "common/text.hpp"

#include <map>

namespace programs {
namespace {

/// Whether the text starts as only a file of distances would: rows of numbers that grow or shrink
/// by one, or hold an infinity.
bool starts_as_distances(std::string_view start) {
  if (start.starts_with(lode::detail::dipha_magic)) return true;
  lode::detail::remove_prefix(start, {"\xEF\xBB\xBF"});
  std::vector<std::ptrdiff_t> lengths;
  for (const auto line : start | std::views::split('\n')) {
    const std::string_view text = lode::detail::trimmed(std::string_view(line));
    if (text.starts_with('#')) continue;
    std::ptrdiff_t length = 0;
    for (const std::string_view cell :
         lode::detail::cells_of_line(text.substr(0, text.find('\r')))) {
      if (!lode::detail::looks_numeric(cell) && lengths.size() < 3) return false;
      if (lode::detail::is_one_of(cell, {"inf", "infinity"})) return true;
      ++length;
    }
    if (length > 0) lengths.push_back(length);
  }
  if (lengths.size() < 2) return false;
  lengths.resize(std::min<std::size_t>(lengths.size(), 3));
  const std::ptrdiff_t step = lengths[0] == 1 ? 1 : -1;
  return lengths[1] == lengths[0] + step &&
         lengths.back() == lengths[0] + step * (std::ssize(lengths) - 1);
}

/// A square with no negative entry and zeros on its diagonal, perhaps after a column that counts
/// its rows.
bool looks_like_distances(const lode::Matrix<double>& values) {
  const Eigen::Index size = values.rows();
  return size > 1 && (values.cols() == size || values.cols() == size + 1) &&
         values.minCoeff() >= -1e-6 * values.maxCoeff() &&
         values.rightCols(size).diagonal().maxCoeff() <= 1e-6 * values.rightCols(size).maxCoeff();
}

}  // namespace

Cloud::Cloud(Input& input, CloudFormat format, const lode::TableOptions& table, Report& report)
    : source(input.name()) {
  const std::string_view start = input.first_bytes(SIZE_MAX);
  if (format == CloudFormat::edges) {
    read_edges(input, table, report);
  } else if (format != CloudFormat::points && table.columns.empty() &&
             (starts_as_distances(start) ||
              (format == CloudFormat::distances && !input.starts_with(lode::detail::npy_magic) &&
               !start.substr(0, start.size() - 1).contains('\n')))) {
    distances_ = lode::read_distances(input.stream());
    size = static_cast<std::size_t>(std::sqrt(2 * static_cast<double>(distances_.size()))) + 1;
  } else {
    read_table(input, format, table, report);
  }
  report.line(formatted(
      "{} points {}", with_commas(static_cast<double>(size)),
      points.size() > 0 ? formatted("of {} coordinates", points.cols()) : "with given distances"));
  report.set("points", std::uint64_t{size});
}

void Cloud::read_table(Input& input, CloudFormat format, const lode::TableOptions& table,
                       Report& report) {
  const bool input_is_array = input.starts_with(lode::detail::npy_magic);
  MatrixInput matrix(input, table);
  points = matrix.rest();
  lode::detail::require_some_data(points.rows(), points.cols());
  columns = matrix.names();
  size = static_cast<std::size_t>(points.rows());
  report.note(source, matrix.notes());
  const std::vector<std::size_t> dropped = matrix.dropped_rows();
  if (!dropped.empty()) names_ = kept_row_names(dropped, size);
  if (format == CloudFormat::detect && size == 1 && points.cols() > 2) {
    throw lode::Error("one row may be a point or a triangle of distances; say which with --format");
  }
  if (format == CloudFormat::distances && input_is_array && points.cols() == 1) {
    distances_ = lode::detail::to_vector<double>(std::exchange(points, {}).col(0));
    size = lode::detail::GivenDistances<double, true>(distances_, 0).size();
  } else if (format == CloudFormat::distances ||
             (format == CloudFormat::detect && looks_like_distances(points))) {
    lode::Matrix<double> given = std::exchange(points, {});
    given = (given.array() < 0 && given.array() > -1e-6 * given.maxCoeff()).select(0, given);
    const Eigen::Index width = given.cols() == given.rows() + 1 ? given.rows() : given.cols();
    distances_ = lode::detail::condensed(
        size, lode::detail::GivenDistances<double, true>(given.rightCols(width), 0));
  } else if (table.columns.empty()) {
    leave_out_row_numbers(points, columns, source, report);
  }
}

void Cloud::read_edges(Input& input, lode::TableOptions table, Report& report) {
  if (table.columns.empty()) table.columns = {1, 2, 3};
  if (table.columns.size() != 3)
    throw lode::Error("edges need three --columns: two ends and a length");
  table.text_columns.assign(table.columns.begin(), table.columns.end() - 1);
  table.columns.erase(table.columns.begin(), table.columns.end() - 1);
  MatrixInput matrix(input, table);
  const lode::Matrix<double> lengths = matrix.rest();
  lode::detail::require_some_data(lengths.rows(), lengths.cols());
  const std::vector<std::vector<std::string>> ends = matrix.texts();
  report.note(source, matrix.notes());
  std::map<std::string, std::size_t> numbers;
  const auto number_of = [&](const std::string& name) {
    const auto [place, is_new] = numbers.try_emplace(name, numbers.size());
    if (is_new) names_.push_back(name);
    return place->second;
  };
  for (std::size_t i = 0; i < ends[0].size(); ++i) {
    const std::size_t from = number_of(ends[0][i]);
    edges_.emplace_back(from, number_of(ends[1][i]), lengths.data()[i]);
  }
  size = names_.size();
}

lode::RipsBarcode Cloud::persistence(const lode::RipsOptions& options) const {
  return lode::detail::naming_source({source}, [&] {
    if (points.size() > 0) return lode::rips_persistence(points, options);
    if (options.metric != lode::Metric::euclidean)
      throw lode::Error("--metric is for points, and these are distances");
    return edges_.empty() ? lode::rips_persistence_from_distances(distances_, options)
                          : lode::rips_persistence_from_edges(size, edges_, options);
  });
}

std::string Cloud::name_of(lode::Node point) const {
  return names_.empty() ? std::to_string(point + 1) : names_[point];
}

}  // namespace programs
