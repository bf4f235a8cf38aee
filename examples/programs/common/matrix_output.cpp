#include "common/matrix_output.hpp"

#include <lode/io/npy.hpp>

#include "common/output.hpp"
#include "common/report.hpp"
#include "common/text.hpp"

#include <filesystem>
#include <limits>

namespace programs {

std::vector<std::string> numbered(const std::string& word, Eigen::Index count, int first) {
  std::vector<std::string> names(static_cast<std::size_t>(count));
  for (std::string& name : names) name = formatted("{} {}", word, first++);
  return names;
}

void write_matrix_rows(const std::string& path, const lode::Matrix<double>& table,
                       const MatrixLabels& labels) {
  write_output(path, [&](std::ostream& out) {
    lode::Matrix<double> all(table.rows() + std::ssize(labels.dropped_rows), table.cols());
    for (Eigen::Index row = 0, kept = 0; row < all.rows(); ++row) {
      if (std::ranges::binary_search(labels.dropped_rows, static_cast<std::size_t>(row))) {
        all.row(row).setConstant(std::numeric_limits<double>::quiet_NaN());
      } else {
        all.row(row) = table.row(kept++);
      }
    }
    if (std::filesystem::path(path).extension() == ".npy") return lode::write_npy(all, out);
    std::string text = labels.corner;
    for (const std::string& column : labels.columns) text += ',' + csv_cell(column);
    auto name = labels.rows.begin();
    for (Eigen::Index row = 0; row < all.rows(); ++row) {
      text += '\n';
      if (labels.rows.empty()) {
        lode::detail::append_part(text, row + 1);
      } else if (!std::ranges::binary_search(labels.dropped_rows, static_cast<std::size_t>(row))) {
        text += csv_cell(*name++);
      }
      for (const double value : all.row(row)) {
        text += ',';
        if (!std::isnan(value)) lode::detail::append_part(text, value);
      }
      if (text.size() > 65'536) out << std::exchange(text, {});
    }
    out << text << '\n';
  });
}

}  // namespace programs
