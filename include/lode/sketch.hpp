// Small summaries of large streams. None needs Eigen.
#pragma once

#include <lode/sketch/hyperloglog.hpp>
