#include "cluster/tree_plot.hpp"

#include "common/svg.hpp"
#include "common/text.hpp"

namespace programs {
namespace {

constexpr std::size_t most_tips = 50;

class TreeDrawing {
 public:
  TreeDrawing(const lode::Dendrogram& tree, const std::vector<std::string>& names,
              const std::vector<int>& clusters, const svg::Axis& heights, std::ostream& out)
      : tree_(&tree),
        names_(&names),
        clusters_(&clusters),
        heights_(&heights),
        out_(&out),
        tips_(std::min(tree.leaf_count(), most_tips)) {}

  /// Returns where the node is, and its cluster or -1.
  PlotPoint draw(std::size_t node) {
    if (node + tips_ < 2 * tree_->leaf_count()) return draw_tip(node);
    const lode::ClusterMerge& merge = tree_->merges[node - tree_->leaf_count()];
    const PlotPoint first = draw(merge.first);
    const PlotPoint second = draw(merge.second);
    const PlotPoint own{heights_->pixel(merge.height), (first.y + second.y) / 2,
                        first.group == second.group ? first.group : -1};
    for (const PlotPoint& child : {first, second}) {
      *out_ << formatted(
          "<path d='M{:.1f} {:.1f}H{:.1f}V{:.1f}' fill='none' stroke='{}' stroke-width='1.6'/>\n",
          child.x, child.y, own.x, own.y, colour(child.group));
    }
    return own;
  }

 private:
  static const char* colour(int cluster) {
    return cluster < 0 ? "#444"
                       : svg::palette[static_cast<std::size_t>(cluster) % svg::palette.size()];
  }

  PlotPoint draw_tip(std::size_t node) {
    std::size_t leaf = node;
    while (leaf >= tree_->leaf_count()) leaf = tree_->merges[leaf - tree_->leaf_count()].first;
    const double share = (static_cast<double>(drawn_++) + 0.5) / static_cast<double>(tips_);
    const PlotPoint tip{heights_->pixel(0), std::lerp(svg::top, svg::bottom, share),
                        clusters_->empty() ? -1 : (*clusters_)[leaf]};
    const std::string label =
        node == leaf
            ? shortened((*names_)[leaf], 28)
            : formatted("({} rows)", with_commas(static_cast<double>(tree_->size_of(node))));
    *out_ << svg::text_at(tip.x - 6, tip.y + 3.5, label, "text-anchor='end' font-size='10'");
    return tip;
  }

  const lode::Dendrogram* tree_;
  const std::vector<std::string>* names_;
  const std::vector<int>* clusters_;
  const svg::Axis* heights_;
  std::ostream* out_;
  std::size_t tips_;
  std::size_t drawn_ = 0;
};

}  // namespace

void write_tree_plot(const std::string& title, const lode::Dendrogram& tree,
                     const std::vector<std::string>& names, const std::vector<int>& clusters,
                     std::ostream& out) {
  std::vector<PlotPoint> ends(2);
  for (const lode::ClusterMerge& merge : tree.merges) ends[1].x = std::max(ends[1].x, merge.height);
  const svg::Axis heights({&ends}, &PlotPoint::x, 160, svg::right);
  svg::write_start(title, "height", heights, out);
  TreeDrawing(tree, names, clusters, heights, out).draw(2 * tree.merges.size());
  out << "</svg>\n";
}

}  // namespace programs
