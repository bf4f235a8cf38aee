// B6: the program has xxHash's public symbols as well, as it would from lz4 or zstd.
#define XXH_STATIC_LINKING_ONLY
#define XXH_IMPLEMENTATION
#include <xxhash.h>

#include <cstdint>

std::uint64_t hash_with_own_xxhash() { return XXH3_64bits("alice", 5); }
