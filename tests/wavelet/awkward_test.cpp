#include "support/awkward.hpp"

#include <lode/wavelet.hpp>

using test::as_row;
using test::drive;
using test::entries;

TEST_CASE("awkward data: transforms give the data back") {
  const auto db2 = lode::Wavelet::named("db2");
  const auto round_trip = [](const std::string& name,
                             const std::function<test::Table(const test::Table&)>& trip) {
    drive(name, [&](const test::Table& x, double unit) {
      const test::Table back = trip(x) / 4;
      CHECK(test::farthest(back, as_row(x, 4)) <= 1e-8 * x.maxCoeff());
      return as_row(back, unit);
    });
  };
  round_trip("DWT", [&](const test::Table& x) {
    return as_row(lode::inverse_dwt(lode::dwt(entries(x), db2)));
  });
  round_trip("2-D DWT",
             [&](const test::Table& x) { return as_row(lode::inverse_dwt(lode::dwt2(x, db2))); });
  round_trip("MODWT", [&](const test::Table& x) {
    return as_row(lode::inverse_modwt(lode::modwt(entries(x), db2)));
  });
  round_trip("multiresolution", [&](const test::Table& x) -> test::Table {
    return lode::multiresolution(entries(x), db2).colwise().sum();
  });
  round_trip("packets", [&](const test::Table& x) {
    const auto tree = lode::wavelet_packets(entries(x), db2);
    return as_row(tree.reconstruct(tree.best_basis()));
  });
}

TEST_CASE("awkward data: uses of wavelets") {
  drive("CWT", [](const test::Table& x, double unit) {
    return as_row(lode::cwt(entries(x), {2.0, 9.0}, lode::MexicanHat()), unit);
  });
  using enum lode::ThresholdRule;
  for (const lode::ThresholdRule rule : {bayes, sure, universal}) {
    drive("denoising", [&](const test::Table& x, double unit) {
      return as_row(lode::denoise(entries(x), {.rule = rule}).values, unit);
    });
  }
  drive("denoising an image",
        [](const test::Table& x, double unit) { return as_row(lode::denoise(x).values, unit); });
  drive("compression", [](const test::Table& x, double unit) {
    const auto small = lode::compress(entries(x), {.relative_error = 0.3});
    return as_row(lode::inverse_dwt(small.coefficients), unit);
  });
}

TEST_CASE("threads may be the first to ask for a wavelet, and may share coefficients") {
  lode::Random random(1);
  const std::vector<double> signal = entries(test::normal_table(500, 1, random));
  CHECK(test::is_safe_to_share(
      [&] { return as_row(lode::dwt(signal, lode::Wavelet::named("sym9")).values()); }));
  const auto coefficients = lode::dwt(signal, lode::Wavelet::named("db3"));
  CHECK(test::is_safe_to_share([&] { return as_row(lode::inverse_dwt(coefficients)); }));
}
