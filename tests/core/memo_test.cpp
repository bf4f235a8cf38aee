#include <lode/core/memo.hpp>

#include "support/test.hpp"

#include <array>
#include <latch>
#include <thread>
#include <vector>

TEST_CASE("threads that race to work out a memo all get the one that is kept") {
  lode::detail::Memo<int> memo;
  std::array<const int*, 3> answers{};
  std::latch all_working(answers.size());
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (const int*& answer : answers) {
      threads.emplace_back([&] {
        answer = &memo.recall_or([&] {
          all_working.arrive_and_wait();
          return 7;
        });
      });
    }
  }
  for (const int* const answer : answers) CHECK(answer == memo.known());
  CHECK(memo.recall_or([] { return 8; }) == 7);
  memo.forget();
  CHECK(memo.recall_or([] { return 8; }) == 8);
}
