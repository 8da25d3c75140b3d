#include "configs/values/numbers.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <string>

namespace collsim {
namespace {

/// The digits in the form that `from_chars` takes.
std::string bare_digits(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string digits{text};
  std::erase(digits, '_');
  return digits;
}

template <typename Real>
std::optional<Real> whole_text_as(const std::string& digits) {
  Real number = 0;
  const char* end = digits.data() + digits.size();
  const auto read = std::from_chars(digits.data(), end, number);
  return read.ec == std::errc{} && read.ptr == end ? std::optional{number} : std::nullopt;
}

WideNumber read_bare_number(const Field& field, std::string_view wanted) {
  const auto [number, unit] = read_number_with_unit(field, wanted, "8");
  if (number != 0 && unit.starts_with('x'))
    field.must_be(wanted, "write dimensions as a list: [4, 8]");
  if (!unit.empty()) field.must_be(wanted, "it takes no unit");
  return number;
}

}  // namespace

std::optional<NumberWithUnit> leading_number(std::string_view text) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789_.+-eE"));
  const auto number = whole_text_as<WideNumber>(bare_digits(digits));
  if (!number) return std::nullopt;
  return NumberWithUnit{*number, trimmed(text.substr(digits.size()))};
}

NumberWithUnit read_number_with_unit(const Field& field, std::string_view wanted,
                                     std::string_view example) {
  const auto read = field.is_scalar() ? leading_number(field.text()) : std::nullopt;
  if (!read) field.must_be(wanted, fmt::format("for example, {}", example));
  if (read->unit.starts_with(',') || all_digits(read->unit.substr(0, 1))) {
    field.refuse(fmt::format("the number in {} is ambiguous", in_quotes(field.text())),
                 "write decimals with a point (1.5), and group digits as 1_000 or not at all");
  }
  return *read;
}

WideNumber read_whole_number(const Field& field, WideNumber least, WideNumber most) {
  const auto number = read_bare_number(field, "a whole number");
  if (number != std::floor(number)) field.must_be("a whole number", "round it");
  if (number < least || number > most) {
    field.must_be(number < least ? fmt::format("at least {:.0f}", least)
                                 : fmt::format("at most {:.0f}", most),
                  fmt::format("it runs from {:.0f} to {:.0f}", least, most));
  }
  return number;
}

std::int64_t read_integer(const Field& field, std::int64_t least, std::int64_t most) {
  return static_cast<std::int64_t>(read_whole_number(field, least, most));
}

int read_count(const Field& field, int most) {
  return static_cast<int>(read_integer(field, 1, most));
}

double read_real(const Field& field, double least, double most) {
  const auto number = static_cast<double>(read_bare_number(field, "a number"));
  if (number < least || number > most) {
    field.must_be(
        number < least ? fmt::format("at least {}", least) : fmt::format("at most {}", most),
        fmt::format("it runs from {} to {}", least, most));
  }
  return number;
}

double read_float(const Field& field) {
  auto digits = lower_case(bare_digits(field.text()));
  if (digits.ends_with(".inf") || digits == ".nan") std::erase(digits, '.');  // YAML's forms
  const auto number = whole_text_as<double>(digits);
  if (!number) field.must_be("a number that fits fp64", "for example 2, -0.5, 1e-3, inf or nan");
  return *number;
}

double read_ratio(const Field& field) {
  constexpr std::string_view wanted = "a positive ratio";
  constexpr WideNumber widest = 1e6;
  auto [ratio, rest] = read_number_with_unit(field, wanted, "2 or \"2:1\"");
  const auto below = rest.starts_with(':') ? leading_number(trimmed(rest.substr(1))) : std::nullopt;
  if (below && below->number > 0) {
    ratio /= below->number;
    rest = below->unit;
  }
  if (!rest.empty() || ratio < 1 / widest || ratio > widest) {
    field.must_be(wanted, "for example 2 or \"2:1\", up to a million to one");
  }
  return static_cast<double>(ratio);
}

double read_fraction(const Field& field) {
  const auto [number, unit] = read_number_with_unit(field, "a fraction", "0.05 or 5%");
  const auto fraction = static_cast<double>(unit == "%" ? number / 100 : number);
  if ((!unit.empty() && unit != "%") || fraction <= 0 || fraction > 1) {
    field.must_be("above 0 and at most 1, or 100%", "for example 0.05 or 5%");
  }
  return fraction;
}

}  // namespace collsim
