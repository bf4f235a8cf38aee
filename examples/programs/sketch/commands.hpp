// The subcommands of lode-sketch.
#pragma once

#include <lode/sketch/hyperloglog.hpp>

#include "common/command.hpp"
#include "common/report.hpp"

namespace programs {

void add_distinct(Command& program);
void add_merge(Command& program);
void add_info(Command& program);

/// Adds a sketch's estimate and settings to a report.
void describe(const lode::HyperLogLog& sketch, double confidence, Report& report);

}  // namespace programs
