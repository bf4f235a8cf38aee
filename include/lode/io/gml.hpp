// The Graph Modelling Language (Himsolt 1997).
//
// Nodes keep the order of the file. They are named by their labels if those all differ, and
// otherwise by their ids. An edge's weight is its "weight" or "value".
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/file.hpp>
#include <lode/core/name_table.hpp>
#include <lode/io/detail/gml_tokens.hpp>
#include <lode/io/graph_file.hpp>

#include <cstddef>
#include <filesystem>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

namespace detail {

class GmlReader {
 public:
  GmlReader(std::string_view text, const GraphFileOptions& options)
      : tokens_(text), options_(&options) {
    bool found = false;
    tokens_.for_each_pair(/*top_level=*/true, [&](std::string_view key, std::string_view value) {
      if (!is_one_of(key, {"graph"}) || value != "[") return false;
      if (std::exchange(found, true)) fail("line ", tokens_.line(), " starts a second graph");
      read_graph();
      return true;
    });
    if (!found) fail("there is no \"graph [\"; expected GML");
  }

  GraphFile finish() {
    for (std::size_t id = 0; id < ids_.size(); ++id) {
      if (uses_[id].node == no_node) {
        fail("line ", uses_[id].line, ": no node has the id ", excerpt(ids_.names()[id]));
      }
    }
    for (Edge& edge : edges_.edges) edge = {uses_[edge.from].node, uses_[edge.to].node};
    for (auto& [key, values] : file_.attributes) values.resize(nodes_);
    NameTable labels;
    if (file_.attributes.contains("label")) {
      for (const std::string& label : file_.attributes["label"]) {
        if (!label.empty()) labels.number_of(label);
      }
    }
    const auto naming = file_.attributes.extract(labels.size() == nodes_ ? "label" : "id");
    if (naming) file_.names = std::move(naming.mapped());
    if (weighted_edges_ == 0) edges_.weights.clear();
    if (weighted_edges_ > 0 && weighted_edges_ < edges_.edges.size()) {
      file_.notes.push_back(
          concat("edges with no weight, given 1: ", edges_.edges.size() - weighted_edges_));
    }
    const bool symmetric = !directed_ && options_->orientation != Orientation::directed;
    file_.graph = graph_of_file(nodes_, edges_, symmetric, *options_);
    return std::move(file_);
  }

 private:
  struct Use {
    std::size_t line;
    Node node = no_node;
  };

  void read_graph() {
    tokens_.for_each_pair(/*top_level=*/false, [&](std::string_view key, std::string_view value) {
      if (equal_ignoring_case(key, "directed")) {
        if (value != "0" && value != "1") {
          fail("line ", tokens_.line(), ": directed is ", excerpt(value), "; expected 0 or 1");
        }
        directed_ = value == "1";
      }
      if (value != "[" || !is_one_of(key, {"node", "edge"})) return false;
      equal_ignoring_case(key, "node") ? read_node() : read_edge();
      return true;
    });
  }

  Node id_of(std::string_view value) {
    const Node id = ids_.number_of(gml_text(value));
    if (id == uses_.size()) uses_.push_back({tokens_.line()});
    return id;
  }

  void read_node() {
    constexpr std::size_t most_attributes = 256;
    const std::size_t line = tokens_.line();
    std::optional<Node> id;
    tokens_.for_each_pair(/*top_level=*/false, [&](std::string_view key, std::string_view value) {
      if (value == "[") return false;
      if (equal_ignoring_case(key, "label")) key = "label";
      if (equal_ignoring_case(key, "id")) {
        key = "id";
        id = id_of(value);
      }
      std::vector<std::string>& values = file_.attributes[std::string(key)];
      if (file_.attributes.size() > most_attributes) {
        fail("line ", line, ": the nodes have more than ", most_attributes, " kinds of attribute");
      }
      values.resize(nodes_ + 1);
      values.back() = gml_text(value);
      return false;
    });
    if (!id) fail("line ", line, ": the node has no id");
    if (std::exchange(uses_[*id].node, nodes_++) != no_node) {
      fail("line ", line, ": a second node has the id ", excerpt(ids_.names()[*id]));
    }
  }

  void read_edge() {
    const std::size_t line = tokens_.line();
    std::optional<Node> source;
    std::optional<Node> target;
    std::optional<double> weight;
    tokens_.for_each_pair(/*top_level=*/false, [&](std::string_view key, std::string_view value) {
      if (equal_ignoring_case(key, "source")) source = id_of(value);
      if (equal_ignoring_case(key, "target")) target = id_of(value);
      if (options_->ignore_weights || !is_one_of(key, {"weight", "value"})) return false;
      const auto number = parse_number(gml_text(value), '.');
      if (equal_ignoring_case(key, "value")) {
        if (!weight) weight = number;
      } else if (weight = number; !weight) {
        fail("line ", tokens_.line(), ": the weight is ", excerpt(value),
             "; expected a finite number");
      }
      return false;
    });
    if (!source || !target) fail("line ", line, ": the edge has no ", source ? "target" : "source");
    edges_.edges.emplace_back(*source, *target);
    edges_.weights.push_back(checked_weight_on(line, weight.value_or(1)));
    if (weight) ++weighted_edges_;
  }

  GmlTokens tokens_;
  const GraphFileOptions* options_;
  GraphFile file_;
  NameTable ids_;
  std::vector<Use> uses_;
  Node nodes_ = 0;
  EdgeBuffer edges_;
  std::size_t weighted_edges_ = 0;
  bool directed_ = false;
};

}  // namespace detail

inline GraphFile read_gml(std::istream& in, const GraphFileOptions& options = {}) {
  const std::string text = detail::read_rest(in);
  return detail::GmlReader(text, options).finish();
}

inline GraphFile read_gml(const std::filesystem::path& path, const GraphFileOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& in) { return read_gml(in, options); });
}

}  // namespace lode::inline LODE_ISA
