#include <lode/factor/completion.hpp>
#include <lode/io/comparisons.hpp>
#include <lode/io/detail/matrix_market_entries.hpp>

#include "common/readers.hpp"
#include "common/report.hpp"
#include "common/status.hpp"
#include "common/text.hpp"
#include "factor/matrix_file.hpp"
#include "factor/named_model.hpp"

namespace programs {
namespace {

struct RecommendCommand : FactorOptions {
  std::int64_t rank = lode::CompletionOptions{}.rank;
  double regularization = 0;
  double holdout = 0;
  std::int64_t top = 10;
  std::vector<std::string> users;
  std::vector<std::string> items;
};

using Recommender = NamedModel<lode::MatrixCompletion>;

double on_scale(const Recommender& saved, double rating) {
  return std::clamp(rating, saved.range.at(0), saved.range.at(1));
}

Recommender fit_ratings(const lode::RatingFile& file, std::span<const lode::Rating> ratings,
                        const RecommendCommand& options) {
  const lode::MatrixCompletion model =
      lode::fit_matrix_completion(file.raters.size(), file.names.size(), ratings,
                                  {.rank = options.rank,
                                   .regularization = options.regularization,
                                   .seed = options.seed,
                                   .threads = options.threads,
                                   .progress = iteration_status("ratings")});
  const auto [lowest, highest] = std::ranges::minmax(ratings, {}, &lode::Rating::value);
  return {model, file.names, file.raters, {lowest.value, highest.value}};
}

void describe_holdout(const lode::RatingFile& file, const RecommendCommand& options,
                      Report& report) {
  std::vector<lode::Rating> shuffled = file.ratings;
  lode::Random(options.seed).shuffle(shuffled);
  const double share = lode::detail::checked_fraction("--holdout", options.holdout);
  const auto held =
      static_cast<std::size_t>(std::ceil(share * static_cast<double>(shuffled.size())));
  const Recommender trial = fit_ratings(file, std::span(shuffled).subspan(held), options);
  double errors = 0;
  double of_mean = 0;
  for (const auto& [user, item, value] : std::span(shuffled).first(held)) {
    errors += std::pow(on_scale(trial, trial.model.predict(user, item)) - value, 2) /
              static_cast<double>(held);
    of_mean += std::pow(trial.model.mean - value, 2) / static_cast<double>(held);
  }
  report.line(formatted("error on {} ratings held out: {:.4g}, against {:.4g} for the mean rating",
                        with_commas(static_cast<double>(held)), std::sqrt(errors),
                        std::sqrt(of_mean)));
  report.set("holdout_error", std::sqrt(errors));
}

/// Users and items are named by their rows and columns, from 1.
lode::RatingFile entries_as_ratings(Input& input) {
  lode::detail::MatrixMarketEntries entries(input.stream());
  if (entries.symmetric || !entries.has_values)
    throw lode::Error("expected a general matrix with values");
  lode::detail::NameTable users;
  lode::detail::NameTable items;
  lode::RatingFile file;
  entries.for_each([&](std::int64_t row, std::int64_t column, double value) {
    file.ratings.emplace_back(users.number_of(std::to_string(row + 1)),
                              items.number_of(std::to_string(column + 1)), value);
  });
  file.raters = users.names();
  file.names = items.names();
  return file;
}

Recommender fit_file(Input& input, const RecommendCommand& options, Report& report) {
  const lode::RatingFile file =
      is_matrix_market(input) ? entries_as_ratings(input) : read_rating_file(input, options.table);
  report.note(input.name(), file.notes);
  Recommender saved = fit_ratings(file, file.ratings, options);
  std::size_t repeats = file.ratings.size();
  for (const std::vector<int>& rated : saved.model.rated) repeats -= rated.size();
  if (repeats > 0) {
    report.note(
        input.name(),
        {formatted("further ratings of an item by the same user, which all count: {}", repeats)});
  }
  report.line(formatted("{} ratings of {} items by {} users",
                        with_commas(static_cast<double>(file.ratings.size())),
                        with_commas(static_cast<double>(file.names.size())),
                        with_commas(static_cast<double>(file.raters.size()))));
  report.set("ratings", std::uint64_t{file.ratings.size()});
  describe_convergence(saved.model.convergence, report);
  report.line(formatted("training error: {:.4g} (root mean square)", saved.model.training_error));
  report.set("training_error", saved.model.training_error);
  if (options.holdout != 0) describe_holdout(file, options, report);
  return saved;
}

std::vector<std::size_t> places_of(const std::vector<std::string>& wanted,
                                   const std::vector<std::string>& known, std::string_view kind) {
  std::vector<std::size_t> places(wanted.size());
  std::ranges::transform(wanted, places.begin(), [&](const std::string& name) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end())
      lode::detail::fail("there is no ", kind, ' ', lode::detail::excerpt(name));
    return static_cast<std::size_t>(found - known.begin());
  });
  return places;
}

