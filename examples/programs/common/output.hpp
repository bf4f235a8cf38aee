// Writing full results.
#pragma once

#include <lode/core/file.hpp>

#include "common/status.hpp"

#include <iostream>
#include <string>

namespace programs {

/// Writes `path` whole or not at all. "-" is standard output, and an empty path asks for nothing.
template <class Write>
void write_output(const std::string& path, const Write& write) {
  clear_status();
  if (path == "-") {
    write(std::cout);
  } else if (!path.empty()) {
    lode::write_file(path, write);
  }
}

}  // namespace programs
