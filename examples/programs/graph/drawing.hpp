// A picture of communities.
#pragma once

#include <lode/graph/partition.hpp>
#include <lode/io/graph_file.hpp>

#include "common/plot.hpp"

#include <string>

namespace programs {

/// Every node of a small graph, and otherwise a disc for each of the largest communities.
NetworkPlot draw_communities(const lode::GraphFile& file, const lode::Partition& communities);

}  // namespace programs
