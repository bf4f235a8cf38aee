// Graphs: random models, measures, communities and ranking.
#pragma once

#include <lode/graph/community_tree.hpp>
#include <lode/graph/comparison.hpp>
#include <lode/graph/components.hpp>
#include <lode/graph/configuration_model.hpp>
#include <lode/graph/degrees.hpp>
#include <lode/graph/dirichlet.hpp>
#include <lode/graph/distances.hpp>
#include <lode/graph/edge.hpp>
#include <lode/graph/erdos_renyi.hpp>
#include <lode/graph/graph.hpp>
#include <lode/graph/greedy_modularity.hpp>
#include <lode/graph/hits.hpp>
#include <lode/graph/hodge_rank.hpp>
#include <lode/graph/leiden.hpp>
#include <lode/graph/modularity.hpp>
#include <lode/graph/pagerank.hpp>
#include <lode/graph/partition.hpp>
#include <lode/graph/preferential_attachment.hpp>
#include <lode/graph/random_options.hpp>
#include <lode/graph/random_walks.hpp>
#include <lode/graph/rmat.hpp>
#include <lode/graph/spectral_bisection.hpp>
#include <lode/graph/transform.hpp>
#include <lode/graph/triangles.hpp>
#include <lode/graph/watts_strogatz.hpp>
