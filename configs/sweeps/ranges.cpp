#include "configs/sweeps/ranges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "configs/keys/keys.hpp"
#include "configs/values/amounts.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

/// Empty for a bare number, and for what is no number.
std::string unit_in(const Field& field) {
  const auto quantity = leading_number(field.text());
  return quantity ? std::string{quantity->unit} : std::string{};
}

/// Turns a range's quantities into plain numbers, and back.
class RangeScale {
 public:
  /// The key tells dollars from bytes in "20k".
  RangeScale(std::string_view key, const Field& from, const Field& to)
      : unit_{unit_in(unit_in(from).empty() ? to : from)} {
    const auto unit = lower_case(unit_);
    if (picoseconds_in_unit(unit_)) {
      kind_ = Kind::time;
    } else if (unit.find('/') != std::string::npos || unit.ends_with("ps")) {
      kind_ = Kind::rate;
    } else if (unit.ends_with('w')) {
      kind_ = Kind::power;
    } else if (unit.starts_with(':')) {
      kind_ = Kind::ratio;
    } else if (plain_key(split_at(key, '.').front()) == "prices") {
      kind_ = Kind::dollars;
    } else if (unit.empty() || unit == "%") {
      kind_ = Kind::number;
    }
  }

  [[nodiscard]] WideNumber read(const Field& field) const {
    if (kind_ == Kind::size) return read_size(field).count;
    if (kind_ == Kind::time) return read_time(field).count();
    if (kind_ == Kind::rate) return read_bandwidth(field).bytes_per_second;
    if (kind_ == Kind::power) return read_power(field).count;
    if (kind_ == Kind::ratio) return read_ratio(field);
    if (kind_ == Kind::dollars) return read_dollars(field).count;
    const auto [number, unit] = read_number_with_unit(field, "a number", "2");
    if (unit != unit_ && number != 0) field.must_be("in the unit of 'from'", "use one unit");
    return number;
  }

  [[nodiscard]] std::string write(WideNumber value) const {
    const auto ending_in = [&](std::string_view unit) {
      return fmt::format("{:.15g}{}", static_cast<double>(value), unit);
    };
    if (kind_ == Kind::number) return ending_in(unit_);
    if (kind_ == Kind::ratio) return ending_in(":1");
    if (kind_ == Kind::dollars) return ending_in("");
    if (kind_ != Kind::size) {
      return fmt::format("{:.15g} {}", static_cast<double>(value / read_text("1 " + unit_)), unit_);
    }
    const Bytes size{std::llround(value)};
    const auto rounded = to_text(size);
    return read_text(rounded) == size.count ? rounded : fmt::format("{} B", size.count);
  }

 private:
  enum class Kind : std::uint8_t { number, size, time, rate, power, ratio, dollars };

  [[nodiscard]] WideNumber read_text(const std::string& text) const {
    return read({"range", scalar_tree(text, {}), {}});
  }

  std::string unit_;
  Kind kind_ = Kind::size;
};

}  // namespace

bool is_range(const YamlNode& node) {
  return std::ranges::any_of(Words{keys::range},
                             [&](auto key) { return node.find(key) != nullptr; });
}

std::vector<YamlTree> read_range(const Field& field, std::int64_t most) {
  const Section range{field, keys::range};
  const auto from = range.need("from", "2 KiB");
  const auto to = range.need("to", "1 GiB");
  const bool is_bare = !range.has("step") && !range.has("times");
  const auto stride = is_bare ? Field{"step", scalar_tree("1", field.where()), field.where()}
                              : range.one_of({"step", "times"});
  const RangeScale scale{field.name(), from, to};
  const auto first = scale.read(from);
  const auto last = scale.read(to);
  if (last < first) to.must_be("no less than 'from'", "a range goes up; a list may go any way");

  const bool geometric = stride.name() == "times";
  const WideNumber by = geometric ? read_real(stride, 0, 1e18) : scale.read(stride);
  if (by <= (geometric ? 1 : 0)) {
    stride.must_be(geometric ? "above 1" : "above zero", "the range would never end");
  }
  if (geometric && first <= 0) from.must_be("above zero", "'times' would never move it");

  const auto strides = geometric ? std::log(last / first) / std::log(by) : (last - first) / by;
  const auto count = std::floor(strides + 1e-9) + 1;
  if (count > most) refuse_points(field, static_cast<double>(count), most);
  std::vector<YamlTree> values;
  for (std::int64_t at = 0; at < count; ++at) {
    const auto value = geometric ? first * std::pow(by, at) : first + by * at;
    values.push_back(scalar_tree(scale.write(value), field.where()));
  }
  return values;
}

std::optional<double> amount_in(const Field& field) {
  if (!field.is_scalar() || !leading_number(field.text())) return std::nullopt;
  try {
    return static_cast<double>(RangeScale{field.name(), field, field}.read(field));
  } catch (const BadInput&) {
    return std::nullopt;
  }
}

void refuse_points(const Field& field, double points, std::int64_t most) {
  field.refuse(fmt::format("{:.12g} points are past the limit of {}", points, most),
               "--max-points lifts the limit");
}

bool asks_to_be_bisected(const Field& range) {
  const Section section{range, keys::range};
  bool bisects = range.name().ends_with("nodes") && !section.has("step") && !section.has("times");
  section.read("bisect", bisects, read_boolean);
  return bisects;
}

}  // namespace collsim
