#include <lode/factor/coherence.hpp>

#include "common/matrix_output.hpp"
#include "common/plot.hpp"
#include "common/status.hpp"
#include "common/text.hpp"
#include "factor/corpus.hpp"
#include "factor/named_model.hpp"

namespace programs {
namespace {

struct TopicsCommand : CorpusOptions {
  std::int64_t topics = lode::TopicOptions{}.topics;
  lode::TopicMethod method = {};
  lode::TopicStart start = {};
  std::int64_t words = 10;
  std::string components;
};

void describe_topics(const lode::TopicModel& model, const Corpus& corpus,
                     const TopicsCommand& options, Report& report) {
  const std::vector<double> coherence =
      lode::topic_coherence(model, corpus.counts, {.threads = options.threads});
  Report::Records records{{"topic", "share", "coherence", "words"}};
  std::vector<Report::Strings> shown{records.columns};
  if (!model.anchors.empty()) records.columns.emplace_back("anchor");
  PanelPlot plot{plot_title(corpus.source, "topics")};
  for (const auto& [topic, share] : std::views::enumerate(model.shares)) {
    plot.panels.push_back({formatted("topic {} ({:.1f}%)", topic + 1, 100 * share)});
    for (const int word : model.top_words(topic, options.words)) {
      plot.panels.back().bars.emplace_back(corpus.words.begin()[word], model.topics(topic, word));
    }
    const std::string words = joined(plot.panels.back().bars | std::views::keys, " ");
    records.rows.push_back({std::int64_t{topic + 1}, share, coherence.begin()[topic], words});
    shown.push_back({std::to_string(topic + 1), formatted("{:.1f}%", 100 * share),
                     formatted("{:.2f}", coherence.begin()[topic]), printable(words)});
    if (model.anchors.empty()) continue;
    const std::string& anchor = corpus.words.begin()[model.anchors.begin()[topic]];
    records.rows.back().emplace_back(anchor);
    shown.back().back() += formatted(" (anchor: {})", printable(anchor));
  }
  report.set("topics", records);
  report.table(shown, 3);
  write_output(options.plot, [&](std::ostream& out) { write_svg(plot, out); });
}

void run_topics(const TopicsCommand& options) {
  using Saved = NamedModel<lode::TopicModel>;
  Report report;
  Corpus corpus(options, report);
  const bool fitting = options.model.empty();
  Saved saved =
      fitting ? Saved{.columns = corpus.telling_words(options)} : Saved::from_file(options.model);
  corpus.keep(saved.columns);
  report.line(formatted("{} documents, with {} words in all and {} distinct ones",
                        with_commas(static_cast<double>(corpus.counts.rows())),
                        with_commas(corpus.counts.cast<double>().sum()),
                        with_commas(static_cast<double>(corpus.words.size()))));
  report.set("documents", static_cast<std::uint64_t>(corpus.counts.rows()));
  report.set("words", std::uint64_t{corpus.words.size()});
  const auto wordless = std::ranges::count_if(
      std::views::iota(Eigen::Index{0}, corpus.counts.rows()),
      [&](Eigen::Index row) { return corpus.counts.row(row).nonZeros() == 0; });
  if (wordless > 0) {
    report.note(corpus.source,
                {formatted("documents with none of the words, which get the average mixture: {}",
                           wordless)});
  }
  if (fitting && corpus.counts.rows() < options.topics) {
    lode::detail::fail(corpus.source, ": there are ", corpus.counts.rows(),
                       " documents; expected at least one for each of the ", options.topics,
                       " topics");
  }
  if (fitting) {
    saved.model = lode::detail::naming_source({corpus.source}, [&] {
      return lode::fit_topics(corpus.counts, {.topics = options.topics,
                                              .method = options.method,
                                              .start = options.start,
                                              .seed = options.seed,
                                              .threads = options.threads,
                                              .progress = iteration_status("topics")});
    });
    describe_convergence(saved.model.convergence, report);
  }
  const lode::TopicModel& model = saved.model;
  describe_topics(model, corpus, options, report);
  const std::vector<std::string> headings = numbered("topic", model.topics.rows());
  write_matrix_rows(options.output,
                    fitting ? model.mixtures : model.transform(corpus.counts, {options.threads}),
                    {"document", corpus.names, headings});
  write_matrix_rows(options.components, model.topics.transpose(), {"word", corpus.words, headings});
  saved.to_file(options.save);
  report.print(options);
}

}  // namespace

void add_topics(Command& program) {
  auto [command, options] = program.subcommand(
      "topics", "Find the topics of some documents, and each document's mixture of them",
      "lode-factor topics articles/ -k 12 --output mixtures.csv --plot topics.svg", run_topics);
  command.option("-k,--topics", &options.topics, "How many topics");
  command.choice("--method", options.method, {"likelihood", "anchors"},
                 "Maximum likelihood, or anchor words alone (default: likelihood)");
  command.choice("--start", options.start, {"anchors", "nndsvd", "random"}, "(default: anchors)");
  command.option("--words", &options.words, "How many of each topic's words to show");
  options.add_to(command);
  command.output(
      "-o,--output", options.output,
      "Write each document's mixture, as CSV or, by its name, .npy (-: standard output)");
  command.output("--components", options.components,
                 "Write each word's probability under each topic");
  command.output("--plot", options.plot, "Draw the topics as SVG");
  options.add_saving(command);
  command.seed_and_threads();
}

}  // namespace programs
