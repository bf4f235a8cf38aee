// Edge lists: a row for each edge, with two ids and perhaps a weight, as SNAP, KONECT, Gephi and
// spreadsheets write them. Ids are any integers or names (docs/files.md).
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/graph/graph.hpp>
#include <lode/io/detail/alike_names.hpp>
#include <lode/io/detail/node_numbering.hpp>
#include <lode/io/detail/pair_layout.hpp>
#include <lode/io/detail/text_writer.hpp>
#include <lode/io/graph_file.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

inline constexpr std::string_view isolated_mark = "# Node: ";

class EdgeListReader {
 public:
  EdgeListReader(std::istream& in, const GraphFileOptions& options)
      : options_(options), layout_(in, options.table), table_(layout_.open()) {
    file_.notes = layout_.notes;
    for (const std::string& comment : layout_.comments) heed(comment);
    if (!table_.next_row()) {
      if (!declares_nodes_) fail("the file has no edges");
      return;
    }
    choose_columns();
    std::size_t word_line = 0;
    std::size_t repeated_headers = 0;
    do {
      if (repeats_header(table_, columns_) && edges_.edges.size() >= declared_edges_) {
        ++repeated_headers;
        continue;
      }
      check_type();
      const Node from = numbering_.key_of(name_in(table_, columns_[0]));
      edges_.edges.emplace_back(from, numbering_.key_of(name_in(table_, columns_[1])));
      if (columns_.size() == 3) edges_.weights.push_back(weight());
      if (word_line == 0 && numbering_.words() > 0) word_line = table_.line();
    } while (table_.next_row());
    if (!table_.has_header() && options.table.columns.empty()) note_doubts();
    if (columns_.size() == 2) restore_edges_like_header(repeated_headers);
    if (word_line > 0 &&
        (20 * numbering_.words() < edges_.edges.size() ||
         (numbering_.words() == 1 && is_missing(numbering_.first_word()) &&
          edges_.edges.size() > 1)) &&
        options.table.columns.empty()) {
      stray_id_ = concat("line ", word_line, " has the id ", excerpt(numbering_.first_word()));
    }
  }

  GraphFile finish() {
    file_.names = numbering_.finish(edges_.edges, declared_nodes_);
    const bool as_declared =
        file_.names.size() == declared_nodes_ && edges_.edges.size() == declared_edges_;
    if (!stray_id_.empty() && !as_declared) {
      fail(stray_id_,
           " where nearly all are whole numbers; correct it, or choose the columns to accept it");
    }
    if (layout_.doubtful_header && first_edge_is_odd_one_out()) {
      fail("the first row has names that occur nowhere else; say whether it is a header");
    }
    for (const std::string& note : table_.notes()) file_.notes.push_back(note);
    if (numbering_.words() > 0) note_alike_names(file_.names, file_.notes);
    file_.graph = graph_of_file(file_.names.size(), edges_, /*symmetric=*/false, options_);
    return std::move(file_);
  }

 private:
  void suggest_undirected() {
    if (options_.orientation == Orientation::detect) options_.orientation = Orientation::undirected;
  }

  void heed(std::string_view comment) {
    if (remove_prefix(comment, {"# Undirected graph", "% sym "})) {
      suggest_undirected();
    } else if (remove_prefix(comment, {"% bip "}) && options_.table.columns.empty()) {
      fail(
          "the file is bipartite, so one id may stand for two nodes; give each side its own ids, "
          "and choose the columns");
    } else if (remove_prefix(comment, {"# Nodes: "})) {
      std::from_chars(comment.data(), comment.data() + comment.size(), declared_nodes_);
      checked("the number of nodes", Integer(declared_nodes_), 0);
      declares_nodes_ = comment.ends_with("Edges: 0");
      comment.remove_prefix(comment.find_last_of(' ') + 1);
      std::from_chars(comment.data(), comment.data() + comment.size(), declared_edges_);
    } else if (remove_prefix(comment, {isolated_mark}) && !comment.empty()) {
      numbering_.add_isolated(std::string(comment));
    }
  }

