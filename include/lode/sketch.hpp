// Small summaries of large streams. None needs Eigen.
#pragma once

#include <lode/sketch/ams.hpp>
#include <lode/sketch/bloom_filter.hpp>
#include <lode/sketch/count_min.hpp>
#include <lode/sketch/count_sketch.hpp>
#include <lode/sketch/frequent_items.hpp>
#include <lode/sketch/genome.hpp>
#include <lode/sketch/genome_distance.hpp>
#include <lode/sketch/hyperloglog.hpp>
#include <lode/sketch/lsh.hpp>
#include <lode/sketch/minhash.hpp>
#include <lode/sketch/norm_sketch.hpp>
#include <lode/sketch/quantiles.hpp>
#include <lode/sketch/shingles.hpp>
