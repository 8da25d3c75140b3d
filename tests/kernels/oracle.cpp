#include "tests/kernels/oracle.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace collsim::oracle {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// From IEEE 754, and the Open Compute Project's 8-bit floating point specification.
struct Layout {
  int exponent_bits;
  int fraction_bits;
  double largest;
  bool saturates;
};

Layout layout_of(DataType type) {
  switch (type) {
    case DataType::fp32: return {8, 23, std::numeric_limits<float>::max(), false};
    case DataType::fp16: return {5, 10, 65504, false};
    case DataType::bf16: return {8, 7, 0x1.fep127, false};
    case DataType::fp8_e4m3: return {4, 3, 448, true};
    case DataType::fp8_e5m2: return {5, 2, 57344, true};
    default: throw std::logic_error("no layout");
  }
}

int least_exponent(const Layout& layout) { return 2 - (1 << (layout.exponent_bits - 1)); }

double rounded(DataType type, double value) { return value_of(type, code_of(type, value)); }

double combine_floats(Operator op, double left, double right) {
  const bool opposite_zeros = left == right && std::signbit(left) != std::signbit(right);
  switch (op) {
    case Operator::sum: return left + right;
    case Operator::prod: return left * right;
    case Operator::min: return opposite_zeros ? -0.0 : std::fmin(left, right);
    case Operator::max: return opposite_zeros ? 0.0 : std::fmax(left, right);
  }
  throw std::logic_error("no operator");
}

std::uint64_t reduce_floats(const KernelTrial& trial, const KernelJob& job,
                            const std::vector<std::uint64_t>& codes) {
  const DataType fp32_or_wider = trial.type == DataType::fp64 ? DataType::fp64 : DataType::fp32;
  const DataType accumulator = job.accumulator == Accumulator::fp32 ? fp32_or_wider : trial.type;
  double value = value_of(trial.type, codes[0]);
  for (std::size_t i = 1; i < codes.size(); ++i) {
    value = rounded(accumulator, combine_floats(trial.op, value, value_of(trial.type, codes[i])));
  }
  const auto ranks = static_cast<double>(trial.ranks);
  if (job.scaling == Scaling::divide) {
    value /= ranks;
  } else if (job.scaling == Scaling::reciprocal) {
    value *= rounded(trial.type, 1 / ranks);
  }
  return code_of(trial.type, rounded(fp32_or_wider, value));
}

__extension__ using Exact = __int128;

std::uint64_t reduce_integers(const KernelTrial& trial, const KernelJob& job,
                              const std::vector<std::uint64_t>& codes) {
  const Exact modulus = Exact{1} << (8 * width_of(trial.type));
  const auto integer_of = [&](std::uint64_t code) {
    const Exact value = code % modulus;
    return is_signed(trial.type) && value >= modulus / 2 ? value - modulus : value;
  };
  std::uint64_t result = codes[0];
  for (const std::uint64_t code : std::span(codes).subspan(1)) {
    switch (trial.op) {
      case Operator::sum: result += code; break;
      case Operator::prod: result *= code; break;
      case Operator::min: result = integer_of(code) < integer_of(result) ? code : result; break;
      case Operator::max: result = integer_of(code) > integer_of(result) ? code : result; break;
    }
  }
  const std::int64_t divisor = job.scaling == Scaling::divide ? trial.ranks : 1;
  return static_cast<std::uint64_t>(integer_of(result) / divisor);
}

std::uint64_t reduce(const KernelTrial& trial, const KernelJob& job,
                     const std::vector<std::uint64_t>& codes) {
  if (codes.size() == 1 && job.scaling == Scaling::none) {
    return codes[0];
  }
  return (is_integer(trial.type) ? reduce_integers : reduce_floats)(trial, job, codes);
}

}  // namespace

double value_of(DataType type, std::uint64_t code) {
  if (type == DataType::fp64) {
    const auto value = std::bit_cast<double>(code);
    return std::isnan(value) ? std::nan("") : value;  // fmin treats signalling NaNs differently
  }
  const Layout layout = layout_of(type);
  const std::uint64_t one = std::uint64_t{1} << layout.fraction_bits;
  const std::uint64_t fraction = code % one;
  const auto exponent = static_cast<int>((code / one) % (1U << layout.exponent_bits));
  double magnitude =
      std::ldexp(static_cast<double>(exponent == 0 ? fraction : one + fraction),
                 least_exponent(layout) + std::max(exponent - 1, 0) - layout.fraction_bits);
  if (magnitude > layout.largest) {
    magnitude = fraction == 0 ? infinity : std::nan("");
  }
  return (code / one) >> layout.exponent_bits == 0 ? magnitude : -magnitude;
}

std::uint64_t code_of(DataType type, double value) {
  if (type == DataType::fp64) {
    return std::bit_cast<std::uint64_t>(value);
  }
  const Layout layout = layout_of(type);
  const std::uint64_t one = std::uint64_t{1} << layout.fraction_bits;
  const std::uint64_t sign_bit = one << layout.exponent_bits;
  if (std::isnan(value)) {
    return sign_bit - 1;
  }
  // Without saturation, the next power of two has the code of infinity.
  const double limit =
      layout.saturates ? layout.largest : std::ldexp(2, std::ilogb(layout.largest));
  const double magnitude = std::min(std::abs(value), limit);
  const int exponent = std::max(std::ilogb(magnitude), least_exponent(layout));
  const double last_places = std::nearbyint(std::ldexp(magnitude, layout.fraction_bits - exponent));
  return (std::signbit(value) ? sign_bit : 0) + ((exponent - least_exponent(layout)) * one) +
         static_cast<std::uint64_t>(last_places);
}

std::vector<std::byte> run(const KernelTrial& trial) {
  const auto width = static_cast<std::size_t>(width_of(trial.type));
  std::vector<std::byte> memory = trial.memory;
  for (const KernelJob& job : trial.jobs) {
    std::vector<std::uint64_t> codes(job.operand_count);
    for (std::size_t offset = 0; offset < job.elements * width; offset += width) {
      for (std::size_t i = 0; i < codes.size(); ++i) {
        std::memcpy(&codes[i], &trial.memory[trial.operands[job.first_operand + i] + offset],
                    width);
      }
      const std::uint64_t result = reduce(trial, job, codes);
      std::memcpy(&memory[job.result + offset], &result, width);
    }
  }
  return memory;
}

}  // namespace collsim::oracle
