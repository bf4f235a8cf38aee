// What nearly every program and test includes. precompiled.cpp holds Eigen's eigensolver for all.
#pragma once

#include <lode/core/convergence.hpp>
#include <lode/core/estimate.hpp>
#include <lode/core/magnitude.hpp>
#include <lode/core/parallel.hpp>
#include <lode/core/random.hpp>
#include <lode/core/save.hpp>
#include <lode/core/serial_values.hpp>
#include <lode/linalg/samples.hpp>
#include <lode/linalg/vector.hpp>

#include <Eigen/Eigenvalues>

#include <format>
#include <map>
#include <set>
#include <variant>

using DenseEigensolver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;
extern template DenseEigensolver& DenseEigensolver::compute(
    const Eigen::EigenBase<Eigen::MatrixXd>&, int);
