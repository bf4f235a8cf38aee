// A Markov random field: a distribution in proportion to a product of non-negative factors.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/save.hpp>
#include <lode/graphical/discrete_model.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lode::inline LODE_ISA {

struct Factor {
  NamesOrNumbers variables = {};
  Numbers values = {};  ///< For each joint state, with the last variable changing fastest.
};

class FactorGraph : public DiscreteModel {
 public:
  FactorGraph() : DiscreteModel({}) {}
  FactorGraph(Variables variables, const std::vector<Factor>& factors)
      : DiscreteModel(tables_of(std::move(variables), factors)) {}

  static SavedType saved_type() { return {.kind = "factor-graph"}; }

  void write(ByteWriter& out) const {
    variables().write(out);
    out.put<std::uint64_t>(factor_count());
    for (const detail::FactorTable& factor : tables()->factors) {
      out.put_counted<Node>(factor.scope);
      out.put_counted<double>(factor.values);
    }
  }

  static FactorGraph read(ByteReader& in, std::uint16_t /*version*/) {
    Variables variables = Variables::read(in);
    std::vector<Factor> factors(
        in.get_within<std::uint64_t>("factor count", 0, Integer(in.bytes_left() / 16)));
    for (Factor& factor : factors) factor = {in.get_counted<Node>(), in.get_counted<double>()};
    return {std::move(variables), factors};
  }

 private:
  static detail::ModelTables tables_of(Variables variables, const std::vector<Factor>& factors) {
    detail::ModelTables tables{std::move(variables)};
    tables.factors.reserve(factors.size());
    for (const Factor& factor : factors) {
      tables.factors.push_back(detail::checked_table(
          tables.variables.indices(factor.variables), factor.values, tables.variables.sizes(),
          [&] { return detail::concat("factor ", tables.factors.size()); }));
    }
    return tables;
  }
};

}  // namespace lode::inline LODE_ISA
