#include <lode/sketch/hyperloglog.hpp>

#include <string>
#include <vector>

int main() {
  lode::HyperLogLog monday({.precision = 14});
  monday.insert("alice");
  monday.insert_all(std::vector<std::string>{"bob", "carol", "alice"});

  auto tuesday = lode::HyperLogLog::with_error(0.01);
  tuesday.insert("bob");
  tuesday.insert("dan");

  const lode::Estimate both_days = lode::intersection(monday, tuesday);  // .value is 1
  monday.merge(tuesday);
  const lode::Estimate either_day = monday.estimate();  // .value is 4; also .lower and .upper

  lode::save(monday, "visitors.lode");
  const lode::SavedType type = lode::peek("visitors.lode");  // .kind is "hyperloglog"
  const auto again = lode::load<lode::HyperLogLog>("visitors.lode");

  return both_days.value == 1 && either_day.value == 4 && type.kind == "hyperloglog" &&
                 again == monday
             ? 0
             : 1;
}
