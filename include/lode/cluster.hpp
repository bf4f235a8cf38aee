// Clustering.
#pragma once

#include <lode/cluster/kmeans.hpp>
#include <lode/cluster/minibatch_kmeans.hpp>
