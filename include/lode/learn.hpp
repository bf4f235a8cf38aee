// Supervised learning: linear models, kernel machines and neural networks, and how to judge them.
#pragma once

#include <lode/learn/cross_validation.hpp>
#include <lode/learn/kernel_features.hpp>
#include <lode/learn/kernel_pca.hpp>
#include <lode/learn/kernel_perceptron.hpp>
#include <lode/learn/kernel_ridge.hpp>
#include <lode/learn/linear_svm.hpp>
#include <lode/learn/logistic_regression.hpp>
#include <lode/learn/metrics.hpp>
#include <lode/learn/mlp.hpp>
#include <lode/learn/perceptron.hpp>
#include <lode/learn/ridge.hpp>
#include <lode/learn/splits.hpp>
#include <lode/learn/standardizer.hpp>
#include <lode/learn/svm.hpp>
