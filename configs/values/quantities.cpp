#include "configs/values/quantities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace collsim {
namespace {

/// A unit of data, cut after its prefix: "GiB/s" is 2^30 and "B/s".
struct PrefixedUnit {
  WideNumber factor = 1;
  std::string_view rest;
};

PrefixedUnit cut_prefix(std::string_view unit) {
  const auto lower = lower_case(unit);
  const auto index = lower.empty() ? std::string::npos : std::string_view{"kmgtp"}.find(lower[0]);
  if (index == std::string::npos) return {1, unit};
  const bool has_i = lower.size() > 1 && lower[1] == 'i';
  const WideNumber base = has_i || lower.size() == 1 ? 1024 : 1000;
  return {std::pow(base, index + 1), unit.substr(has_i ? 2 : 1)};
}

bool is_among(std::string_view word, const Words& words) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<WideNumber> bytes_in_unit(std::string_view unit) {
  const auto [factor, rest] = cut_prefix(unit);
  const bool says_bits = rest == "b" && unit != lower_case(unit);  // "Gb", but not "gb"
  if (says_bits || !is_among(lower_case(rest), {"", "b", "byte", "bytes"})) return std::nullopt;
  return factor;
}

/// A lone b or B tells bits from bytes only where the writer minds case, so "gb/s" and "GBPS" are
/// ambiguous. "gbps" is bits by custom.
std::optional<WideNumber> bytes_per_second_in_unit(std::string_view unit) {
  const auto [factor, rest] = cut_prefix(unit);
  const auto lower = lower_case(rest);
  const bool minds_case = unit != lower_case(unit) || rest == unit;
  if (is_among(rest, {"B/s", "B/sec", "Bps"}) || is_among(lower, {"byte/s", "bytes/s"})) {
    return factor;
  }
  if ((minds_case && is_among(rest, {"b/s", "b/sec", "b/S"})) || rest == "bps" ||
      is_among(lower, {"bit/s", "bits/s", "bit/sec", "bits/sec"})) {
    return factor / 8;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_unit(const Field& field, std::string_view unit, std::string hint) {
  field.refuse(fmt::format("{} {} has {}", field.name(), in_quotes(field.text()),
                           unit.empty() ? "no unit" : "an unknown or ambiguous unit"),
               std::move(hint));
}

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

std::optional<WideNumber> picoseconds_in_unit(std::string_view unit) {
  static const auto units = std::to_array<std::pair<WideNumber, Words>>({
      {1, {"ps", "picosecond", "picoseconds"}},
      {1e3, {"ns", "nsec", "nanosecond", "nanoseconds"}},
      // The micro sign, Greek mu, and the micro sign as Latin-1 saves it.
      {1e6, {"us", "\u00B5s", "\u03BCs", "\xB5s", "usec", "microsecond", "microseconds"}},
      {1e9, {"ms", "msec", "millisecond", "milliseconds"}},
      {1e12, {"s", "sec", "second", "seconds"}},
      {60e12, {"min", "minute", "minutes"}},
      {3600e12, {"h", "hour", "hours"}},
      {86400e12, {"d", "day", "days"}},
      {7 * 86400e12, {"week", "weeks"}},
      {365.25 * 86400e12, {"year", "years"}},
  });
  const auto lower = lower_case(unit);
  for (const auto& [picoseconds, names] : units) {
    if (is_among(lower, names)) return picoseconds;
  }
  return std::nullopt;
}

Bytes read_size(const Field& field) {
  const auto [number, unit] = read_number_with_unit(field, "a size", "64 MiB");
  const auto factor = bytes_in_unit(unit);
  if (!factor) refuse_unit(field, unit, "sizes are in bytes: B, kB, MB, GB, KiB, MiB, GiB, ...");
  if (number < 0) field.must_be("zero or more", "a size cannot be negative");
  const auto bytes = number * *factor;
  if (bytes > largest_size.count) field.must_be("at most 1 PiB", "that is the limit on any size");
  if (*factor == 1 && bytes != std::floor(bytes)) {
    field.must_be("a whole number of bytes", "add a unit, as in 1.5 GiB");
  }
  return {std::llround(bytes)};
}

Bandwidth read_bandwidth(const Field& field) {
  const auto [number, unit] = read_number_with_unit(field, "a rate", "400 Gb/s");
  const auto factor = bytes_per_second_in_unit(unit);
  if (!factor) {
    refuse_unit(field, unit, fmt::format("write {0} Gb/s for bits or {0} GB/s for bytes", number));
  }
  if (number <= 0) field.must_be("above zero", "no transfer would ever end");
  const auto rate = number * *factor;
  if (rate < 1 || rate > 1e18) field.must_be("from 1 B/s to 1000 PB/s", "check the unit");
  return {static_cast<double>(rate)};
}

Duration read_time(const Field& field) {
  const auto [number, unit] = read_number_with_unit(field, "a time", "2 us");
  if (number == 0 && unit.empty()) return {};
  const auto factor = picoseconds_in_unit(unit);
  if (!factor) refuse_unit(field, unit, "times are in ps, ns, us, ms, s, min, h or days");
  if (number < 0) field.must_be("zero or more", "time runs forward");
  const auto picoseconds = number * *factor;
  if (picoseconds > longest_run.count()) {
    const auto days = std::chrono::floor<std::chrono::days>(longest_run).count();
    field.must_be(fmt::format("at most {} days", days), "that is the longest run the clock holds");
  }
  return Duration{std::llround(picoseconds)};
}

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
