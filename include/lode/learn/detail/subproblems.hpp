// Runs the independent two-class problems that make up a fit to many classes.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/core/parallel.hpp>
#include <lode/learn/model.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <vector>

namespace lode::inline LODE_ISA::detail {

struct Limits {
  Integer max_iterations = 0;
  double tolerance = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

/// `solve(problem, limits)` returns a `FitReport`. Problems run side by side if there are enough to
/// fill the threads, and otherwise each has them all.
template <class Solve>
FitReport solve_each(std::size_t problems, const Limits& limits, const Solve& solve) {
  const std::size_t threads = choose_threads(limits.threads, 4096);
  const bool side_by_side = problems > threads;
  std::vector<FitReport> reports(problems);
  std::atomic<bool> wanted = true;
  parallel_for(problems, side_by_side ? threads : 1, [&](std::size_t problem, std::size_t worker) {
    Limits own{limits.max_iterations, limits.tolerance, side_by_side ? 1 : threads};
    if (limits.progress) {
      own.progress = [&](Progress progress) {
        progress.restart = static_cast<int>(problem);
        if (worker == 0 && wanted) wanted = limits.progress(progress);
        return wanted.load();
      };
    }
    reports[problem] = solve(problem, own);
  });
  FitReport all{.convergence = std::ranges::max(reports, {}, [](const FitReport& report) {
                                 const Convergence& how = report.convergence;
                                 return std::tuple(how.reason == StopReason::cancelled,
                                                   !how.converged, how.iterations);
                               }).convergence};
  for (const FitReport& report : reports) {
    all.objective += report.objective;
    all.duality_gap += report.duality_gap;
  }
  return all;
}

}  // namespace lode::inline LODE_ISA::detail
