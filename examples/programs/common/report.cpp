#include "common/report.hpp"

#include "common/status.hpp"
#include "common/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

namespace programs {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const lode::Estimate& estimate) {
  return {{"value", estimate.value}, {"lower", estimate.lower}, {"upper", estimate.upper}};
}

Json to_json(const auto& value) { return Json(value); }

}  // namespace

void Report::line(const std::string& text) { text_ += printable(text) + '\n'; }

void Report::table(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Strings& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j)
      widths[j] = std::max(widths[j], display_width(printable(row[j])));
  }
  for (const Strings& row : rows) {
    std::string text;
    for (std::size_t j = 0; j < row.size(); ++j) {
      text += std::string(2 + widths[j] - display_width(printable(row[j])), ' ') + row[j];
    }
    line(text);
  }
}

void Report::note(const std::string& source, const Strings& notes) {
  for (const std::string& note : notes) notes_.push_back(fmt::format("{}: {}", source, note));
}

void Report::print(const CommonOptions& options) const {
  clear_status();
  std::ostream& out = options.result_on_standard_output ? std::cerr : std::cout;
  if (!options.json) {
    for (const std::string& note : notes_) std::cerr << "note: " << printable(note) << '\n';
    out << text_;
    return;
  }
  Json object;
  for (const auto& [key, value] : fields_)
    object[key] = std::visit([](const auto& held) { return to_json(held); }, value);
  object["notes"] = notes_;
  out << object.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

std::string describe_count(const lode::Estimate& count, double confidence) {
  return fmt::format("{} ({:g}% bounds: {} to {})", with_commas(count.value), 100 * confidence,
                     with_commas(count.lower), with_commas(count.upper));
}

}  // namespace programs
