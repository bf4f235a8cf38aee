#include "factor/matrix_file.hpp"

#include <lode/io/sparse_matrix_market.hpp>

#include "common/matrix_input.hpp"
#include "common/matrix_output.hpp"
#include "common/text.hpp"

namespace programs {
namespace {

std::vector<int> heaviest_columns(const lode::Matrix<double>& components, Eigen::Index row,
                                  std::size_t most) {
  std::vector<int> order;
  for (int j = 0; j < components.cols(); ++j) {
    if (components(row, j) != 0) order.push_back(j);
  }
  std::ranges::stable_sort(order, {}, [&](int j) { return -std::abs(components(row, j)); });
  order.resize(std::min(order.size(), most));
  return order;
}

}  // namespace

bool is_matrix_market(Input& input) {
  return input.first_bytes().substr(0, 20).contains("%MatrixMarket");
}

void MatrixOptions::add_to(Command& command, const std::string& row_results) {
  command.inputs("FILE", 0, 1,
                 "A table, .npy or Matrix Market file, gzipped or not (default: standard input)");
  command.option("--names", &names, "The column that names each row");
  command.output(
      "-o,--output", output,
      "Write each row's " + row_results + ", as CSV or, by its name, .npy (-: standard output)");
  command.output("--components", components, "Write the components in the same way");
  command.output("--plot", plot, "Draw the components as SVG");
  add_saving(command);
  command.table_numbers(table);
  command.seed_and_threads();
}

MatrixFile::MatrixFile(const MatrixOptions& options, lode::Missing missing, Report& report)
    : options_(&options) {
  lode::TableOptions table = options.table;
  if (table.missing == lode::Missing::refuse) table.missing = missing;
  if (!options.names.empty()) table.text_columns.push_back(options.names);
  read_input(options.inputs[0], [&](Input& input) {
    source = input.name();
    if (is_matrix_market(input)) {
      if (!table.columns.empty() || !options.names.empty()) {
        throw lode::Error("a Matrix Market file is read whole; choosing columns is for tables");
      }
      columns =
          numbered("column", values_.emplace<1>(lode::read_sparse_matrix(input.stream())).cols());
      return;
    }
    MatrixInput matrix(input, table);
    columns = matrix.names();
    values_ = matrix.rest();
    dropped_rows_ = matrix.dropped_rows();
    if (!options.names.empty()) row_names_ = matrix.texts().front();
    report.note(source, matrix.notes());
    if (table.columns.empty() && options.model.empty())
      leave_out_row_numbers(std::get<0>(values_), columns, source, report);
  });
  rows = with_values([](const auto& values) { return values.rows(); });
  report.line(formatted("data: {} x {}", with_commas(static_cast<double>(rows)), columns.size()));
  report.set("rows", static_cast<std::uint64_t>(rows));
  report.set("columns", std::uint64_t{columns.size()});
}

void MatrixFile::match(const std::vector<std::string>& wanted) {
  const auto is_numbered = [](const std::vector<std::string>& names) {
    return names == numbered("column", std::ssize(names));
  };
  if (columns != wanted && !is_numbered(columns) && !is_numbered(wanted)) {
    const lode::Matrix<double>& given = std::get<0>(values_);
    std::vector<std::optional<std::string>> unused(std::from_range, columns);
    lode::Matrix<double> chosen(given.rows(), std::ssize(wanted));
    for (const auto& [j, name] : std::views::enumerate(wanted)) {
      auto found = std::ranges::find(unused, name);
      if (found == unused.end()) {
        found = std::ranges::find_if(
            unused, [&](const auto& own) { return own && lode::detail::is_one_of(*own, {name}); });
      }
      if (found == unused.end()) {
        lode::detail::fail(source, ": there is no column ", lode::detail::excerpt(name),
                           ", which the model needs");
      }
      chosen.col(j) = given.col(found - unused.begin());
      found->reset();
    }
    values_ = std::move(chosen);
  }
  columns = wanted;
}

void MatrixFile::refuse_negative() const {
  const auto refuse = [&](std::size_t row, std::size_t column, double value) {
    for (const std::size_t dropped : dropped_rows_) row += dropped <= row ? 1 : 0;
    lode::detail::fail(source, ": row ", row + 1, " has ", value, " in ",
                       lode::detail::excerpt(columns.at(column)),
                       "; expected 0 or more. lode-factor svd takes any sign");
  };
  const auto all =
      with_values([](const auto& values) { return lode::detail::samples_of<double>(values, 1); });
  for (std::size_t row = 0; row < all.count && all.columns == columns.size(); ++row) {
    all.for_each_entry(row, [&](std::size_t column, double value) {
      if (value < 0) refuse(row, column, value);
    });
  }
}

std::vector<std::string> MatrixFile::summaries(const lode::Matrix<double>& components) const {
  std::vector<std::string> all(static_cast<std::size_t>(components.rows()));
  for (auto&& [row, text] : std::views::enumerate(all)) {
    for (const int j : heaviest_columns(components, row, 4)) {
      if (std::abs(components(row, j)) < 0.005 && !text.empty()) break;
      text += formatted("{}{} {:.2f}", text.empty() ? "" : ", ", shortened(columns.begin()[j], 24),
                        components(row, j));
    }
  }
  return all;
}

void MatrixFile::write(const lode::Matrix<double>& by_row,
                       const lode::Matrix<double>& components) const {
  write_matrix_rows(options_->output, by_row,
                    {"row", row_names_, numbered("component", by_row.cols()), dropped_rows_});
  write_matrix_rows(options_->components, components, {.corner = "component", .columns = columns});
}

void MatrixFile::plot_loadings(const lode::Matrix<double>& components, const std::string& what,
                               std::ostream& out) const {
  const std::string title = plot_title(source, what);
  // Many columns of a dense matrix are taken for a spectrum or a series.
  if (columns.size() > 40 && values_.index() == 0) {
    return write_svg({loading_lines(components, title, "column")}, out);
  }
  PanelPlot plot{title};
  for (Eigen::Index row = 0; row < components.rows(); ++row) {
    plot.panels.push_back({formatted("component {}", row + 1)});
    for (const int j : heaviest_columns(components, row, 12)) {
      plot.panels.back().bars.emplace_back(
          (components(row, j) < 0 ? "− " : "") + columns.begin()[j], components(row, j));
    }
  }
  write_svg(plot, out);
}

LinePlot loading_lines(const lode::Matrix<double>& loadings, const std::string& title,
                       const std::string& x_label) {
  LinePlot plot{title, x_label, "loading"};
  const Eigen::Index step = 1 + loadings.cols() / 2000;
  for (Eigen::Index row = 0; row < std::min<Eigen::Index>(loadings.rows(), 12); ++row) {
    plot.series.push_back({formatted("component {}", row + 1)});
    for (Eigen::Index j = 0; j < loadings.cols(); j += step) {
      plot.series.back().points.push_back({static_cast<double>(j + 1), loadings(row, j)});
    }
  }
  return plot;
}

}  // namespace programs
