// Matrices, tensors, row streams, kernels, iterative solvers, SVD and PCA.
#pragma once

#include <lode/linalg/conjugate_gradients.hpp>
#include <lode/linalg/kernel_basis.hpp>
#include <lode/linalg/linear_operator.hpp>
#include <lode/linalg/matrix.hpp>
#include <lode/linalg/neighbors.hpp>
#include <lode/linalg/pca.hpp>
#include <lode/linalg/row_stream.hpp>
#include <lode/linalg/sparse_matrix.hpp>
#include <lode/linalg/svd.hpp>
#include <lode/linalg/symmetric_eigen.hpp>
#include <lode/linalg/tensor.hpp>
#include <lode/linalg/vector.hpp>
