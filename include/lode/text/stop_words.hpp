// The words that say little about what an English text is about.
#pragma once

#include <lode/core/config.hpp>
#include <lode/text/tokens.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace lode::inline LODE_ISA {

/// For a word as `tokens` gives it: whether it is a number, a single letter, or one of 230
/// common English words.
inline bool is_stop_word(std::string_view word) {
  static constexpr std::string_view ascending =
      "about above across after again against all almost along already also although always am "
      "among an and another any anyone anything are aren around as at away be became because "
      "become been before being below between both but by came can cannot come could couldn did "
      "didn do does doesn doing don done dont down during each either else enough even ever "
      "every few for from further get gets go goes going got had hadn has hasn have haven "
      "having he her here hers herself him himself his how however if in into is isn it its "
      "itself just last least less let like ll made make many may me might mine more most mr "
      "mrs ms much must my myself neither never no nor not nothing now of off often on once one "
      "only onto or other others our ours ourselves out over own per perhaps rather re really "
      "said same say says several shall she should shouldn since so some someone something "
      "still such than that the their theirs them themselves then there therefore these they "
      "this those though three through thus to together told too toward towards two under until "
      "up upon us ve very via was wasn we well were weren what whatever when where whereas "
      "whether which while who whom whose why will with within without would wouldn yes yet you "
      "your yours yourself yourselves ";
  static const std::vector<std::string> common = tokens(ascending);
  return word.size() < 2 || word.find_first_not_of("0123456789") == std::string_view::npos ||
         std::ranges::binary_search(common, word);
}

}  // namespace lode::inline LODE_ISA
