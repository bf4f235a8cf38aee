// How an iterative method reports its progress and why it stopped.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/serial.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

namespace lode::inline LODE_ISA {

enum class StopReason : std::uint8_t { tolerance, max_iterations, cancelled, diverged };

constexpr std::string_view to_string(StopReason reason) {
  if (reason == StopReason::tolerance) return "tolerance";
  if (reason == StopReason::diverged) return "diverged";
  return reason == StopReason::max_iterations ? "max_iterations" : "cancelled";
}

struct Convergence {
  int iterations = 0;
  bool converged = false;  ///< Whether the last residual met the tolerance.
  StopReason reason = StopReason::max_iterations;
  double residual = 0;

  bool operator==(const Convergence&) const = default;

  void write(ByteWriter& out) const {
    out.put<std::int32_t>(iterations);
    out.put<std::uint8_t>(converged ? 1 : 0);
    out.put(static_cast<std::uint8_t>(reason));
    out.put(residual);
  }

  static Convergence read(ByteReader& in) {
    return {.iterations = in.get_within<std::int32_t>("iterations", 0, detail::largest_count),
            .converged = in.get_within<std::uint8_t>("converged", 0, 1) == 1,
            .reason = static_cast<StopReason>(in.get_within<std::uint8_t>("stop reason", 0, 3)),
            .residual = detail::checked_non_negative("saved residual", in.get<double>())};
  }
};

struct Progress {
  int restart = 0;    ///< From 0.
  int iteration = 0;  ///< Iterations finished in this restart.
  int max_iterations = 0;
  double residual = 0;
};

/// Called on the caller's thread after each iteration. Return false to stop with the result so far.
using ProgressCallback = std::function<bool(const Progress&)>;

namespace detail {

/// Applies the `max_iterations`, `tolerance` and `progress` options to one run.
class IterationMonitor {
 public:
  template <class Options>
  explicit IterationMonitor(const Options& options, int restart = 0)
      : max_iterations_(static_cast<int>(checked("max_iterations", options.max_iterations, 0))),
        tolerance_(checked_non_negative("tolerance", options.tolerance)),
        progress_(&options.progress),
        restart_(restart) {}

  [[nodiscard]] bool running() const {
    return state_.reason == StopReason::max_iterations && state_.iterations < max_iterations_;
  }
  [[nodiscard]] bool on_last_iteration() const { return state_.iterations + 1 == max_iterations_; }
  [[nodiscard]] bool tolerates(double residual) const { return residual <= tolerance_; }
  [[nodiscard]] const Convergence& convergence() const { return state_; }

  /// The report of a problem that needed no iteration.
  [[nodiscard]] Convergence solved_at_once() {
    state_ = {.converged = true, .reason = StopReason::tolerance};
    return state_;
  }

  /// The report, had the last iteration left this residual.
  [[nodiscard]] Convergence judged(double residual, bool settled = true) const {
    Convergence report = state_;
    report.residual = residual;
    report.converged = settled && tolerates(residual);
    if (report.converged && tolerance_ > 0) report.reason = StopReason::tolerance;
    return report;
  }

  /// `settled` is false when the method has more to do, however small the residual.
  void record(double residual, bool settled = true) {
    ++state_.iterations;
    state_ = judged(residual, settled);
    if (*progress_ && !(*progress_)({restart_, state_.iterations, max_iterations_, residual})) {
      state_.reason = StopReason::cancelled;
    }
  }

 private:
  int max_iterations_;
  double tolerance_;
  const ProgressCallback* progress_;
  int restart_;
  Convergence state_;
};

template <class Model>
struct Scored {
  Model model = {};
  double merit = 0;
};

/// The `Scored` of most merit among `run(0)`, `run(1)` and so on. A cancelled run is the last, and
/// so is one whose merit differs from the best by less than `agreement`.
template <class Run>
auto best_of_runs(std::size_t runs, const Run& run, double agreement = 0) {
  decltype(run(runs)) best;
  for (std::size_t i = 0; i < runs; ++i) {
    auto latest = run(i);
    const bool cancelled = latest.model.convergence.reason == StopReason::cancelled;
    const bool agrees = i > 0 && std::abs(latest.merit - best.merit) < agreement;
    if (i == 0 || (latest.merit > best.merit && !agrees)) best = std::move(latest);
    if (cancelled) best.model.convergence.reason = StopReason::cancelled;
    if (cancelled || agrees) break;
  }
  return best;
}

}  // namespace detail
}  // namespace lode::inline LODE_ISA
