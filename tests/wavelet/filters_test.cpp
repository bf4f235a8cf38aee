#include <lode/wavelet/dilation.hpp>
#include <lode/wavelet/projection.hpp>

#include "support/signals.hpp"

#include <numbers>

using lode::DilationEquation;
using lode::Wavelet;

namespace {

/// The moment of a filter about its middle, relative to the size of its terms.
double relative_moment(const std::vector<double>& filter, double middle, int power) {
  long double sum = 0;
  long double size = 0;
  for (double k = 0; const double tap : filter) {
    const long double term = tap * std::pow(static_cast<long double>(k++ - middle), power);
    sum += term;
    size += std::abs(term);
  }
  return static_cast<double>(std::abs(sum) / size);
}

}  // namespace

TEST_CASE("W3: every named wavelet reconstructs and has its moments, to full precision", "[long]") {
  CHECK(Wavelet::names().size() == 1 + 38 + 19 + 8 + 30 + 2);
  for (const std::string& name : Wavelet::names()) {
    INFO(name);
    const Wavelet wavelet = Wavelet::named(name);
    const std::size_t length = wavelet.length();
    for (std::size_t lag = 1; lag < 2 * length - 1; lag += 2) {
      long double product = 0;
      for (std::size_t k = lag < length ? 0 : lag + 1 - length; k <= std::min(lag, length - 1);
           ++k) {
        product +=
            static_cast<long double>(wavelet.analysis().low[k]) * wavelet.synthesis().low[lag - k];
      }
      CHECK(std::abs(product - (lag == length - 1 ? 1 : 0)) < 1e-15);
    }
    const bool coiflet = name.starts_with("coif");
    if (!coiflet && !name.starts_with("db") && !name.starts_with("sym")) continue;
    CHECK(wavelet.is_orthogonal());
    const int moments = static_cast<int>(coiflet ? length / 3 : length / 2);
    for (int power = 0; power < moments; ++power) {
      CHECK(relative_moment(wavelet.analysis().high, 0.5 * moments, power) < 1e-13);
      if (coiflet && power > 0)
        CHECK(relative_moment(wavelet.synthesis().low, moments, power) < 1e-13);
    }
    const lode::FilterCheck check = lode::check_filter(wavelet.synthesis().low);
    CHECK(check.vanishing_moments == moments);
    CHECK(check.orthogonal_shifts);
  }
}

TEST_CASE("filters match their closed forms and published values") {
  const double root = std::numbers::sqrt3;
  const test::Signal four{(1 + root) / 4, (3 + root) / 4, (3 - root) / 4, (1 - root) / 4};
  CHECK(test::gap(DilationEquation(Wavelet::named("db2")).coefficients(), four) < 1e-15);
  CHECK(test::gap(DilationEquation(Wavelet::named("CDF 5/3")).coefficients(),
                  {0, 0.5, 1, 0.5, 0, 0}) < 1e-15);
  // The centre taps of JPEG 2000's irreversible pair.
  const Wavelet jpeg = Wavelet::named("cdf9/7");
  CHECK(jpeg.analysis().low[5] / std::numbers::sqrt2 == Approx(0.602949018236360).epsilon(1e-13));
  CHECK(jpeg.synthesis().low[4] * std::numbers::sqrt2 == Approx(1.115087052457000).epsilon(1e-13));
  CHECK(jpeg.analysis().high == Wavelet::named("bior4.4").analysis().high);
  CHECK_FALSE(jpeg.is_orthogonal());
  CHECK_ERROR("db1 to db38, sym2 to sym20", Wavelet::named("dmey"));
  CHECK_ERROR("no wavelet \"db39\"", Wavelet::named("db39"));
}

