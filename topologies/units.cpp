#include "topologies/units.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>
#include <string_view>

namespace collsim {
namespace {

struct Unit {
  std::string_view symbol;
  double worth;
};

constexpr std::array decimal_units{Unit{"EB", 1e18}, Unit{"PB", 1e15}, Unit{"TB", 1e12},
                                   Unit{"GB", 1e9},  Unit{"MB", 1e6},  Unit{"kB", 1e3},
                                   Unit{"B", 1}};
constexpr std::array binary_units{Unit{"PiB", 0x1p50}, Unit{"TiB", 0x1p40}, Unit{"GiB", 0x1p30},
                                  Unit{"MiB", 0x1p20}, Unit{"KiB", 0x1p10}, Unit{"B", 1}};
constexpr std::array time_units{Unit{"d", 86400}, Unit{"h", 3600},  Unit{"s", 1},
                                Unit{"ms", 1e-3}, Unit{"us", 1e-6}, Unit{"ns", 1e-9},
                                Unit{"ps", 1e-12}};

/// The largest unit of which `value`, rounded to four digits, makes at least one.
Unit fitting_unit(double value, std::span<const Unit> units) {
  for (const Unit& unit : units) {
    if (std::abs(value) >= 0.99995 * unit.worth) return unit;
  }
  return units.back();
}

std::string in_unit(double value, Unit unit) {
  return fmt::format("{:.4g} {}", value / unit.worth, unit.symbol);
}

}  // namespace

std::string to_text(Bytes size) { return to_text_like(size, size); }

std::string to_text_like(Bytes size, Bytes other) {
  const auto count = static_cast<double>(other.count);
  const Unit binary = fitting_unit(count, binary_units);
  const bool round_in_binary =
      other.count % 1000 != 0 && binary.worth > 1 && std::fmod(count, binary.worth / 4) == 0;
  return in_unit(static_cast<double>(size.count),
                 round_in_binary ? binary : fitting_unit(count, decimal_units));
}

std::string to_text(Seconds time) {
  if (time == Seconds::zero()) return "0 s";
  return in_unit(time.count(), fitting_unit(time.count(), time_units));
}

std::string to_text(Bandwidth rate) {
  if (rate == unlimited) return "unlimited";
  return in_unit(rate.bytes_per_second, fitting_unit(rate.bytes_per_second, decimal_units)) + "/s";
}

}  // namespace collsim
