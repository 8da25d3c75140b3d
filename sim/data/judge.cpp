#include "sim/data/judge.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

bool same_real(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

std::vector<double> decoded(DataType type, std::span<const std::byte> elements) {
  std::vector<double> values(elements.size() / width_of(type));
  decode(type, elements.data(), values.size(), values.data());
  return values;
}

std::uint64_t bits_at(std::span<const std::byte> elements, std::size_t index, int width) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &elements[index * width], width);
  return bits;
}

/// Of the low `width` bytes, with their sign if the type has one.
std::uint64_t wrapped(std::uint64_t bits, int width, bool has_sign) {
  const int spare = 64 - 8 * width;
  return has_sign ? static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare)
                  : bits << spare >> spare;
}

}  // namespace

bool is_admissible(const Collective& collective, std::span<const std::byte> result,
                   ExactValues exact) {
  const int width = width_of(collective.type);
  const bool has_sign = is_signed(collective.type);
  const std::int64_t ranks = collective.rank_count();
  for (std::size_t at = 0; at < exact.integers.size(); ++at) {
    std::uint64_t wanted = wrapped(exact.integers[at], width, has_sign);
    if (collective.reduction == Reduction::mean)
      wanted = has_sign ? static_cast<std::int64_t>(wanted) / ranks : wanted / ranks;
    if (wrapped(bits_at(result, at, width), width, has_sign) != wanted) return false;
  }
  const bool picks_one =
      collective.reduction == Reduction::min || collective.reduction == Reduction::max;
  return !picks_one || exact.reals.empty() ||
         std::ranges::equal(decoded(collective.type, result), exact.reals, same_real);
}

Rounding rounding_of(const Collective& collective, std::int64_t first,
                     std::span<const std::byte> result, ExactValues exact) {
  constexpr double rounding_of_doubles = 1e-9;
  const std::vector<double> values = decoded(collective.type, result);
  const int width = width_of(collective.type);
  const double divisor = collective.reduction == Reduction::mean ? collective.rank_count() : 1;
  const auto [least_normal, largest] = range_of(collective.type);
  Rounding rounding;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const double value = values[at];
    rounding.digest += mix((first + at + 1) * golden_step +
                           (std::isnan(value) ? ~0ULL : bits_at(result, at, width)));
    if (exact.reals.empty()) continue;
    const double wanted = exact.reals[at] / divisor;
    if (std::isfinite(wanted)) {
      rounding.squared_exact += wanted * wanted;
      rounding.magnitude += std::abs(wanted);
    }
    if (same_real(value, wanted)) continue;
    const double error = std::isnan(value - wanted) ? HUGE_VAL : value - wanted;
    rounding.squared_error += error * error;
    rounding.error += error;
    // Against zero, the error is relative to the result itself.
    const double relative = std::abs(error / (wanted == 0 ? value : wanted));
    rounding.max_relative_error =
        std::max(rounding.max_relative_error, std::isnan(relative) ? HUGE_VAL : relative);
    // Integers wrap, and the fp8 types saturate. A sum that cancels is no underflow.
    const bool overflowed =
        is_integer(collective.type)
            ? std::abs(error) >= std::max(1.0, std::abs(wanted) * rounding_of_doubles)
            : !std::isfinite(value) || (std::abs(value) == largest && std::abs(wanted) > largest);
    rounding.overflows += overflowed ? 1 : 0;
    rounding.underflows += value == 0 && std::abs(wanted) < least_normal * divisor ? 1 : 0;
  }
  return rounding;
}

void Rounding::add(const Rounding& more) {
  squared_error += more.squared_error;
  squared_exact += more.squared_exact;
  error += more.error;
  magnitude += more.magnitude;
  max_relative_error = std::max(max_relative_error, more.max_relative_error);
  overflows += more.overflows;
  underflows += more.underflows;
  digest += more.digest;
}

}  // namespace collsim