  void choose_columns() {
    columns_ = chosen_columns(table_, options_.table.columns, 2, 3);
    if (columns_.empty()) {
      columns_ = end_columns(table_, [&](std::size_t j) {
        return !table_.has_header() || table_.columns()[j].kind != ColumnKind::numbers ||
               !is_one_of(table_.columns()[j].name, {"weight", "index"});
      });
      if (columns_.size() < 2 && table_.columns().size() >= 2) columns_ = {0, 1};
      if (columns_.size() < 2) {
        fail("line ", table_.line(), " is ", excerpt(table_.cells()[0]), "; expected two ids");
      }
      if (!names_start(table_.columns()[columns_[0]].name)) check_unnamed_ends();
      choose_weight_column();
    }
    if (options_.ignore_weights) columns_.resize(2);
    for (const std::size_t j :
         columns_called(table_, [](auto& name) { return is_one_of(name, {"type"}); })) {
      const bool undirected = is_one_of(table_.cells()[j], {"undirected"});
      if (options_.orientation == Orientation::detect) first_types_.emplace_back(j, undirected);
      if (undirected) suggest_undirected();
    }
  }

  void check_type() const {
    for (const auto& [column, undirected] : first_types_) {
      if (!is_one_of(table_.cells()[column], {undirected ? "directed" : "undirected"})) continue;
      fail("line ", table_.line(), " mixes directed and undirected edges; choose the orientation");
    }
  }

  /// The ends were taken for their place alone.
  void check_unnamed_ends() {
    if (layout_.resembles_matrix()) {
      fail(
          "the table looks like an adjacency matrix; expected a row for each edge; if it has "
          "that, choose the columns");
    }
    const std::size_t third = columns_[1] + 1;
    if (third >= table_.columns().size()) return;
    const auto stem = [&](std::size_t j) { return heading_stem(table_.columns()[j].name); };
    const std::size_t first = columns_[0];
    const std::size_t second = columns_[1];
    const std::string_view start = trimmed(table_.cells()[first]);
    // An address such as 10.0.0.1 looks like a date, but so then does the other end.
    const bool dated =
        looks_like_date(start) && is_digit(start[0]) && !looks_like_date(table_.cells()[second]);
    const bool paired =
        !stem(second).empty() && stem(second) == stem(third) && stem(first) != stem(second);
    const bool linked = !layout_.share_a_name(first, second) &&
                        (layout_.share_a_name(first, third) || layout_.share_a_name(second, third));
    if (dated || paired || linked || is_one_of(table_.cells()[second], {"->", "--"})) {
      fail("the ends may not be ", table_.describe_column(first), " and ",
           table_.describe_column(second), ": line ", table_.line(), " has ", excerpt(start), ", ",
           excerpt(table_.cells()[second]), " and ", excerpt(table_.cells()[third]),
           "; choose the columns");
    }
  }

  /// With no header, numbers may mean something else. The edges still hold their ids.
  void note_doubts() {
    const auto is_time = [](double x) { return x > 3e8 && x < 3e9 && x == std::floor(x); };
    if (!edges_.weights.empty() && std::ranges::all_of(edges_.weights, is_time)) {
      file_.notes.push_back(concat(table_.describe_column(columns_[2]),
                                   " is read as weights, though it looks like Unix times"));
    }
    const Edge first = edges_.edges[0];
    const auto within = [&](Edge edge) { return std::max(edge.from, edge.to) <= first.from; };
    if (numbering_.words() == 0 && first.to >= 3 && first.to == edges_.edges.size() - 1 &&
        std::ranges::all_of(std::span(edges_.edges).subspan(1), within)) {
      file_.notes.emplace_back(
          "the first row is read as an edge, though it may count the nodes and edges");
    }
  }

  void choose_weight_column() {
    const auto is_weight = [](std::string_view name) {
      return is_one_of(heading_stem(name),
                       {"weight", "weights", "edgeweight", "w", "value", "count", "strength"});
    };
    std::vector<std::size_t> found = columns_called(table_, is_weight);
    std::erase_if(found, [&](std::size_t j) { return std::ranges::count(columns_, j) > 0; });
    const std::size_t third = columns_[1] + 1;
    if (!table_.has_header() && third < table_.columns().size() &&
        table_.columns()[third].kind == ColumnKind::numbers) {
      found = {third};
    }
    if (!found.empty() && !options_.ignore_weights) columns_.push_back(found[0]);
    for (std::size_t j = 0; j < table_.columns().size() && !options_.ignore_weights; ++j) {
      if (std::ranges::count(columns_, j) > 0) continue;
      file_.notes.push_back(concat(table_.describe_column(j), " is left out"));
    }
  }

