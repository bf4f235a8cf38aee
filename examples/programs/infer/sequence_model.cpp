#include "infer/sequence_model.hpp"

#include "common/input.hpp"
#include "common/output.hpp"
#include "common/plot.hpp"
#include "common/text.hpp"

#include <numeric>
#include <sstream>

namespace programs {
namespace {

std::vector<Report::Numbers> rows_of(const lode::Matrix<double>& matrix) {
  std::vector<Report::Numbers> rows;
  for (const auto row : matrix.rowwise()) rows.emplace_back(row.begin(), row.end());
  return rows;
}

std::string likeliest_symbols(const Report::Numbers& probabilities,
                              const std::vector<std::string>& symbols) {
  std::vector<std::size_t> order(probabilities.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(-probabilities[k], k); });
  std::string text;
  for (const std::size_t k : std::span(order).first(std::min<std::size_t>(order.size(), 8))) {
    if (probabilities[k] < 5e-4 && !text.empty()) break;
    text += formatted("{}\"{}\" {:.3f}", text.empty() ? "" : ", ", shortened(symbols[k], 20),
                      probabilities[k]);
  }
  return text;
}

/// A row for each step or, for letters and words, for each run of one state unless there are
/// `shares`.
void write_path(const Series& series, const std::vector<int>& path,
                const lode::Matrix<double>& shares, std::vector<std::string> states,
                std::ostream& out) {
  const bool runs = series.rows.empty() && shares.size() == 0;
  std::string text = series.rows.empty() ? "sequence,position" : "row,sequence";
  text += runs ? ",last,state" : ",state";
  for (std::size_t i = 0; i < states.size() && shares.size() > 0; ++i) {
    text += formatted(",{}", csv_cell(formatted("p({})", states[i])));
  }
  for (std::string& state : states) state = csv_cell(state);
  for (std::size_t s = 0, t = 0; s < series.ends.size(); ++s) {
    const std::string name = csv_cell(series.names[s]);
    for (const std::size_t origin = t; t < series.ends[s]; ++t) {
      text += series.rows.empty() ? lode::detail::concat('\n', name, ',', t - origin + 1)
                                  : lode::detail::concat('\n', series.rows[t] + 1, ',', name);
      while (runs && t + 1 < series.ends[s] && path[t + 1] == path[t]) ++t;
      if (runs) lode::detail::append_part(text += ',', t - origin + 1);
      text.append(",").append(states[static_cast<std::size_t>(path[t])]);
      for (Eigen::Index i = 0; i < shares.cols(); ++i) {
        text += formatted(",{:.6g}", shares(static_cast<Eigen::Index>(t), i));
      }
      if (text.size() > 65'536) out << std::exchange(text, {});
    }
  }
  out << text << '\n';
}

}  // namespace

SequenceModel SequenceModel::load(const std::string& path) {
  return read_input(path, [](Input& input) {
    std::istringstream in(lode::detail::read_rest(input.stream()));
    const std::string kind = lode::peek(in).kind;
    SequenceModel model;
    if (kind == "poisson-hmm") {
      model = {lode::load<lode::Hmm<lode::PoissonEmission>>(in), {Emits::poisson}};
    } else if (kind == "categorical-hmm") {
      const auto own = lode::load<lode::Hmm<lode::CategoricalEmission>>(in);
      model = {own, {Emits::words}};
      for (std::size_t k = 0; k < own.emission().symbols(); ++k) {
        model.format.symbols.push_back(std::to_string(k));
      }
    } else {
      model = {lode::load<lode::Hmm<lode::GaussianEmission>>(in), {Emits::gaussian}};
    }
    if (in.peek() == std::istream::traits_type::eof()) return model;
    const SeriesFormat assumed = std::exchange(model.format, lode::load<SeriesFormat>(in));
    lode::detail::require_saved(assumed.is_numeric() == model.format.is_numeric() &&
                                assumed.symbols.size() == model.format.symbols.size());
    return model;
  });
}

void SequenceModel::save(std::ostream& out) const {
  std::visit([&](const auto& model) { lode::save(model, out); }, hmm);
  lode::save(format, out);
}

std::vector<std::string> SequenceModel::state_names() const {
  std::vector<std::string> names = format.states;
  const std::size_t count = std::visit([](const auto& model) { return model.states(); }, hmm);
  while (names.size() < count) {
    names.push_back(formatted("{}{}", format.states.empty() ? "" : "state ", names.size()));
  }
  names.resize(count);
  return names;
}

void SequenceModel::describe(const Series& series, Report& report) const {
  const std::vector<std::string> states = state_names();
  std::vector<Report::Numbers> transitions;
  std::vector<Report::Numbers> expectations;
  const auto summarize = [&](const auto& model) {
    const double log_likelihood = model.log_likelihoods.back();
    const double bic = static_cast<double>(model.parameter_count()) *
                           std::log(static_cast<double>(series.ends.back())) -
                       2 * log_likelihood;
    report.line(formatted("log-likelihood: {:.8g} (BIC {:.8g})", log_likelihood, bic));
    report.set("log_likelihood", log_likelihood);
    report.set("bic", bic);
    report.set("start", model.start());
    describe_convergence(model.convergence, report);
    if (!model.unvisited.empty()) {
      report.note(series.source,
                  {"the data never reaches these states: " + joined(model.unvisited, ", ")});
    }
    transitions = rows_of(model.transitions());
    expectations = rows_of(model.emission().expectations());
  };
  std::visit(summarize, hmm);
  std::vector<Report::Strings> table{
      {"state", "stays", format.is_numeric() ? "means" : "likeliest symbols"}};
  for (std::size_t i = 0; i < states.size(); ++i) {
    table.push_back({printable(states[i]), formatted("{:.4f}", transitions[i][i]),
                     format.is_numeric()
                         ? joined(expectations[i], ", ", "{:.5g}")
                         : printable(likeliest_symbols(expectations[i], format.symbols))});
  }
  report.table(table, 2);
  report.set("states", states);
  report.set("transitions", transitions);
  report.set(format.is_numeric() ? "means" : "emissions", expectations);
  report.set(format.is_numeric() ? "columns" : "symbols",
             format.is_numeric() ? series.headings : format.symbols);
}

void SequenceModel::decode(const Series& series, const SeriesOptions& options, bool probabilities,
                           Report& report) const {
  PathPlot plot{plot_title(series.source, "the likeliest states"),
                series.headings.empty() ? "" : series.headings[0], state_names()};
  std::vector<lode::StatePath> paths;
  with(series,
       [&](const auto& model, const auto& all) { paths = model.viterbi(all, {options.threads}); });
  Report::Numbers counts(plot.groups.size());
  double total = 0;
  for (std::size_t s = 0; s < paths.size(); ++s) {
    if (const auto place = paths[s].first_impossible) {
      lode::detail::fail(series.source, ": sequence ", lode::detail::excerpt(series.names[s]),
                         " has probability zero from its step ", *place + 1,
                         "; training with a larger --pseudocount allows more");
    }
    plot.path.insert(plot.path.end(), paths[s].states.begin(), paths[s].states.end());
    total += paths[s].log_probability;
  }
  for (const int state : plot.path) ++counts[static_cast<std::size_t>(state)];
  report.line("steps in each state: " + joined(counts, ", ", "{:.0f}"));
  report.set("steps_in_states", counts);
  report.set("path_log_probability", total);

  lode::Matrix<double> shares(probabilities ? plot.path.size() : 0,
                              probabilities ? counts.size() : 0);
  with(series, [&](const auto& model, const auto& all) {
    for (std::size_t s = 0; s < all.size() && probabilities; ++s) {
      const lode::Matrix<double> own = model.smooth(all[s], {options.threads});
      shares.middleRows(static_cast<Eigen::Index>(series.ends[s]) - own.rows(), own.rows()) =
          (own.array() < 1e-16).select(0, own);  // Smaller ones are only bounds.
    }
  });
  write_output(options.output,
               [&](std::ostream& out) { write_path(series, plot.path, shares, plot.groups, out); });
  if (series.values.size() > 0) plot.values = lode::detail::to_vector<double>(series.values.col(0));
  write_output(options.plot, [&](std::ostream& out) { write_svg(plot, out); });
}

}  // namespace programs
