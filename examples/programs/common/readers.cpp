#include "common/readers.hpp"

#include <lode/io/comparisons.hpp>
#include <lode/io/graph_formats.hpp>

namespace programs {

lode::TableReader open_table(std::istream& in, const lode::TableOptions& options) {
  return lode::TableReader(in, options);
}

lode::ComparisonFile read_comparison_file(Input& input, const lode::TableOptions& options) {
  return lode::read_comparisons(input.stream(), options);
}

lode::RatingFile read_rating_file(Input& input, const lode::TableOptions& options) {
  return lode::read_ratings(input.stream(), options);
}

lode::GraphFile read_graph_file(Input& input, const lode::GraphFileOptions& options,
                                std::optional<lode::GraphFormat> format) {
  if (!format) format = lode::graph_format(input.name(), input.first_bytes());
  lode::GraphFile file = lode::read_graph(input.stream(), *format, options);
  if (file.graph.node_count() == 0) throw lode::Error("the graph has no nodes");
  return file;
}

}  // namespace programs
