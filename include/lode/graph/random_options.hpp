// What every model of random graphs takes. A seed gives the same graph on any number of threads.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>

namespace lode::inline LODE_ISA {

struct RandomGraphOptions {
  bool directed = false;
  Seed seed = 0;
  Integer threads = 0;
};

}  // namespace lode::inline LODE_ISA
