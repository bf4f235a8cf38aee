#include "precompiled.hpp"

template DenseEigensolver& DenseEigensolver::compute(const Eigen::EigenBase<Eigen::MatrixXd>&, int);
