#include "graph/graph_files.hpp"

#include <lode/io/graph_formats.hpp>

#include "common/input.hpp"
#include "common/output.hpp"
#include "common/readers.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <numeric>

namespace programs {

void GraphInput::add_to(Command& command) {
  command.inputs("file", 0, 1, "An edge list, or a Matrix Market, METIS or GML file");
  command.flag("--undirected", undirected, "Ignore directions. Opposite arcs become one edge");
  command.flag("--directed", directed, "Keep directions, though the file says it has none");
  command.flag("--unweighted", file.ignore_weights, "Ignore any weights");
  command.flag("--merge-repeats", file.merge_repeats,
               "Make repeated edges one, and sum their weights");
  command.flag("--drop-loops", file.drop_loops, "Leave out edges from a node to itself");
  command.choice("--format", format, {"edges", "mtx", "metis", "gml", "lode"},
                 "Default: from the file's start and name");
  command.columns(file.table, "Of an edge list: its two ends, and any weight");
  command.table_layout(file.table);
  command.seed_and_threads();
}

lode::GraphFile GraphInput::read(Report& report) const {
  if (directed && undirected) {
    throw lode::Error("--directed and --undirected contradict each other");
  }
  lode::GraphFileOptions options = file;
  options.threads = threads;
  if (directed) options.orientation = lode::Orientation::directed;
  if (undirected) options.orientation = lode::Orientation::undirected;
  return read_input(inputs[0], [&](Input& input) {
    lode::GraphFile read =
        format == Format::detect
            ? read_graph_file(input, options)
            : read_graph_file(input, options, static_cast<lode::GraphFormat>(format));
    report.note(input.name(), read.notes);
    describe_graph(read.graph, report);
    return read;
  });
}

void describe_graph(const lode::Graph& graph, Report& report) {
  report.set("nodes", std::uint64_t{graph.node_count()});
  report.set("edges", std::uint64_t{graph.edge_count()});
  report.set("directed", graph.is_directed());
  report.set("weighted", graph.is_weighted());
  report.line(formatted(
      "{} nodes and {} {}{} edges", with_commas(static_cast<double>(graph.node_count())),
      with_commas(static_cast<double>(graph.edge_count())), graph.is_weighted() ? "weighted, " : "",
      graph.is_directed() ? "directed" : "undirected"));
}

void describe_residual(const lode::Convergence& convergence, Report& report) {
  report.set("iterations", static_cast<std::uint64_t>(convergence.iterations));
  report.set("converged", convergence.converged);
  report.set("residual", convergence.residual);
  if (convergence.converged) return;
  report.line(formatted("Not converged: the residual is {:.3g} after {} iterations",
                        convergence.residual, convergence.iterations));
}

void write_graph(const lode::Graph& graph, const std::string& path) {
  const lode::GraphFormat format = lode::graph_format(path);
  if (format == lode::GraphFormat::metis || format == lode::GraphFormat::gml ||
      path.ends_with(".gz")) {
    throw lode::Error("the output is an edge list, or ends in .mtx or .lode");
  }
  write_output(path, [&](std::ostream& out) {
    if (format == lode::GraphFormat::saved) return lode::save(graph, out);
    if (format == lode::GraphFormat::matrix_market) return lode::write_matrix_market(graph, out);
    lode::write_edge_list(graph, out);
  });
}

Report::Records NodeTable::top(std::span<const double> keys, std::int64_t count) const {
  std::vector<std::size_t> order(keys.size());
  std::ranges::iota(order, 0);
  const std::span shown =
      std::span(order).first(std::min(lode::detail::checked("-n", count, 0), keys.size()));
  std::ranges::partial_sort(order, order.begin() + std::ssize(shown), {},
                            [&](std::size_t i) { return std::pair(-keys[i], i); });
  Report::Records records;
  for (const NodeColumn& column : columns) records.columns.push_back(column.heading);
  records.columns.push_back(heading);
  for (const std::size_t i : shown) {
    auto& row = records.rows.emplace_back();
    for (const NodeColumn& column : columns) {
      std::visit([&](auto values) { row.emplace_back(values[i]); }, column.values);
    }
    row.emplace_back(names[i]);
  }
  return records;
}

void NodeTable::write(const std::string& path) const {
  write_output(path, [&](std::ostream& out) {
    lode::detail::TextWriter text(out);
    text.put(heading);
    for (const NodeColumn& column : columns) text.put(',', column.heading);
    for (std::size_t i = 0; i < names.size(); ++i) {
      text.put('\n', csv_cell(names[i]));
      for (const NodeColumn& column : columns) {
        std::visit([&](auto values) { text.put(',', values[i]); }, column.values);
      }
    }
    text.put('\n');
    text.flush();
  });
}

}  // namespace programs
