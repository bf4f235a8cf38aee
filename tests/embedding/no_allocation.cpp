// A wavelet plan works between the caller's buffers without allocating.
#include <lode/wavelet/dwt_plan.hpp>

#include <cstdlib>

namespace {
int allocations = 0;
}

// NOLINTBEGIN(misc-new-delete-overloads, readability-inconsistent-declaration-parameter-name)
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(unit, lode::detail::round_up(bytes + 1, unit));
}
void* operator new(std::size_t bytes) { return operator new(bytes, std::align_val_t{16}); }
void operator delete(void* start) noexcept { std::free(start); }
void operator delete(void* start, std::size_t /*bytes*/) noexcept { std::free(start); }
void operator delete(void* start, std::align_val_t /*alignment*/) noexcept { std::free(start); }
// NOLINTEND(misc-new-delete-overloads, readability-inconsistent-declaration-parameter-name)

int main() {
  for (const lode::Axes axes : {lode::Axes::each_row, lode::Axes::each_column, lode::Axes::both}) {
    const lode::DwtPlan plan(70, 90, axes, lode::Wavelet::named("db4"));
    std::vector<double> samples(plan.rows() * plan.columns(), 1);
    std::vector<double> coefficients(plan.size());
    std::vector<double> workspace(plan.workspace_size());
    const int before = allocations;
    plan.forward(samples, coefficients, workspace);
    plan.inverse(coefficients, samples, workspace);
    if (before == 0 || allocations != before) return 1;
  }
  return 0;
}
