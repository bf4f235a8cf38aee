#include "common/documents.hpp"

#include <algorithm>
#include <filesystem>

namespace programs {

std::vector<std::string> files_under(const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (const std::string& input : inputs) {
    if (!fs::is_directory(input)) {
      files.push_back(input);
      continue;
    }
    const std::ptrdiff_t before = std::ssize(files);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(input)) {
      if (entry.is_regular_file()) files.push_back(entry.path().string());
    }
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

std::string read_text(Input& input) {
  if (input.starts_with("\xFF\xFE") || input.starts_with("\xFE\xFF")) {
    throw lode::Error("this is UTF-16; expected text saved as UTF-8");
  }
  const std::size_t byte_order_mark = input.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  return lode::detail::read_rest(input.stream()).erase(0, byte_order_mark);
}

}  // namespace programs
