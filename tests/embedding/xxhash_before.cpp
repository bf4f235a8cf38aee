// B6: the user's own xxHash comes before lode here, after it in one file, and alone in another.
// clang-format off
#include <xxhash.h>
#include <lode/core.hpp>
// clang-format on

std::uint64_t hash_in_second_file();
std::uint64_t hash_with_own_xxhash();

int main() {
  const std::uint64_t ours = lode::hash("alice");
  return ours == XXH3_64bits("alice", 5) && ours == hash_in_second_file() &&
                 ours == hash_with_own_xxhash()
             ? 0
             : 1;
}
