// A hidden Markov model of any built-in kind, with what is needed to read data for it.
#pragma once

#include <lode/graphical/categorical_emission.hpp>
#include <lode/graphical/gaussian_emission.hpp>
#include <lode/graphical/hmm.hpp>
#include <lode/graphical/poisson_emission.hpp>

#include "infer/series.hpp"

#include <string>
#include <variant>

namespace programs {

struct SequenceModel {
  /// A file that the library saved has no format after the model, and its symbols are numbers.
  static SequenceModel load(const std::string& path);
  void save(std::ostream& out) const;

  /// Calls `use(hmm, sequences)`, and names the file in any error.
  template <class Use>
  void with(const Series& series, const Use& use) const {
    const auto visit = [&]<class Model>(const Model& model) {
      if constexpr (std::same_as<typename Model::Value, int>) {
        use(model, series.sequences_of(series.symbols));
      } else {
        use(model, series.numeric_sequences());
      }
    };
    lode::detail::naming_source({series.source}, [&] { std::visit(visit, hmm); });
  }

  [[nodiscard]] std::vector<std::string> state_names() const;
  void describe(const Series& series, Report& report) const;
  /// Reports the likeliest paths, and writes them and their plot if the options ask.
  void decode(const Series& series, const SeriesOptions& options, bool probabilities,
              Report& report) const;

  std::variant<lode::Hmm<lode::GaussianEmission>, lode::Hmm<lode::PoissonEmission>,
               lode::Hmm<lode::CategoricalEmission>>
      hmm;
  SeriesFormat format;
};

}  // namespace programs
