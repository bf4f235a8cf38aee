// The library's largest readers, compiled once for all the programs that use them.
#pragma once

#include <lode/io/table_reader.hpp>

#include "common/input.hpp"

#include <cstdint>
#include <istream>
#include <optional>

namespace lode::inline LODE_ISA {
struct ComparisonFile;
struct GraphFile;
struct GraphFileOptions;
struct RatingFile;
enum class GraphFormat : std::uint8_t;
}  // namespace lode::inline LODE_ISA

namespace programs {

lode::TableReader open_table(std::istream& in, const lode::TableOptions& options);

lode::ComparisonFile read_comparison_file(Input& input, const lode::TableOptions& options);
lode::RatingFile read_rating_file(Input& input, const lode::TableOptions& options);

/// With no `format`, that comes from the file's first bytes or its name.
lode::GraphFile read_graph_file(Input& input, const lode::GraphFileOptions& options,
                                std::optional<lode::GraphFormat> format = {});

}  // namespace programs
