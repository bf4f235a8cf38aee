// Matrices, row streams, kernels and iterative solvers.
#pragma once

#include <lode/linalg/conjugate_gradients.hpp>
#include <lode/linalg/kernel_basis.hpp>
#include <lode/linalg/linear_operator.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/neighbors.hpp>
#include <lode/linalg/row_stream.hpp>
#include <lode/linalg/sparse_matrix.hpp>
#include <lode/linalg/symmetric_eigen.hpp>
#include <lode/linalg/vector.hpp>
