// A model with all that it takes to apply it to a file. It is saved as two objects in a row: the
// layout and encoder, and then the library's own model.
#pragma once

#include "learn/dataset.hpp"
#include "learn/encoder.hpp"
#include "learn/learner.hpp"

#include <istream>
#include <ostream>
#include <string>
#include <vector>

namespace programs {

struct Preparation {
  static lode::SavedType saved_type() { return {.kind = "learn-preparation"}; }
  void write(lode::ByteWriter& out) const;
  static Preparation read(lode::ByteReader& in, std::uint16_t version);

  Layout layout;
  Encoder encoder;
};

struct Pipeline : Preparation {
  static Pipeline load(const std::string& path);
  void save(std::ostream& out) const;

  [[nodiscard]] bool is_regression() const { return learner->classes.empty(); }

  AnyLearner learner;
};

/// The dataset's labels, as numbers for a regression.
Answers truth_of(const Dataset& data, bool regression);

/// Accuracy, or R^2.
double quality_of(const Answers& truth, const Answers& predicted);

/// Puts every measure in the report.
void describe_quality(const Answers& truth, const Learner& learner,
                      const lode::Matrix<double>& scores, Report& report);

/// The regions of the classes, or the predictions against the truth.
void write_plot(const std::string& path, const Pipeline& pipeline, const Features& features,
                const Answers& truth, lode::Integer threads);

}  // namespace programs
