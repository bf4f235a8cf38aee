// File formats.
#pragma once

#include <lode/io/lines.hpp>
#include <lode/io/mash_json.hpp>
#include <lode/io/npy.hpp>
#include <lode/io/sequences.hpp>
#include <lode/io/table.hpp>
#include <lode/io/table_reader.hpp>
