#include <lode/core/arguments.hpp>
#include <lode/core/build_info.hpp>
#include <lode/core/memory.hpp>
#include <lode/core/parallel.hpp>

#include "support/test.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <thread>
#include <vector>

using lode::detail::choose_threads;
using lode::detail::parallel_for;

TEST_CASE("every task runs once, on a worker in range") {
  for (const int wanted : {1, 2, 5}) {
    const std::size_t threads = choose_threads(wanted, 100);
    CHECK(threads == (lode::build_info().openmp ? static_cast<std::size_t>(wanted) : 1));
    std::vector<int> runs(100);
    parallel_for(runs.size(), threads, [&](std::size_t task, std::size_t worker) {
      runs[task] += worker < threads ? 1 : 2;
    });
    CHECK(runs == std::vector<int>(100, 1));
  }
  CHECK_ERROR("threads is -1", choose_threads(-1, 1));
}

TEST_CASE("the error of the first failing task reaches the caller") {
  const auto fail_from_40 = [](std::size_t task, std::size_t) {
    if (task >= 40) lode::detail::fail("task ", task, '.');
  };
  CHECK_ERROR("task 40.", parallel_for(100, choose_threads(5, 100), fail_from_40));
}

TEST_CASE("B8: one thread is the caller's own") {
  std::thread::id runner;
  parallel_for(3, choose_threads(1, 3),
               [&](std::size_t, std::size_t) { runner = std::this_thread::get_id(); });
  CHECK(runner == std::this_thread::get_id());
}

TEST_CASE("B8: a child that is forked after a parallel call does not hang") {
  const auto work = [] { parallel_for(8, choose_threads(2, 8), [](std::size_t, std::size_t) {}); };
  work();
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    work();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("integer options take any integer type and are range-checked") {
  CHECK(lode::detail::checked("k", lode::Integer(std::size_t{7}), 1) == 7);
  CHECK_ERROR("k is 9223372036854775807",
              lode::detail::checked("k", lode::Integer(~std::size_t{0}), 1));
}

TEST_CASE("work beyond the machine's memory is refused with its size") {
  CHECK_ERROR("the table needs 1e+12 MB", lode::detail::require_memory("the table", 1e18));
}
