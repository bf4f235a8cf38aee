// Text files, and folders of them.
#pragma once

#include "common/input.hpp"

#include <string>
#include <vector>

namespace programs {

/// The inputs, with each folder replaced by the files at any depth in it, by name.
std::vector<std::string> files_under(const std::vector<std::string>& inputs);

/// All of a UTF-8 file.
std::string read_text(Input& input);

}  // namespace programs
