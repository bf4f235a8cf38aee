// A user's -ffast-math must not hide NaN from the checks, or spoil a result.
#include <lode/cluster/kmeans.hpp>
#include <lode/sketch/hyperloglog.hpp>

int main(int argc, char** /*argv*/) {
  lode::Random random;
  lode::Matrix<float> points(4000, 20);
  for (float& value : points.reshaped()) value = static_cast<float>(1000 + random.normal());
  const auto model = lode::fit_kmeans(points, {.clusters = 40});
  for (int i = 0; i < points.rows(); ++i) {
    if (model.predict(points.row(i)) != model.labels[static_cast<std::size_t>(i)]) return 1;
  }

  const auto from_bits = [argc](std::uint64_t bits) {
    return std::bit_cast<double>(bits * static_cast<std::uint64_t>(argc));
  };
  if (lode::hash(from_bits(0x8000'0000'0000'0000)) != lode::hash(0.0)) return 2;
  if (lode::hash(from_bits(0xFFF8'0000'0000'0001)) !=
      lode::hash(from_bits(0x7FF8'0000'0000'0000))) {
    return 3;
  }

  points(5, 5) = std::bit_cast<float>(0x7FC0'0000 * argc);
  try {
    lode::fit_kmeans(points);
  } catch (const lode::Error& error) {
    return std::string_view(error.what()).starts_with("data(5, 5)") ? 0 : 4;
  }
  return 5;
}
