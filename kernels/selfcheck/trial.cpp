#include "kernels/selfcheck/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <sstream>

namespace collsim {
namespace {

/// Magnitudes that are special, subnormal or nearly too large in one type or another.
constexpr std::array edges{0.0,
                           1.0,
                           1.0 / 3,
                           std::numeric_limits<double>::infinity(),
                           std::numeric_limits<double>::quiet_NaN(),
                           0x3p-9,
                           0x3p-16,
                           0x3p-24,
                           0x3p-133,
                           0x3p-149,
                           0x3p-1074,
                           65504.,
                           0x1p127,
                           0x1p1023};

class TrialBuilder {
 public:
  TrialBuilder(DataType type, Operator op, std::uint64_t seed)
      : trial_{.type = type, .op = op}, width_(width_of(type)), random_(seed) {}

  KernelTrial build() && {
    trial_.ranks = static_cast<std::int64_t>(1 + below(below(2) == 0 ? 8 : 1000));
    add_job(0, 2);
    for (int i = 0; i < 48; ++i) {
      const std::size_t elements = below(40);
      add_job(elements, 1 + below(4));
    }
    add_job(1 + below(20), 200 + below(100));
    add_job(2048 + below(2500), 3);
    add_job(0, 1);
    return std::move(trial_);
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  void add_job(std::size_t elements, std::size_t operand_count) {
    const bool alike = below(2) == 0;
    const std::size_t phase = below(16);
    const auto add = [&] { return add_array(elements, alike ? phase : below(16)); };
    KernelJob job{.first_operand = static_cast<std::uint32_t>(trial_.operands.size()),
                  .operand_count = static_cast<std::uint32_t>(operand_count),
                  .elements = elements,
                  .accumulator = static_cast<Accumulator>(below(2)),
                  .scaling = static_cast<Scaling>(below(is_integer(trial_.type) ? 2 : 3))};
    for (std::size_t i = 0; i < operand_count; ++i) {
      trial_.operands.push_back(add());
    }
    job.result = below(2) == 0 ? trial_.operands[job.first_operand] : add();
    trial_.jobs.push_back(job);
  }

  /// Starts `phase` elements past a 16-byte boundary. The gap holds values too, to show overruns.
  std::size_t add_array(std::size_t elements, std::size_t phase) {
    while (trial_.memory.size() % 16 != (phase * width_) % 16) {
      add_element();
    }
    const std::size_t place = trial_.memory.size();
    for (std::size_t i = 0; i < elements; ++i) {
      add_element();
    }
    return place;
  }

  void add_element() {
    trial_.memory.resize(trial_.memory.size() + width_);
    std::byte* const element = trial_.memory.data() + trial_.memory.size() - width_;
    const bool integer = is_integer(trial_.type);
    if (integer || below(256) == 0) {
      // Mostly odd integers, or long products would all be zero.
      const std::uint64_t bits = random_() | (integer && below(64) != 0 ? 1 : 0);
      std::memcpy(element, &bits, width_);
    } else {
      const double value = below(256) == 0 ? edge_value() : value_near_one();
      encode(trial_.type, &value, 1, element);
    }
  }

  /// Long sums and products of these stay finite, and round at nearly every step.
  double value_near_one() {
    const double magnitude = std::exp2(std::ldexp(static_cast<double>(random_()), -63) - 1);
    return below(2) == 0 ? magnitude : -magnitude;
  }

  double edge_value() {
    const double magnitude = edges.at(below(edges.size()));
    return below(2) == 0 ? magnitude : -magnitude;
  }

  KernelTrial trial_;
  std::size_t width_;
  std::mt19937_64 random_;
};

std::vector<std::uint64_t> every_code(int width) {
  std::vector<std::uint64_t> codes(std::size_t{1} << (8 * width));
  std::iota(codes.begin(), codes.end(), 0);
  return codes;
}

/// The ends of the range of codes and a float's `edges`, each with either sign bit.
std::vector<std::uint64_t> edge_codes(DataType type) {
  const std::uint64_t sign = std::uint64_t{1} << ((8 * width_of(type)) - 1);
  std::vector<std::uint64_t> codes{0, sign, 1, sign + 1, sign - 1, sign + (sign - 1)};
  if (!is_integer(type)) {
    for (const double edge : edges) {
      std::uint64_t code = 0;
      encode(type, &edge, 1, reinterpret_cast<std::byte*>(&code));
      codes.insert(codes.end(), {code, code ^ sign});
    }
  }
  return codes;
}

/// Each job has three arrays of `bytes`: two operands, then the result.
KernelTrial binary_jobs(DataType type, Operator op, std::size_t bytes, std::uint32_t jobs) {
  KernelTrial trial{.type = type, .op = op, .memory = std::vector<std::byte>(3 * bytes * jobs)};
  for (std::uint32_t job = 0; job < jobs; ++job) {
    const std::size_t place = 3 * bytes * job;
    trial.operands.insert(trial.operands.end(), {place, place + bytes});
    trial.jobs.push_back({.result = place + (2 * bytes),
                          .first_operand = 2 * job,
                          .operand_count = 2,
                          .elements = bytes / width_of(type)});
  }
  return trial;
}

}  // namespace

KernelTrial random_trial(DataType type, Operator op, std::uint64_t seed) {
  const auto stream = (static_cast<std::uint64_t>(type) << 2) | static_cast<std::uint64_t>(op);
  return TrialBuilder(type, op, (seed << 8) | stream).build();
}

KernelTrial edge_trial(DataType type, Operator op) {
  const int width = width_of(type);
  const auto lefts = width <= 2 ? every_code(width) : edge_codes(type);
  const auto rights = width == 1 ? every_code(width) : edge_codes(type);
  const std::size_t pairs = lefts.size() * rights.size();
  KernelTrial trial = binary_jobs(type, op, pairs * width, 1);
  for (std::size_t i = 0; i < pairs; ++i) {
    std::memcpy(&trial.memory[i * width], &lefts[i % lefts.size()], width);
    std::memcpy(&trial.memory[(pairs + i) * width], &rights[i / lefts.size()], width);
  }
  return trial;
}

KernelTrial long_trial(DataType type, std::size_t bytes, std::uint32_t jobs) {
  KernelTrial trial = binary_jobs(type, Operator::sum, bytes, jobs);
  // Repeated, since drawing every element would take minutes.
  const std::vector<std::byte> values = random_trial(type, Operator::sum, 0).memory;
  for (std::size_t place = 0; place < trial.memory.size(); place += values.size()) {
    std::memcpy(&trial.memory[place], values.data(),
                std::min(values.size(), trial.memory.size() - place));
  }
  return trial;
}

std::vector<std::byte> run_trial(const KernelTrial& trial, Backend& backend) {
  backend.reserve(trial.memory.size());
  backend.write(0, trial.memory);
  backend.run({.type = trial.type,
               .op = trial.op,
               .ranks = trial.ranks,
               .jobs = trial.jobs,
               .operands = trial.operands});
  std::vector<std::byte> memory(trial.memory.size());
  backend.read(0, memory);
  return memory;
}

std::optional<std::string> first_difference(DataType type, std::span<const std::byte> expected,
                                            std::span<const std::byte> actual) {
  if (expected.size() != actual.size()) {
    return "the sizes differ";
  }
  const auto width = static_cast<std::size_t>(width_of(type));
  for (std::size_t place = 0; place < expected.size(); place += width) {
    if (std::memcmp(&expected[place], &actual[place], width) == 0) {
      continue;
    }
    double wanted = 0;
    double got = 0;
    decode(type, &expected[place], 1, &wanted);
    decode(type, &actual[place], 1, &got);
    if (!std::isnan(wanted) || !std::isnan(got)) {
      std::ostringstream text;
      text.precision(std::numeric_limits<double>::max_digits10);
      text << "byte " << place << " holds " << got << ", not " << wanted;
      return text.str();
    }
  }
  return std::nullopt;
}

}  // namespace collsim
