// What every test file uses.
#pragma once

#include <lode/core/error.hpp>
#include <lode/core/save.hpp>

#include "support/catch.hpp"

#include <filesystem>
#include <sstream>
#include <string>

namespace test {

inline auto contains(const std::string& part) {
#if __has_include(<catch2/catch_session.hpp>)
  return Catch::Matchers::ContainsSubstring(part);
#else
  return Catch::Matchers::Contains(part);
#endif
}

/// The message of the lode::Error that `call` throws.
template <class Call>
std::string error_of(Call call) {
  try {
    call();
  } catch (const lode::Error& error) {
    return error.what();
  }
  return "(no error)";
}

template <lode::Savable T>
std::string saved(const T& object) {
  std::ostringstream out;
  lode::save(object, out);
  return out.str();
}

template <lode::Savable T>
T loaded(const std::string& bytes) {
  std::istringstream in(bytes);
  return lode::load<T>(in);
}

/// Loads the next object, which must save as it was.
template <class Saved, class... Kernel>
Saved load_next(std::istringstream& in, const Kernel&... kernel) {
  const auto start = static_cast<std::size_t>(in.tellg());
  auto object = lode::load<Saved>(in, kernel...);
  const std::string bytes = saved(object);
  CHECK((bytes == in.str().substr(start, bytes.size())));
  return object;
}

std::filesystem::path data_path(const std::string& name);
std::filesystem::path fixture_path(const std::string& name);
std::filesystem::path program_folder();

/// A file's bytes, unzipped if need be.
std::string contents(const std::filesystem::path& path);

/// An empty folder that is removed with everything in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

/// Calls `run`, which may write files, with a scratch folder as the current one.
int in_scratch_folder(int (*run)());

}  // namespace test

#define CHECK_ERROR(part, ...) \
  CHECK_THAT(test::error_of([&] { static_cast<void>(__VA_ARGS__); }), test::contains(part))
