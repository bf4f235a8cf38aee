// B3 and B6: min and max macros, and the user's own xxHash, come before lode.
// clang-format off
#include <xxhash.h>
#include <vector>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#include <lode/lode.hpp>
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
