// Wraps a model of the library as a `Learner`.
#pragma once

#include "learn/learner.hpp"

#include <utility>
#include <variant>

namespace programs {

template <class Model>
class LearnerOf : public Learner {
 public:
  explicit LearnerOf(Model model) : model_(std::move(model)) {
    report = static_cast<const lode::FitReport&>(model_);
    if constexpr (requires { model_.classes; }) classes = model_.classes;
    if constexpr (requires { model_.support; }) support = model_.support.size();
    if constexpr (requires { model_.losses; }) {
      losses = model_.losses;
      validation_losses = model_.validation_losses;
    }
  }

  [[nodiscard]] lode::Matrix<double> scores(const Features& features,
                                            lode::Integer threads) const override {
    return apply(features, [&](const auto& rows) { return model_.scores(rows, {threads}); });
  }

  [[nodiscard]] lode::Matrix<double> probabilities(const Features& features,
                                                   lode::Integer threads) const override {
    if constexpr (requires { model_.probabilities(std::get<0>(features)); }) {
      if (model_.has_probabilities()) {
        return apply(features,
                     [&](const auto& rows) { return model_.probabilities(rows, {threads}); });
      }
    }
    return {};
  }

  void save(std::ostream& out) const override { lode::save(model_, out); }

 private:
  template <class Call>
  [[nodiscard]] lode::Matrix<double> apply(const Features& features, Call call) const {
    if constexpr (requires { model_.scores(std::get<1>(features)); }) {
      return std::visit(call, features);
    } else {
      return features.index() == 0 ? call(std::get<0>(features))
                                   : call(lode::Matrix<float>(std::get<1>(features)));
    }
  }

  Model model_;
};

template <class Model>
AnyLearner as_learner(Model model) {
  return std::make_unique<LearnerOf<Model>>(std::move(model));
}

template <class... Models>
AnyLearner load_one_of(const lode::SavedType& type, std::istream& in) {
  AnyLearner found;
  const auto attempt = [&]<class Model>(std::type_identity<Model> /*model*/) {
    const lode::SavedType own = Model::saved_type();
    if (own.kind == type.kind && own.scalar == type.scalar) {
      found = as_learner(lode::load<Model>(in));
    }
  };
  (attempt(std::type_identity<Models>{}), ...);
  return found;
}

}  // namespace programs
