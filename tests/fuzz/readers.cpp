// A libFuzzer target for each reader.
#include "support/readers.hpp"

#include "fuzz/targets.hpp"

#include <cstdint>

namespace {
test::Reader reader;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  reader = test::choose_target(test::every_reader());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  test::read_or_refuse(reader, std::string(bytes, size));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
