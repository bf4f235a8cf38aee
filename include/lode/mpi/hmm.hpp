// Baum-Welch on sequences that are split between ranks. A step adds up their expected counts.
#pragma once

#include <lode/cluster/detail/shard_scales.hpp>
#include <lode/core/config.hpp>
#include <lode/graphical/hmm_training.hpp>
#include <lode/mpi/detail/joint_fit.hpp>

#include <span>

namespace lode::inline LODE_ISA::detail {

template <class T>
concept HasPlainSums = PlainSums<decltype(std::declval<const T>().statistics())>;

template <class T>
concept PreparedByScales = requires(T emission) { emission.prepare(ColumnScales{}, false); };

template <class T>
concept PreparedByValues =
    requires(T emission) { emission.prepare(std::span<const typename T::Value>()); };

}  // namespace lode::inline LODE_ISA::detail

namespace lode::inline LODE_ISA::mpi {

/// The built-in emissions serve. So does one of your own that has no `prepare`, and whose
/// statistics pass each of their arrays of sums to `for_each_sum(visit)`.
template <class T>
concept SharedEmission = TrainableEmission<T> && detail::HasPlainSums<T> &&
                         (detail::PreparedByScales<T> || !detail::PreparedByValues<T>);

/// Every rank gives the same start, and gets the same model. A rank may have no sequences.
template <Sequences Given, SharedEmission Emitter>
Hmm<Emitter> fit_hmm_from(Communicator& ranks, const Given& sequences, const Hmm<Emitter>& start,
                          const HmmStepOptions& options = {}) {
  using namespace detail;
  return fit_jointly(ranks, options, [&](const Team& team, const HmmStepOptions& own) {
    if constexpr (Savable<Emitter>) team.require_alike("the starting model", Team::bytes_of(start));
    return improve_hmm(Observations<typename Emitter::Value>(sequences), start, own, team,
                       [&](auto& emission, const auto& data) {
                         if constexpr (requires { emission.prepare(ColumnScales{}, false); }) {
                           const RowShard<double> steps(
                               {data.values.data(), data.steps(), data.dimensions, data.dimensions},
                               team, true);
                           emission.prepare(column_scales(steps), steps.has_holes);
                         }
                       });
  });
}

}  // namespace lode::inline LODE_ISA::mpi
