// File formats.
#pragma once

#include <lode/io/lines.hpp>
#include <lode/io/npy.hpp>
#include <lode/io/table.hpp>
#include <lode/io/table_reader.hpp>
