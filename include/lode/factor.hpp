// Factorisations: NMF, topic models, matrix completion and tensors.
#pragma once

#include <lode/factor/coherence.hpp>
#include <lode/factor/completion.hpp>
#include <lode/factor/core_consistency.hpp>
#include <lode/factor/cp.hpp>
#include <lode/factor/nmf.hpp>
#include <lode/factor/tensor_algebra.hpp>
#include <lode/factor/topics.hpp>
#include <lode/factor/tucker.hpp>
#include <lode/linalg/pca.hpp>
#include <lode/linalg/svd.hpp>
