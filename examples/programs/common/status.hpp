// One line of progress on standard error, shown only on a terminal and only once work gets long.
#pragma once

#include <lode/core/convergence.hpp>

#include <string>

namespace programs {

void show_status(const std::string& text);
void clear_status();

/// A `progress` option that shows the iteration and residual.
lode::ProgressCallback iteration_status(const std::string& method);

}  // namespace programs
