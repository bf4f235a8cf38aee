#include "support/test.hpp"

#include <zlib.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <memory>

namespace test {

namespace fs = std::filesystem;

fs::path data_path(const std::string& name) { return fs::path(LODE_DATA_DIR) / name; }
fs::path fixture_path(const std::string& name) { return fs::path(LODE_FIXTURE_DIR) / name; }
fs::path program_folder() { return LODE_PROGRAM_DIR; }

std::string contents(const fs::path& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::runtime_error("cannot open " + path.string());
  std::string bytes;
  std::array<char, 65'536> chunk{};
  while (const std::size_t got = gzfread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), got);
  }
  return bytes;
}

ScratchFolder::ScratchFolder() {
  std::string name = (fs::temp_directory_path() / "lode-test-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void ScratchFolder::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
}

int in_scratch_folder(int (*run)()) {
  const ScratchFolder folder;
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  try {
    const int status = run();
    std::filesystem::current_path(before);
    return status;
  } catch (...) {
    std::filesystem::current_path(before);
    throw;
  }
}

}  // namespace test