/// The items that were asked for, or else each user's best.
Report::Records predictions(const Recommender& saved, const std::vector<std::size_t>& users,
                            const RecommendCommand& options) {
  const std::vector<std::size_t> items = places_of(options.items, saved.columns, "item");
  std::vector<std::vector<lode::Recommendation>> lists(users.size());
  lode::detail::parallel_for(
      users.size(), lode::detail::choose_threads(options.threads, users.size() / 16),
      [&](std::size_t i, std::size_t /*worker*/) {
        if (items.empty()) lists[i] = saved.model.recommend(users[i], options.top);
        for (const std::size_t item : items) {
          lists[i].push_back({static_cast<int>(item), saved.model.predict(users[i], item)});
        }
      });
  Report::Records records{{"user", "item", "rating"}};
  for (const auto& [user, list] : std::views::zip(users, lists)) {
    for (const auto& [item, rating] : list) {
      records.rows.push_back({saved.rows.at(user), saved.columns.at(static_cast<std::size_t>(item)),
                              on_scale(saved, rating)});
    }
  }
  return records;
}

void run_recommend(const RecommendCommand& options) {
  if (!options.model.empty() && options.inputs[0] != "-") {
    throw lode::Error("--model already holds its users; expected no file of ratings with it");
  }
  Report report;
  const Recommender saved =
      options.model.empty()
          ? read_input(options.inputs[0],
                       [&](Input& input) { return fit_file(input, options, report); })
          : Recommender::from_file(options.model);
  report.set("users", std::uint64_t{saved.rows.size()});
  report.set("items", std::uint64_t{saved.columns.size()});
  const std::vector<std::size_t> chosen = places_of(options.users, saved.rows, "user");
  const Report::Records shown =
      predictions(saved, chosen.empty() ? std::vector<std::size_t>{0} : chosen, options);
  report.set("predictions", shown);
  report.table(shown);
  if (chosen.empty()) report.line("  (--user chooses others, and --output writes them all)");
  write_output(options.output, [&](std::ostream& out) {
    const std::vector<std::size_t> all(std::from_range,
                                       std::views::iota(std::size_t{0}, saved.rows.size()));
    write_csv(chosen.empty() ? predictions(saved, all, options) : shown, out);
  });
  saved.to_file(options.save);
  report.print(options);
}

}  // namespace

void add_recommend(Command& program) {
  auto [command, options] = program.subcommand(
      "recommend", "Predict the ratings that users would give, and list the best items for each",
      "lode-factor recommend ratings.csv --holdout 0.1 --user 42 --top 5", run_recommend);
  command.inputs("FILE", 0, 1,
                 "A table with a user, an item and a rating in each row (default: standard input)");
  command.option("-k,--rank", &options.rank, "At most so many factors");
  command.optional("--regularization", &options.regularization,
                   "The ridge penalty (default: learned)");
  command.optional("--holdout", &options.holdout,
                   "Also measure the error on this share of the ratings");
  command.repeated("-u,--user", options.users, "A user to predict for");
  command.repeated("-i,--item", options.items, "An item to predict, in place of the best ones");
  command.option("-n,--top", &options.top, "How many items for each user");
  command.output("-o,--output", options.output,
                 "Write the predictions as CSV, by default for all users");
  options.add_saving(command);
  command.columns(options.table, "The user, the item and the rating (default: by their headings)");
  command.table_layout(options.table);
  command.seed_and_threads();
}

}  // namespace programs
