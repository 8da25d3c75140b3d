#include "configs/importers/clusters/part_naming.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::size_t most_digits_in_range = 18;

/// A name, cut around its last number.
struct NumberedName {
  std::string_view before;
  std::string_view digits;  // none where it has no number that a range can hold
  std::string_view after;

  explicit NumberedName(std::string_view name) : before{name} {
    const auto end = name.find_last_of(decimal_digits) + 1;
    const auto begin = name.substr(0, end).find_last_not_of(decimal_digits) + 1;
    if (end == 0 || end - begin > most_digits_in_range) return;
    before = name.substr(0, begin);
    digits = name.substr(begin, end - begin);
    after = name.substr(end);
  }

  [[nodiscard]] bool is_like(const NumberedName& other) const {
    return !digits.empty() && !other.digits.empty() && before == other.before &&
           after == other.after;
  }
};

/// "01-04,09", from names that differ only in their last number.
std::string number_runs(std::span<const std::string> names) {
  std::string text;
  for (std::size_t at = 0; at < names.size();) {
    const auto first = NumberedName{names[at]}.digits;
    auto last = first;
    for (auto next = std::stoll(std::string{first}) + 1; ++at < names.size(); ++next) {
      const auto digits = NumberedName{names[at]}.digits;
      if (digits != fmt::format("{:0{}}", next, first.size())) break;
      last = digits;
    }
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (last != first) text += fmt::format("-{}", last);
  }
  return text;
}

}  // namespace

std::string natural_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const auto digits = std::min(name.find_first_not_of(decimal_digits), name.size());
    if (digits > 0) key += {'0', static_cast<char>(std::min<std::size_t>(digits, 127))};
    const auto taken = std::max<std::size_t>(digits, 1);
    key += name.substr(0, taken);
    name.remove_prefix(taken);
  }
  return key;
}

std::vector<std::string> as_ranges(std::span<const std::string> names) {
  std::vector<std::string> ranges;
  while (!names.empty()) {
    const NumberedName first{names.front()};
    std::size_t alike = 1;
    while (alike < names.size() && first.is_like(NumberedName{names[alike]})) ++alike;
    ranges.push_back(alike == 1 ? names.front()
                                : fmt::format("{}[{}]{}", first.before,
                                              number_runs(names.first(alike)), first.after));
    names = names.subspan(alike);
  }
  return ranges;
}

std::string NameGiver::give(std::string_view wanted) {
  constexpr std::size_t longest = 200;
  std::string name{wanted.substr(0, longest)};
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  const auto number = leading_number(name);
  if ((number && number->unit.empty()) ||
      name.find_first_not_of("0123456789-") == std::string::npos) {
    name.insert(0, "n");
  }
  // GPUs and NICs are named after their host, and NVSwitches by number.
  const auto lower = lower_case(name);
  if (lower.starts_with("nvswitch")) name.insert(0, "_");
  if (lower.find(".gpu") != std::string::npos || lower.find(".nic") != std::string::npos) {
    std::ranges::replace(name, '.', '_');
  }
  for (int use = 0; (use = ++uses_[lower_case(name)]) > 1;) name += fmt::format("_v{}", use);
  return name;
}

}  // namespace collsim
