#include <lode/core.hpp>

#include <xxhash.h>

std::uint64_t hash_in_second_file() {
  return lode::hash("alice") == XXH3_64bits("alice", 5) ? lode::hash("alice") : 0;
}
