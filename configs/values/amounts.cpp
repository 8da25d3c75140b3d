#include "configs/values/amounts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

using Scales = std::map<std::string_view, double>;

/// Commas go only where they part thousands, so that "1,5" is not read as 15.
std::string without_thousands_commas(std::string_view text) {
  const auto end = std::min(text.find_first_not_of("0123456789,"), text.size());
  const auto groups = split_at(text.substr(0, end), ',');
  const auto has_three = [](auto group) { return group.size() == 3; };
  if (!std::all_of(groups.begin() + 1, groups.end(), has_three)) return std::string{text};
  std::string digits;
  for (const auto group : groups) digits += group;
  return digits.append(text.substr(end));
}

/// `text` is in lower case.
double read_scaled(const Field& field, std::string_view text, const Scales& scales,
                   std::string_view wanted, const std::string& hint) {
  const auto plain = without_thousands_commas(trimmed(text));
  const auto read = leading_number(plain);
  if (read && read->number == 0 && read->unit.empty()) return 0;
  const auto scale = read ? scales.find(read->unit) : scales.end();
  if (scale == scales.end()) field.must_be(wanted, hint);
  const auto amount = read->number * scale->second;
  if (amount < 0 || amount > 1e30) field.must_be("from 0 to 1e30", hint);
  return static_cast<double>(amount);
}

const Scales& decimal_scales() {
  static const Scales scales{{"", 1},     {"k", 1e3},        {"thousand", 1e3}, {"m", 1e6},
                             {"b", 1e9},  {"million", 1e6},  {"billion", 1e9},  {"g", 1e9},
                             {"t", 1e12}, {"trillion", 1e12}};
  return scales;
}

}  // namespace

double read_amount(const Field& field) {
  return read_scaled(field, lower_case(field.text()), decimal_scales(), "a number",
                     "write 2e12, 2T or 2 trillion");
}

Dollars read_dollars(const Field& field) {
  auto text = lower_case(field.text());
  for (const std::string_view sign : {"$", "usd"}) {
    if (text.starts_with(sign)) text.erase(0, sign.size());
    if (text.ends_with(sign)) text.erase(text.size() - sign.size());
  }
  return {read_scaled(field, text, decimal_scales(), "dollars", "write 1500000 or $1.5M")};
}

Watts read_power(const Field& field) {
  return {read_scaled(field, lower_case(field.text()),
                      {{"w", 1}, {"kw", 1e3}, {"mw", 1e6}, {"gw", 1e9}}, "a power",
                      "write it in W, kW, MW or GW")};
}

Seconds read_span(const Field& field) {
  const auto [number, unit] = read_number_with_unit(field, "a time", "30 days");
  const auto picoseconds = picoseconds_in_unit(unit);
  if (!picoseconds)
    field.must_be("a time", "times are in ps, ns, us, ms, s, min, h, days, weeks or years");
  const Seconds span{static_cast<double>(number * *picoseconds / 1e12)};
  if (span <= Seconds{} || !std::isfinite(span.count())) {
    field.must_be("above zero, and finite", "for example, 30 days");
  }
  return span;
}

}  // namespace collsim
