#include <lode/core/hash.hpp>

#include <string>

struct Visit {
  std::string user;
  int day;
};

template <>
struct lode::KeyOf<Visit> {
  static auto of(const Visit& visit) { return std::tie(visit.user, visit.day); }
};

int main() { return lode::hash(Visit{"ann", 3}) == lode::hash(std::pair("ann", 3)) ? 0 : 1; }