TEST_CASE("a user's coefficients are checked, and become a wavelet") {
  const lode::FilterCheck hat = lode::check_filter({0.5, 1, 0.5});
  CHECK_FALSE(hat.orthogonal);
  CHECK(hat.vanishing_moments == 2);
  const lode::FilterCheck stretched = lode::check_filter({1, 0, 0, 1});
  CHECK(stretched.orthogonal);
  CHECK_FALSE(stretched.orthogonal_shifts);

  for (const char* name : {"db2", "db4", "sym6", "coif2"}) {
    test::Signal typed = Wavelet::named(name).synthesis().low;
    for (double& tap : typed) tap = std::round(tap * 1e5) / 1e5;
    CHECK(test::gap(Wavelet::from_coefficients(typed).synthesis().low,
                    Wavelet::named(name).synthesis().low) < (name[0] == 'c' ? 1e-4 : 1e-14));
  }
  for (const double angle : {0.3, 1.2, 2.5, 4.0}) {
    const double c = std::cos(angle);
    const double s = std::sin(angle);
    const test::Signal four{(1 - c + s) / 2, (1 + c + s) / 2, (1 + c - s) / 2, (1 - c - s) / 2};
    CHECK(lode::check_filter(four).vanishing_moments == 1);
    CHECK(test::gap(DilationEquation(Wavelet::from_coefficients(four)).coefficients(), four) <
          1e-14);
  }
  const Wavelet pair = Wavelet::from_filters({-0.125, 0.25, 0.75, 0.25, -0.125}, {0.5, 1, 0.5});
  CHECK(pair.analysis().high == Wavelet::named("bior2.2").analysis().high);
  CHECK_ERROR("miss orthogonality", Wavelet::from_coefficients({0.5, 1, 0.5}));
  CHECK_ERROR("miss perfect reconstruction", Wavelet::from_filters({0.5, 1, 0.5}, {0.5, 1, 0.5}));
  CHECK_ERROR("the sum of the coefficients is 4", DilationEquation({1, 2, 1}));
  CHECK_ERROR("nan", lode::check_filter({1, NAN}));
  CHECK_ERROR("length", lode::check_filter({2}));
}

TEST_CASE("dilation equations are solved exactly at dyadic points") {
  CHECK(test::gap(DilationEquation({1, 1}).scaling_function(2).values, {1, 1, 1, 1, 0}) < 1e-15);
  CHECK(test::gap(DilationEquation({1, 1}).wavelet(2).values, {1, 1, -1, -1, 0}) < 1e-15);
  CHECK(DilationEquation({1, 0, 0, 1}).scaling_function()(2.5) == Approx(1.0 / 3));
  const auto hat = DilationEquation({0.5, 1, 0.5}).scaling_function(3);
  for (const double x : {-1.0, 0.3, 1.0, 1.71, 2.5}) {
    CHECK(hat(x) == Approx(std::max(0.0, 1 - std::abs(x - 1))).margin(1e-15));
    CHECK(hat.basis(2, 3, (x + 3) / 4) == Approx(hat(x)).margin(1e-15));
  }
  CHECK(DilationEquation({0.25, 0.75, 0.75, 0.25}).scaling_function(1)(1.5) == Approx(0.75));

  const DilationEquation four(Wavelet::named("db2"));
  const auto phi = four.scaling_function(14);
  const auto psi = four.wavelet(14);
  CHECK(phi(1) == Approx((1 + std::numbers::sqrt3) / 2).epsilon(1e-14));
  CHECK(phi(0.5) == Approx((2 + std::numbers::sqrt3) / 4).epsilon(1e-14));
  CHECK(test::gap(four.cascade(14).values, phi.values) < 0.01);
  CHECK(test::gap(four.cascade(4).values, four.scaling_function(4).values) > 0.1);
  std::array<double, 3> products{};
  for (std::size_t i = 0; i < phi.values.size(); ++i) {
    products[0] += psi.values[i] * psi.values[i] / 16384;
    products[1] += psi.values[i] * phi.values[i] / 16384;
    products[2] += phi(phi.x(i) - 1) * phi.values[i] / 16384;
  }
  CHECK(test::gap(products, {1, 0, 0}) < 1e-4);
  CHECK_ERROR("no values at the integers", DilationEquation({1.5, 0.5}).scaling_function());
  CHECK_ERROR("depth is 31", four.cascade(31));
}

TEST_CASE("projection onto V_j keeps what V_j holds, and converges at the rate of its moments") {
  const auto steps =
      lode::project([](double x) { return x; }, DilationEquation({1, 1}), {.level = 2});
  CHECK(test::gap(steps.coefficients, {0.125, 0.375, 0.625, 0.875}) < 1e-12);
  const auto worst = [](auto function, const DilationEquation& equation, int level) {
    const auto near = lode::project(function, equation, {.level = level, .from = -0.3, .to = 1.1});
    double largest = 0;
    for (double x = -0.25; x < 1.05; x += 1.0 / 256)
      largest = std::max(largest, std::abs(near(x) - function(x)));
    return largest;
  };
  const auto parabola = [](double x) { return 3 * x * x - x + 2; };
  CHECK(worst(parabola, DilationEquation(Wavelet::named("db3")), 3) < 1e-6);
  CHECK(worst(parabola, DilationEquation({0.25, 0.75, 0.75, 0.25}), 3) < 1e-6);
  const DilationEquation hat({0.5, 1, 0.5});
  CHECK(worst(parabola, hat, 4) / worst(parabola, hat, 5) == Approx(4).epsilon(0.1));
  CHECK_ERROR("nan at 0.0002", lode::project([](double x) { return std::sqrt(x - 0.5); }, hat));
  CHECK_ERROR("the interval", lode::project(parabola, hat, {.from = 1, .to = 0}));
}
