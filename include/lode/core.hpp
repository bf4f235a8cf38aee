// What every family shares. None of it needs Eigen.
#pragma once

#include <lode/core/build_info.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/error.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/expectation_maximization.hpp>
#include <lode/core/file.hpp>
#include <lode/core/hash.hpp>
#include <lode/core/murmur3.hpp>
#include <lode/core/random.hpp>
#include <lode/core/save.hpp>
#include <lode/core/stream.hpp>
