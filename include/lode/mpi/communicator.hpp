// Merging summaries across MPI ranks, with errors that reach every rank.
//
// Every exchange has one shape: bytes go up a binomial tree, merging in the order of the ranks, and
// the total comes back down. So a rank that has failed can join whichever exchange the others are
// in, with its message in place of a summary, and none is left waiting.
#pragma once

#include <lode/core/config.hpp>
#include <lode/core/error.hpp>
#include <lode/core/team.hpp>

#include <mpi.h>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace lode::inline LODE_ISA::mpi {

/// Starts MPI unless it is running, and then ends it when it goes.
class Session {
 public:
  Session() {
    MPI_Initialized(&was_running_);
    int granted = 0;
    if (was_running_ == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (was_running_ == 0) MPI_Finalize();
  }

 private:
  int was_running_ = 0;
};

/// lode's own copy of an MPI communicator. All its ranks make the same calls, from one thread.
class Communicator {
 public:
  explicit Communicator(MPI_Comm ranks = MPI_COMM_WORLD) {
    int running = 0;
    MPI_Initialized(&running);
    if (running == 0)
      detail::fail("MPI is not running; expected a lode::mpi::Session first, or MPI_Init");
    MPI_Comm_dup(ranks, &own_);
    MPI_Comm_set_errhandler(own_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(own_, &rank_);
    MPI_Comm_size(own_, &size_);
  }
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended == 0) MPI_Comm_free(&own_);
  }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// By this rank so far.
  [[nodiscard]] std::uint64_t bytes_sent() const { return bytes_sent_; }

  /// Runs `work`, which may make lode's MPI calls. If it throws on any rank, all throw one `Error`,
  /// with the message of the lowest that failed.
  template <std::invocable Work>
  auto together(const Work& work) {
    const auto finish = [&] { exchange({"the end of a call"}, {}); };
    try {
      if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
        work();
        return finish();
      } else {
        auto result = work();
        finish();
        return result;
      }
    } catch (const SharedError&) {
      throw;
    } catch (const std::exception& error) {
      exchange(failure(error), {});
      throw;
    } catch (...) {
      exchange(failure(Error("an exception of an unknown type")), {});
      throw;
    }
  }

  /// For lode's own drivers, inside `together`.
  detail::Team team() {
    return {static_cast<std::size_t>(rank_), static_cast<std::size_t>(size_),
            [this](std::string_view what, std::string own, const detail::Team::Merge& merge) {
              return exchange({std::string(what), std::move(own)}, merge);
            }};
  }

 private:
  struct SharedError : Error {
    using Error::Error;
  };

  /// A failure has no subject, and its message for a body.
  struct Message {
    std::string subject;
    std::string body = {};
  };

  static constexpr std::size_t longest_piece = std::size_t{1} << 30U;

  [[nodiscard]] Message failure(const std::exception& error) const {
    return {"", detail::concat("rank ", rank_, ": ", error.what())};
  }

  std::string exchange(Message own, const detail::Team::Merge& merge) {
    const int subtree =
        rank_ == 0 ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(size_))) : rank_ & -rank_;
    for (int step = 1; step < subtree && rank_ + step < size_; step *= 2)
      absorb(own, receive(rank_ + step), merge);
    if (rank_ > 0) {
      send(own, rank_ - subtree);
      own = receive(rank_ - subtree);
    }
    for (int step = subtree / 2; step > 0; step /= 2) {
      if (rank_ + step < size_) send(own, rank_ + step);
    }
    if (own.subject.empty()) throw SharedError(own.body);
    return std::move(own.body);
  }

  void absorb(Message& own, Message later, const detail::Team::Merge& merge) const {
    if (own.subject.empty()) return;
    if (later.subject.empty()) return static_cast<void>(own = std::move(later));
    try {
      if (own.subject != later.subject) {
        detail::fail("this rank has come to ", own.subject, " and another to ", later.subject,
                     "; expected the same calls and options on all");
      }
      if (merge) merge(own.body, later.body);
    } catch (const std::exception& error) {
      own = failure(error);
    }
  }

  /// Each text goes in pieces, of which the last is short.
  void send(const Message& message, int to) {
    for (const std::string_view text :
         {std::string_view(message.subject), std::string_view(message.body)}) {
      for (std::size_t done = 0; done <= text.size(); done += longest_piece) {
        const std::string_view piece = text.substr(done, longest_piece);
        MPI_Send(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, to, 0, own_);
      }
      bytes_sent_ += text.size();
    }
  }

  Message receive(int from) {
    Message message;
    for (std::string* text : {&message.subject, &message.body}) {
      for (int count = longest_piece; count == longest_piece;) {
        MPI_Status status;
        MPI_Probe(from, 0, own_, &status);
        MPI_Get_count(&status, MPI_BYTE, &count);
        text->resize(text->size() + static_cast<std::size_t>(count));
        MPI_Recv(text->data() + text->size() - count, count, MPI_BYTE, from, 0, own_,
                 MPI_STATUS_IGNORE);
      }
    }
    return message;
  }

  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::uint64_t bytes_sent_ = 0;
};

}  // namespace lode::inline LODE_ISA::mpi
