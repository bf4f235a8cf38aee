// Mini-batch k-means, for rows that do not fit in memory: each batch is labelled, and each centre
// moves to the running mean of the rows that it has won (Sculley, "Web-scale k-means", 2010).
//
// Files are often sorted, so their first rows make a poor start. The start is instead a full fit to
// a uniform sample, drawn in a first pass. Memory is that sample and one batch, whatever the
// length.
#pragma once

#include <lode/cluster/detail/cluster_sums.hpp>
#include <lode/cluster/detail/descent.hpp>
#include <lode/cluster/detail/lloyd.hpp>
#include <lode/cluster/kmeans.hpp>
#include <lode/cluster/kmeans_model.hpp>
#include <lode/core/arguments.hpp>
#include <lode/core/config.hpp>
#include <lode/core/convergence.hpp>
#include <lode/linalg/detail/reservoir.hpp>
#include <lode/linalg/row_stream.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

namespace lode::inline LODE_ISA {

struct MiniBatchOptions {
  Integer clusters = 8;
  Integer batch_size = 0;      ///< 0: about a million values, and at least 16 rows a cluster.
  Integer sample_size = 0;     ///< 0: 128 rows a cluster, and at least 16,384.
  Integer max_iterations = 3;  ///< Passes of updates, if the stream can rewind.
  double tolerance = 1e-4;     ///< As in KMeansOptions, on the shifts of one pass.
  Seed seed = 0;
  Integer threads = 0;
  ProgressCallback progress = {};
};

namespace detail {

/// Centres that follow the running means of their rows.
template <Real Scalar>
class RunningMeans {
 public:
  RunningMeans(Matrix<Scalar> centers, std::span<const double> prior_weights)
      : centers_(std::move(centers)), sums_(prior_weights.size(), rows_in_place(centers_).columns) {
    for (std::size_t c = 0; c < sums_.clusters(); ++c) {
      sums_.add(c, row_of(centers_, c), row_of(centers_, c), prior_weights[c]);
    }
  }

  [[nodiscard]] const Matrix<Scalar>& centers() const { return centers_; }
  [[nodiscard]] const ClusterSums& sums() const { return sums_; }

  void count(const WeightedRows<Scalar>& batch, Integer threads) {
    sums_.merge(Lloyd<Scalar>(batch, centers_, threads).sums());
  }

  void update(const WeightedRows<Scalar>& batch, Integer threads) {
    count(batch, threads);
    for (std::size_t c = 0; c < sums_.clusters(); ++c) sums_.move_to_mean(c, row_of(centers_, c));
  }

 private:
  Matrix<Scalar> centers_;
  ClusterSums sums_;
};

template <RowStream Stream>
class MiniBatchFit {
 public:
  using Scalar = typename Stream::Scalar;

