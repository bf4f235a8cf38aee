#include "common/report.hpp"

#include <lode/io/detail/numbers.hpp>

#include "common/status.hpp"
#include "common/text.hpp"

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

Json to_json(const Report::Records& records) {
  Json list = Json::array();
  for (const auto& row : records.rows) {
    Json& object = list.emplace_back();
    for (std::size_t j = 0; j < row.size(); ++j) {
      std::visit([&](const auto& field) { object[records.columns[j]] = field; }, row[j]);
    }
  }
  return list;
}

std::string readable(const std::string& text) { return shortened(text, 100); }
std::string readable(double number) {
  return formatted("{:.{}g}", number, std::abs(number) < 1e6 ? 8 : 16);
}
std::string readable(std::integral auto number) { return formatted("{}", number); }

std::string csv_cell(double number) { return plain_number(number); }
std::string csv_cell(std::integral auto number) { return std::to_string(number); }

}  // namespace

std::string csv_cell(const std::string& text) {
  const bool negative = text.starts_with('-') && lode::detail::parse_standard(text).has_value();
  const bool formula = text.find_first_of("=+-@\t\r") == 0 && !negative;
  if (!formula && text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string cell = formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

void write_csv(const Report::Records& records, std::ostream& out) {
  out << joined(records.columns, ",") << '\n';
  for (const auto& row : records.rows) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      out << std::visit([](const auto& field) { return csv_cell(field); }, row[j])
          << (j + 1 < row.size() ? ',' : '\n');
    }
  }
}

void describe_convergence(const lode::Convergence& convergence, Report& report) {
  report.line(formatted("iterations: {} ({})", convergence.iterations,
                        convergence.converged ? "converged" : "stopped at the limit"));
  report.set("iterations", static_cast<std::uint64_t>(convergence.iterations));
  report.set("converged", convergence.converged);
}

std::string describe_measure(const lode::Estimate& measure, double confidence) {
  return formatted("{:.6g} ({:g}% bounds: {:.6g} to {:.6g})", measure.value, 100 * confidence,
                   measure.lower, measure.upper);
}

void Report::set(const std::string& key, Value value) {
  fields_.emplace_back(key, std::move(value));
}

void Report::line(const std::string& text) { text_ += printable(text) + '\n'; }

void Report::table(const std::vector<Strings>& rows, std::size_t aligned_columns) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Strings& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      widths[j] = std::max(widths[j], display_width(printable(row[j])));
    }
  }
  for (const Strings& row : rows) {
    std::string text;
    for (std::size_t j = 0; j < row.size(); ++j) {
      text +=
          std::string(2 + (j < aligned_columns ? widths[j] - display_width(printable(row[j])) : 0),
                      ' ') +
          row[j];
    }
    line(text);
  }
}

void Report::table(const Records& records) {
  if (records.rows.empty()) return;
  std::vector<Strings> rows{records.columns};
  for (const auto& row : records.rows) {
    Strings& cells = rows.emplace_back();
    for (const Field& field : row) {
      cells.push_back(std::visit([](const auto& held) { return readable(held); }, field));
    }
  }
  // Text of any length reads best last, and not aligned.
  if (!std::holds_alternative<std::string>(records.rows.front().back())) return table(rows);
  table(rows, /*aligned_columns=*/records.columns.size() - 1);
}

void Report::note(const std::string& source, const Strings& notes) {
  for (const std::string& note : notes) notes_.push_back(formatted("{}: {}", source, note));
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
  for (const auto& [key, value] : fields_) {
    object[key] = std::visit([](const auto& held) { return to_json(held); }, value);
  }
  object["notes"] = notes_;
  out << object.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

std::string describe_count(const lode::Estimate& count, double confidence) {
  return formatted("{} ({:g}% bounds: {} to {})", with_commas(count.value), 100 * confidence,
                   with_commas(count.lower), with_commas(count.upper));
}

}  // namespace programs
