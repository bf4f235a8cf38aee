#include <lode/cluster/linkage.hpp>
#include <lode/sketch/hyperloglog.hpp>

#include <cctype>
#include <string>

struct Visit {
  std::string user;
  int day;
};

template <>
struct lode::KeyOf<Visit> {
  static auto of(const Visit& visit) { return std::tie(visit.user, visit.day); }
};

/// Letter case makes no difference to this one.
struct AnyCase {
  static constexpr std::string_view name = "xxh3-any-case";

  explicit AnyCase(std::uint64_t seed) : plain(seed) {}
  [[nodiscard]] std::uint64_t seed() const { return plain.seed(); }
  std::uint64_t operator()(std::uint64_t number) const { return plain(number); }
  std::uint64_t operator()(double number) const { return plain(number); }
  std::uint64_t operator()(std::string_view text) const {
    std::string lower(text);
    for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return plain(std::string_view(lower));
  }

  lode::Xxh3 plain;
};

int main() {
  lode::BasicHyperLogLog<AnyCase> names;
  names.insert_all(std::array{"Ann", "ANN", "Bob"});  // two

  const std::vector<double> hours{1, 23, 11, 13};
  const auto round_the_clock = [](double a, double b) {
    return 12 - std::abs(12 - std::abs(a - b));
  };
  const std::vector<int> shifts = lode::linkage(hours, round_the_clock).cut(2);  // 0, 0, 1, 1

  const bool same_key = lode::hash(Visit{"ann", 3}) == lode::hash(std::pair("ann", 3));
  return same_key && std::lround(names.estimate().value) == 2 && shifts == std::vector{0, 0, 1, 1}
             ? 0
             : 1;
}