  MiniBatchFit(Stream& stream, const MiniBatchOptions& options)
      : stream_(&stream),
        options_(&options),
        clusters_(checked("clusters", options.clusters, 1, most_clusters)),
        batch_size_(checked("batch_size", options.batch_size, 0)),
        monitor_(options),
        sample_(options.sample_size == 0
                    ? std::max<std::size_t>(128 * clusters_, 16'384)
                    : checked("sample_size", options.sample_size, options.clusters),
                Random(options.seed, ~std::uint64_t{0})) {}

  /// One pass to sample, passes of updates, and one to measure the result.
  KMeans<Scalar> in_several_passes() {
    const std::size_t rows = for_each_batch([&](const auto& batch) { sample_.add(batch.rows); });
    KMeans<Scalar> model = fit_sample();
    if (rows == sample_.rows().count) return model;
    const auto read_again = [&](auto visit) {
      stream_->rewind();
      const std::size_t seen = for_each_batch(visit);
      if (seen != rows) {
        fail("the stream gave ", rows, " rows, and then ", seen, " after rewinding");
      }
    };
    while (monitor_.running()) {
      RunningMeans<Scalar> means(model.centers, model.sizes);
      read_again([&](const auto& batch) { update(means, batch); });
      record_pass(model.centers, means);
      model.centers = means.centers();
      model.sizes = means.sums().weights();
    }
    RunningMeans<Scalar> fixed(model.centers, std::vector<double>(model.sizes.size()));
    read_again([&](const auto& batch) { fixed.count(batch, options_->threads); });
    return result(fixed, 1);
  }

  /// Updates start from a fit to the first rows. If the final sample shows that those misled, a fit
  /// to that sample replaces them.
  KMeans<Scalar> in_one_pass() {
    std::optional<RunningMeans<Scalar>> means;
    Matrix<Scalar> start;
    const std::size_t rows = for_each_batch([&](const auto& batch) {
      sample_.add(batch.rows);
      if (!means && sample_.seen() > sample_.rows().count) {
        const KMeans<Scalar> first = fit_sample();
        start = first.centers;
        means.emplace(start, first.sizes);
      }
      if (means) update(*means, batch);
    });
    KMeans<Scalar> fresh = fit_sample();
    if (rows == sample_.rows().count) return fresh;
    const double rows_a_sample =
        static_cast<double>(rows) / static_cast<double>(sample_.rows().count);
    RunningMeans<Scalar> best = measured_on_sample(fresh.centers);
    if (means) {
      record_pass(start, *means);
      RunningMeans<Scalar> updated = measured_on_sample(means->centers());
      // A fit flatters its own sample by about one part in the rows a cluster has, and is worse by
      // as much elsewhere.
      const double flattery =
          1 + 3 * static_cast<double>(clusters_) / static_cast<double>(sample_.rows().count);
      if (updated.sums().inertia() <= flattery * fresh.inertia ||
          updated.centers().rows() > fresh.centers.rows()) {
        best = std::move(updated);
      }
    }
    return result(best, rows_a_sample);
  }

 private:
  template <class Visit>
  std::size_t for_each_batch(Visit visit) {
    for (std::size_t seen = 0;;) {
      const std::size_t automatic =
          columns_ == 0 ? 16 : std::max((std::size_t{1} << 20U) / columns_, 16 * clusters_);
      const MatrixView<Scalar> block = stream_->next(batch_size_ > 0 ? batch_size_ : automatic);
      const Rows<Scalar> rows = rows_in_place(block);
      if (rows.count == 0) return seen;
      if (columns_ == 0) columns_ = checked("the stream's column count", block.cols(), 1);
      if (rows.columns != columns_) {
        fail("row ", seen, " of the stream has ", rows.columns, " columns; expected ", columns_);
      }
      visit(WeightedRows<Scalar>{
          rows, {}, checked_magnitude("stream", rows, options_->threads, seen)});
      seen += rows.count;
    }
  }

  /// If the sample had fewer distinct rows than clusters, a batch with others is fitted afresh,
  /// with the centres so far as weighted rows.
  void update(RunningMeans<Scalar>& means, const WeightedRows<Scalar>& batch) const {
    if (means.sums().clusters() == clusters_ ||
        Lloyd<Scalar>(batch, means.centers(), options_->threads).sums().inertia() == 0) {
      return means.update(batch, options_->threads);
    }
    Matrix<Scalar> rows(means.centers().rows() + signed_size(batch.rows.count),
                        means.centers().cols());
    rows << means.centers(), as_matrix(batch.rows.values, batch.rows.count, columns_);
    std::vector<double> weights = means.sums().weights();
    weights.resize(rows_in_place(rows).count, 1);
    const KMeans<Scalar> model = best_of_restarts(rows_in_place(rows), weights,
                                                  {.clusters = std::min(clusters_, weights.size()),
                                                   .seed = options_->seed,
                                                   .threads = options_->threads});
    means = RunningMeans<Scalar>(model.centers, model.sizes);
  }

  [[nodiscard]] KMeans<Scalar> fit_sample() const {
    KMeansOptions settings{
        .clusters = clusters_, .seed = options_->seed, .threads = options_->threads};
    if (sample_.seen() > sample_.rows().count) {
      settings.max_iterations = 60;  // The updates to come do the fine work.
    } else {
      settings.tolerance = options_->tolerance;
      settings.progress = options_->progress;
    }
    KMeans<Scalar> model = best_of_restarts(sample_.rows(), {}, settings);
    model.labels = {};
    return model;
  }

  [[nodiscard]] RunningMeans<Scalar> measured_on_sample(const Matrix<Scalar>& centers) const {
    RunningMeans<Scalar> fixed(centers, std::vector<double>(rows_in_place(centers).count));
    fixed.count({sample_.rows(), {}, checked_magnitude("stream", sample_.rows(), 1)},
                options_->threads);
    return fixed;
  }

  void record_pass(const Matrix<Scalar>& before, const RunningMeans<Scalar>& after) {
    if (before.rows() != after.centers().rows()) return monitor_.record(1, /*settled=*/false);
    const auto values = static_cast<std::size_t>(before.size());
    monitor_.record(relative_shift(squared_distance(before.data(), after.centers().data(), values),
                                   shift_yardstick(after.sums(), rows_in_place(after.centers()))));
  }

  [[nodiscard]] KMeans<Scalar> result(const RunningMeans<Scalar>& fixed, double rows_each) const {
    KMeans<Scalar> model{.centers = fixed.centers(),
                         .sizes = fixed.sums().weights(),
                         .inertia = fixed.sums().inertia() * rows_each,
                         .convergence = monitor_.convergence()};
    for (double& size : model.sizes) size *= rows_each;
    return model;
  }

  Stream* stream_;
  const MiniBatchOptions* options_;
  std::size_t clusters_;
  std::size_t batch_size_;
  IterationMonitor monitor_;
  Reservoir<Scalar> sample_;
  std::size_t columns_ = 0;
};

}  // namespace detail

/// The result has no labels: `predict` gives them a block at a time. Its inertia and sizes are
/// exact if the stream can rewind, and are otherwise scaled up from the sample.
template <class Stream>
  requires RowStream<std::remove_cvref_t<Stream>>
auto fit_minibatch_kmeans(Stream&& stream, const MiniBatchOptions& options = {}) {
  detail::MiniBatchFit fit(stream, options);
  if constexpr (RewindableRowStream<std::remove_cvref_t<Stream>>) {
    if (stream.can_rewind()) return fit.in_several_passes();
  }
  return fit.in_one_pass();
}

}  // namespace lode::inline LODE_ISA
