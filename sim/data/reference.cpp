#include "sim/data/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace collsim {
namespace {

double combined_reals(Reduction reduction, double a, double b) {
  switch (reduction) {
    case Reduction::prod: return a * b;
    case Reduction::min: return std::fmin(a, b);
    case Reduction::max: return std::fmax(a, b);
    default: return a + b;
  }
}

bool same_real(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace

Reference::Reference(const Collective& collective, std::size_t elements)
    : type_{collective.type},
      reduction_{collective.reduction},
      reals_(elements),
      integers_(is_integer(type_) ? elements : 0) {}

std::vector<double> Reference::decoded(const std::byte* elements) const {
  std::vector<double> values(reals_.size());
  decode(type_, elements, values.size(), values.data());
  return values;
}

std::uint64_t Reference::wrapped(std::uint64_t bits) const {
  const int spare = 64 - 8 * width_of(type_);
  if (!is_signed(type_)) return bits << spare >> spare;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare);
}

std::uint64_t Reference::integer_at(const std::byte* elements, std::size_t index) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, elements + index * width_of(type_), width_of(type_));
  return wrapped(bits);
}

std::uint64_t Reference::combined(std::uint64_t a, std::uint64_t b) const {
  const bool less =
      is_signed(type_) ? static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) : a < b;
  switch (reduction_) {
    case Reduction::prod: return wrapped(a * b);
    case Reduction::min: return less ? a : b;
    case Reduction::max: return less ? b : a;
    default: return wrapped(a + b);
  }
}

void Reference::include(const std::byte* input) {
  const bool first = inputs_++ == 0;
  const std::vector<double> values = decoded(input);
  for (std::size_t at = 0; at < reals_.size(); ++at) {
    reals_[at] = first ? values[at] : combined_reals(reduction_, reals_[at], values[at]);
  }
  for (std::size_t at = 0; at < integers_.size(); ++at) {
    integers_[at] = first ? integer_at(input, at) : combined(integers_[at], integer_at(input, at));
  }
}

bool Reference::admits(const std::byte* result) const {
  for (std::size_t at = 0; at < integers_.size(); ++at) {
    std::uint64_t wanted = integers_[at];
    if (reduction_ == Reduction::mean) {
      wanted = is_signed(type_) ? static_cast<std::int64_t>(wanted) / inputs_ : wanted / inputs_;
    }
    if (integer_at(result, at) != wanted) return false;
  }
  const bool picks_one = reduction_ == Reduction::min || reduction_ == Reduction::max;
  return !picks_one || std::ranges::equal(decoded(result), reals_, same_real);
}

bool Reference::alike(const std::byte* a, const std::byte* b) const {
  return std::ranges::equal(decoded(a), decoded(b), same_real);
}

double Reference::relative_error(const std::byte* result) const {
  const std::vector<double> values = decoded(result);
  double largest = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const double wanted = reduction_ == Reduction::mean ? reals_[at] / inputs_ : reals_[at];
    if (same_real(values[at], wanted)) continue;
    // Against zero, the error is relative to the result itself.
    const double error = std::abs((values[at] - wanted) / (wanted == 0 ? values[at] : wanted));
    largest =
        std::max(largest, std::isnan(error) ? std::numeric_limits<double>::infinity() : error);
  }
  return largest;
}

}  // namespace collsim
