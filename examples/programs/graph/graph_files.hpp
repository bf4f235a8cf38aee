// Reading a graph as the command line asks, and writing a result for each node.
#pragma once

#include <lode/core/convergence.hpp>
#include <lode/io/graph_file.hpp>

#include "common/command.hpp"
#include "common/report.hpp"

#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace programs {

struct GraphInput : CommonOptions {
  enum class Format : std::uint8_t { edges, mtx, metis, gml, lode, detect };

  void add_to(Command& command);
  /// Puts the counts and any notes in the report.
  [[nodiscard]] lode::GraphFile read(Report& report) const;

  Format format = Format::detect;
  bool directed = false;
  bool undirected = false;
  lode::GraphFileOptions file;
};

void describe_graph(const lode::Graph& graph, Report& report);
void describe_residual(const lode::Convergence& convergence, Report& report);

/// In the format that the name ends in, and otherwise as an edge list.
void write_graph(const lode::Graph& graph, const std::string& path);

struct NodeColumn {
  std::string heading;
  std::variant<std::span<const double>, std::span<const int>, std::span<const std::size_t>> values;
};

/// Results for named things, as rows of a report or a whole CSV file.
struct NodeTable {
  /// The rows with the highest `keys`, best first. Ties keep the order of the names.
  [[nodiscard]] Report::Records top(std::span<const double> keys, std::int64_t count) const;
  void write(const std::string& path) const;

  std::string heading;
  std::span<const std::string> names;
  std::vector<NodeColumn> columns;
};

}  // namespace programs
