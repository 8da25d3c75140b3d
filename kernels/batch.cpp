#include "kernels/batch.hpp"

#include <array>
#include <stdexcept>
#include <string>

namespace collsim {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) {
    throw std::invalid_argument(rule);
  }
}

[[noreturn]] void refuse_access(std::size_t place, std::size_t bytes, std::size_t reserved) {
  throw std::out_of_range(std::to_string(bytes) + " bytes at " + std::to_string(place) +
                          " lie outside the backend's " + std::to_string(reserved));
}

}  // namespace

void check_access(std::size_t place, std::size_t bytes, std::size_t reserved) {
  if (place > reserved || bytes > reserved - place) {
    refuse_access(place, bytes, reserved);
  }
}

void check_batch(const Batch& batch, std::size_t reserved) {
  require(batch.ranks >= 1, "a batch needs at least one rank");
  const auto width = static_cast<std::size_t>(width_of(batch.type));
  const std::size_t most_elements = reserved / width;
  const bool integer = is_integer(batch.type);
  for (const KernelJob& job : batch.jobs) {
    require(job.operand_count >= 1, "a job needs at least one operand");
    require(std::size_t{job.first_operand} + job.operand_count <= batch.operands.size(),
            "a job's operands must be in its batch");
    require(job.elements <= most_elements, "a job must fit the backend's memory");
    require(!integer || job.scaling != Scaling::reciprocal, "integers have no reciprocal");
    const auto check_place = [&](std::size_t place) {
      require((place & (width - 1)) == 0, "a place must be aligned to its element");
      check_access(place, job.elements * width, reserved);
    };
    check_place(job.result);
    for (const std::size_t place : batch.operands.subspan(job.first_operand, job.operand_count)) {
      check_place(place);
    }
  }
}

void check_tally(const Batch& batch, std::size_t reserved) {
  check_batch(batch, reserved);
  for (const KernelJob& job : batch.jobs) {
    require(job.result % sizeof(double) == 0, "a tally must be aligned to a double");
    check_access(job.result, job.elements * tally_bytes, reserved);
  }
}

Divisor divisor_of(const Batch& batch) {
  Divisor divisor{.ranks = batch.ranks, .reciprocal = 1 / static_cast<double>(batch.ranks)};
  if (!is_integer(batch.type)) {
    std::array<std::byte, sizeof(double)> rounded{};
    encode(batch.type, &divisor.reciprocal, 1, rounded.data());
    decode(batch.type, rounded.data(), 1, &divisor.reciprocal);
  }
  return divisor;
}

}  // namespace collsim
