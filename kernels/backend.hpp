#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

#include "kernels/element.hpp"

namespace collsim {

/// Integers wrap. `min` and `max` prefer a number to a NaN, and hold -0 below +0.
enum class Operator : std::uint8_t { sum, prod, min, max };

enum class Accumulator : std::uint8_t {
  element,  // rounds after every operand
  fp32,     // types narrower than fp32 round once, at the end
};

enum class Scaling : std::uint8_t {
  none,
  divide,      // by `ranks`; integers truncate toward zero
  reciprocal,  // floating point only: multiply by 1/`ranks`, itself rounded to the type
};

/// result = scale(((operand 0 ∘ operand 1) ∘ operand 2) ∘ ...), element by element.
/// Places are byte offsets into the backend's memory, aligned to the element only.
struct KernelJob {
  std::size_t result = 0;
  std::uint32_t first_operand = 0;  // index into Batch::operands
  std::uint32_t operand_count = 0;  // from 1
  std::size_t elements = 0;
  Accumulator accumulator = Accumulator::element;
  Scaling scaling = Scaling::none;
};

/// Jobs that do not depend on each other, so one launch can run them all.
/// A job's result may be the very place of its first operand, and overlaps nothing else.
struct Batch {
  DataType type = DataType::fp32;
  Operator op = Operator::sum;
  std::int64_t ranks = 1;
  std::span<const KernelJob> jobs;
  std::span<const std::size_t> operands;
};

/// How inputs are made: each is a pure function of its key and its index.
struct InputLaw {
  enum class Kind : std::uint8_t {
    uniform,  // over a width of `spread` around `centre`
    normal,
    whole,       // one of `spread` whole numbers, from `centre` up
    sequential,  // its index
  };

  Kind kind = Kind::uniform;
  double centre = 0;
  double spread = 0;
};

struct DrawJob {
  std::size_t place = 0;
  std::uint64_t key = 0;
  std::uint64_t first = 0;  // index
  std::size_t elements = 0;
};

/// For each element of a tally.
inline constexpr std::size_t tally_bytes = 16;

/// Memory that stays where the arithmetic runs. Every backend gives the same bits, NaNs aside.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;  // "cuda" or "cpu"
  /// Makes room for `bytes`; what the memory held is lost.
  virtual void reserve(std::size_t bytes) = 0;
  virtual void write(std::size_t place, std::span<const std::byte> bytes) = 0;
  virtual void read(std::size_t place, std::span<std::byte> bytes) = 0;
  virtual void run(const Batch& batch) = 0;

  /// The memory with which it works best.
  [[nodiscard]] virtual std::size_t batch_bytes() const = 0;
  virtual void draw(DataType type, InputLaw law, std::span<const DrawJob> jobs) = 0;
  /// Reduces without rounding to the type. A job's result is its elements as doubles, and for
  /// integers then the same in 64 bits that wrap.
  virtual void tally(const Batch& batch) = 0;
};

enum class BackendChoice : std::uint8_t { automatic, cpu, cuda };

struct BackendUnavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `automatic` is CUDA wherever there is a device. Forcing CUDA without one throws, saying why.
std::unique_ptr<Backend> make_backend(BackendChoice choice);

}  // namespace collsim
