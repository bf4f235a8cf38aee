// Repeatable parallel loops. Block boundaries depend on the data alone and summaries merge in block
// order, so the number of threads never changes a result.
#pragma once

#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/memory.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <exception>
#include <fstream>

namespace lode::inline LODE_ISA::detail {

#ifdef _OPENMP
/// The CPUs that a Linux container may use, or 0 if there is no such limit.
inline std::size_t container_cpus() {
  static const std::size_t cpus = [] {
    std::ifstream limit("/sys/fs/cgroup/cpu.max");
    std::size_t quota = 0;
    std::size_t period = 0;
    return limit >> quota >> period && period > 0 ? divide_up(quota, period) : 0;
  }();
  return cpus;
}

/// OpenMP's threads do not survive a fork, and a child that waited for them would hang.
inline bool forked_after_first_threads() {
#if __has_include(<sys/mman.h>)
  static const pid_t first_user = getpid();
  return getpid() != first_user;
#else
  return false;
#endif
}
#endif

/// The threads to use, from the `threads` option (0: all) and the most that the work can occupy.
inline std::size_t choose_threads(Integer option, [[maybe_unused]] std::size_t most_useful) {
  [[maybe_unused]] std::size_t threads = checked("threads", option, 0, 4096);
#ifdef _OPENMP
  if (threads == 1 || most_useful <= 1 || forked_after_first_threads()) return 1;
  if (threads == 0) {
    threads = static_cast<std::size_t>(omp_get_max_threads());
    if (container_cpus() > 0) threads = std::min(threads, container_cpus());
  }
  return std::min(threads, most_useful);
#else
  return 1;
#endif
}

struct IndexRange {
  std::size_t first = 0;
  std::size_t size = 0;

  [[nodiscard]] std::size_t end() const { return first + size; }
};

/// The items 0, ..., items - 1, cut into blocks of one size.
struct Blocks {
  std::size_t items = 0;
  std::size_t block_size = 1;

  [[nodiscard]] std::size_t count() const { return divide_up(items, block_size); }
  IndexRange operator[](std::size_t block) const {
    return {block * block_size, std::min(block_size, items - block * block_size)};
  }
};

using RunTask = void (*)(const void* run, std::size_t task, std::size_t worker);

[[gnu::noinline]] inline void run_tasks(std::size_t tasks, [[maybe_unused]] std::size_t threads,
                                        const void* run, RunTask run_task) {
#ifdef _OPENMP
  if (threads > 1 && tasks > 1) {
    std::exception_ptr failure;
    std::size_t failed_task = tasks;
    std::atomic<std::size_t> next_task = 0;
    const auto team = static_cast<int>(threads);
#pragma omp parallel num_threads(team)
    for (std::size_t task = next_task++; task < tasks; task = next_task++) {
      try {
        run_task(run, task, static_cast<std::size_t>(omp_get_thread_num()));
      } catch (...) {
        next_task = tasks;
#pragma omp critical(lode_failure)
        if (task < failed_task) {
          failed_task = task;
          failure = std::current_exception();
        }
      }
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  for (std::size_t task = 0; task < tasks; ++task) run_task(run, task, 0);
}

/// Calls `run(task, worker)` for every task, with worker < threads. If tasks throw, the caller gets
/// the exception of the first. One thread runs the same machine code, without the OpenMP runtime.
template <class Run>
void parallel_for(std::size_t tasks, std::size_t threads, const Run& run) {
  run_tasks(tasks, threads, &run, [](const void* erased, std::size_t task, std::size_t worker) {
    (*static_cast<const Run*>(erased))(task, worker);
  });
}

}  // namespace lode::inline LODE_ISA::detail
