// Chooses a fuzzer's target by the name in LODE_FUZZ, and seeds the corpus in the working folder.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace test {

/// With no name given, this lists the names and ends the program.
template <class Target>
Target choose_target(const std::vector<Target>& targets) {
  const char* const name = std::getenv("LODE_FUZZ");
  for (const Target& target : targets) {
    if (!name || target.name != name) continue;
    for (std::size_t i = 0; i < target.samples.size(); ++i) {
      std::ofstream("sample-" + std::to_string(i), std::ios::binary) << target.samples[i];
    }
    return target;
  }
  for (const Target& target : targets) std::cout << target.name << '\n';
  std::exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace test