  /// A row such as "source,target" is an edge after all if nodes have both those names.
  void restore_edges_like_header(std::size_t count) {
    const std::string& from = table_.columns()[columns_[0]].name;
    const std::string& to = table_.columns()[columns_[1]].name;
    if (count == 0 || !numbering_.has_word(from) || !numbering_.has_word(to)) return;
    edges_.edges.resize(edges_.edges.size() + count,
                        {numbering_.key_of_copy(from), numbering_.key_of_copy(to)});
  }

  double weight() {
    const std::optional<double> value = table_.number(columns_[2]);
    if (!value) {
      fail("line ", table_.line(), ": the weight is missing; correct it, or ignore the weights");
    }
    return checked_weight_on(table_.line(), *value);
  }

  /// Whether the first edge touches no other, in a graph where that is rare.
  [[nodiscard]] bool first_edge_is_odd_one_out() const {
    std::vector<std::size_t> degrees(file_.names.size());
    for (const auto [from, to] : edges_.edges) {
      ++degrees[from];
      ++degrees[to];
    }
    const auto is_alone = [&](Edge edge) { return degrees[edge.from] + degrees[edge.to] == 2; };
    return is_alone(edges_.edges[0]) &&
           20 * (std::ranges::count_if(edges_.edges, is_alone) - 1) < std::ssize(edges_.edges) - 1;
  }

  GraphFileOptions options_;
  PairLayout layout_;
  TableReader table_;
  GraphFile file_;
  std::vector<std::size_t> columns_;
  /// Gephi's column "Type", and whether it calls the first edge undirected.
  std::vector<std::pair<std::size_t, bool>> first_types_;
  NodeNumbering numbering_;
  EdgeBuffer edges_;
  std::size_t declared_nodes_ = 0;
  std::size_t declared_edges_ = 0;  ///< Up to this many, a row like the header is an edge.
  bool declares_nodes_ = false;
  std::string stray_id_;  ///< Where a word among numbers looks like a slip.
};

inline std::string edge_list_cell(std::string_view name) {
  if (name.empty() || trimmed(name) != name ||
      name.find_first_of("\r\n") != std::string_view::npos) {
    fail("a node is called ", excerpt(name), "; expected one line, with no blanks around it");
  }
  if (name.find_first_of("\t\"") == std::string_view::npos && name[0] != '#' && name[0] != '%') {
    return std::string(name);
  }
  std::string cell(1, '"');
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace detail

inline GraphFile read_edge_list(std::istream& in, const GraphFileOptions& options = {}) {
  return detail::EdgeListReader(in, options).finish();
}

inline GraphFile read_edge_list(const std::filesystem::path& path,
                                const GraphFileOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_edge_list(in, options); });
}

/// Writes rows with tabs, under comments that keep the direction and any nodes with no edge.
inline void write_edge_list(const Graph& graph, std::ostream& out,
                            std::span<const std::string> names = {}) {
  using namespace detail;
  if (!names.empty() && names.size() != graph.node_count()) {
    fail("names has ", names.size(), " entries; expected ", graph.node_count());
  }
  for (NameTable seen; const std::string& name : names) {
    const std::size_t before = seen.size();
    if (seen.number_of(name) < before)
      fail("two nodes are called ", excerpt(name), "; expected distinct names");
  }
  std::vector<std::string> cells(names.size());
  std::ranges::transform(names, cells.begin(), edge_list_cell);
  TextWriter text(out);
  text.put(graph.is_directed() ? "# Directed" : "# Undirected", " graph\n");
  text.put("# Nodes: ", graph.node_count(), " Edges: ", graph.edge_count(), '\n');
  for (std::size_t node = 0; node < names.size(); ++node) {
    if (graph.degree(node) + graph.in_degree(node) == 0) text.put(isolated_mark, names[node], '\n');
  }
  if (!names.empty()) text.put("source\ttarget", graph.is_weighted() ? "\tweight\n" : "\n");
  graph.for_each_edge([&](WeightedEdge edge) {
    names.empty() ? text.put(edge.from, '\t', edge.to)
                  : text.put(cells[edge.from], '\t', cells[edge.to]);
    graph.is_weighted() ? text.put('\t', edge.weight, '\n') : text.put('\n');
  });
  text.flush();
}

inline void write_edge_list(const Graph& graph, const std::filesystem::path& path,
                            std::span<const std::string> names = {}) {
  write_file(path, [&](std::ostream& out) { write_edge_list(graph, out, names); });
}

}  // namespace lode::inline LODE_ISA
