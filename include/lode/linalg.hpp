// Matrices and row streams.
#pragma once

#include <lode/linalg/matrix.hpp>
#include <lode/linalg/row_stream.hpp>
