// Prints a CSV table of points in twelve clusters of unequal size and spread, for the demo.
#include <lode/core/random.hpp>

#include <cmath>
#include <iostream>
#include <numbers>

int main() {
  lode::Random random(7);
  std::cout << "east,north\n";
  for (int cluster = 0; cluster < 12; ++cluster) {
    const double angle = cluster * std::numbers::pi * (3 - std::sqrt(5.0));
    const double radius = 10 * std::sqrt(cluster + 0.5);
    const double spread = 1.2 + 1.5 * random.uniform();
    for (auto left = 2'000 + random.below(10'000); left > 0; --left) {
      std::cout << radius * std::cos(angle) + spread * random.normal() << ','
                << radius * std::sin(angle) + spread * random.normal() << '\n';
    }
  }
}
