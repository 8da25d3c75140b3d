#include "reports/csv_text.hpp"
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>

namespace collsim {
namespace {

/// A spreadsheet would run it as a formula, or read a number, date or time into it, as with "2:1".
bool tempts_spreadsheet(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return false;
  double number = 0;
  const char* const end = text.data() + text.size();
  return std::string_view{"=+-@"}.find(text[first]) != std::string_view::npos ||
         text.find_first_not_of("0123456789:/-.") == std::string_view::npos ||
         std::from_chars(text.data() + first, end, number).ptr == end ||
         boost::iequals(text, "true") || boost::iequals(text, "false");
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string cell = tempts_spreadsheet(text) ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace collsim
