#include "common/status.hpp"

#include "common/text.hpp"

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <mutex>
#include <utility>

namespace programs {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

struct StatusLine {
  std::mutex mutex;
  bool on_terminal = isatty(STDERR_FILENO) == 1;
  bool shown = false;
  Clock::time_point next_update = Clock::now() + 500ms;
};

StatusLine& status_line() {
  static StatusLine line;
  return line;
}

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

void show_status(const std::string& text) {
  StatusLine& line = status_line();
  const std::scoped_lock lock(line.mutex);
  if (!line.on_terminal || Clock::now() < line.next_update) return;
  std::cerr << erase_line << printable(text.substr(0, 78));
  line.shown = true;
  line.next_update = Clock::now() + 100ms;
}

void clear_status() {
  StatusLine& line = status_line();
  const std::scoped_lock lock(line.mutex);
  if (std::exchange(line.shown, false)) std::cerr << erase_line;
}

lode::ProgressCallback iteration_status(const std::string& method) {
  return [method](const lode::Progress& progress) {
    show_status(formatted("{}: run {}, iteration {} of at most {}, residual {:.2g}", method,
                          progress.restart + 1, progress.iteration, progress.max_iterations,
                          progress.residual));
    return true;
  };
}

}  // namespace programs
