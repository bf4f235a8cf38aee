// Probabilities from SVM scores: a sigmoid for each pair of classes (Platt 1999), and the
// distribution that agrees best with all the pairs (Wu, Lin and Weng 2004).
#pragma once

#include <lode/core/config.hpp>
#include <lode/linalg/detail/cholesky.hpp>
#include <lode/linalg/matrix.hpp>

#include <cmath>
#include <cstddef>
#include <span>

namespace lode::inline LODE_ISA::detail {

/// The slope and offset that make the logistic function of a score the chance that it is positive.
/// A negative weight marks a negative sample.
inline Eigen::Vector2d fit_sigmoid(const Eigen::ArrayXd& scores,
                                   const Eigen::ArrayXd& signed_weights) {
  const Eigen::ArrayXd weights = signed_weights.abs() / signed_weights.abs().mean();
  const auto positives = static_cast<double>((signed_weights > 0).count());
  const double negatives = static_cast<double>(scores.size()) - positives;
  const Eigen::ArrayXd wanted =
      (signed_weights > 0)
          .select((positives + 1) / (positives + 2),
                  Eigen::ArrayXd::Constant(scores.size(), 1 / (negatives + 2)));
  const auto loss_at = [&](const Eigen::Vector2d& line) {
    const Eigen::ArrayXd logits = line[0] * scores + line[1];
    return (weights * (logits.max(0) + (-logits.abs()).exp().log1p() - wanted * logits)).sum();
  };
  Eigen::Vector2d line(0, 0);
  for (int step = 0; step < 100; ++step) {
    const Eigen::ArrayXd chances = 1 / (1 + (-line[0] * scores - line[1]).min(200).exp());
    const Eigen::ArrayXd bends = weights * chances * (1 - chances);
    const double total = bends.sum() + 1e-12;
    const double mean = (bends * scores).sum() / total;
    const auto slopes = weights * (wanted - chances);
    const double turn =
        (slopes * (scores - mean)).sum() / ((bends * (scores - mean).square()).sum() + 1e-12);
    Eigen::Vector2d move(turn, slopes.sum() / total - turn * mean);
    const double before = loss_at(line);
    while (move.norm() > 1e-9 && loss_at(line + move) >= before) move /= 2;
    if (move.norm() <= 1e-9) break;
    line += move;
  }
  return line;
}

/// `chances` has, for each pair a < b in order, the chance of b rather than a.
inline void couple_pairs(std::span<const double> chances, Cholesky& system,
                         std::span<double> result) {
  std::ranges::fill(system.entries(), 0);
  const double* next = chances.data();
  for (std::size_t a = 0; a < result.size(); ++a) {
    // Adding 1 everywhere leaves the minimum on the simplex where it is, and the matrix invertible.
    system(a, a) += 1;
    for (std::size_t b = a + 1; b < result.size(); ++b) {
      const double chance = std::clamp(*next++, 1e-7, 1 - 1e-7);
      system(a, a) += chance * chance;
      system(b, b) += (1 - chance) * (1 - chance);
      system(a, b) = 1 - chance * (1 - chance);
    }
  }
  std::ranges::fill(result, 1);
  if (system.factor(0, 1)) system.solve(result);
  Eigen::Map<Eigen::ArrayXd> shares(result.data(), std::ssize(result));
  shares = shares.max(0) / shares.max(0).sum();
}

}  // namespace lode::inline LODE_ISA::detail
