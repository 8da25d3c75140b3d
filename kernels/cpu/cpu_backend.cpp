#include "kernels/cpu/cpu_backend.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include "kernels/batch.hpp"
#include "kernels/cpu/loops.hpp"

namespace collsim {
namespace {

/// A job runs a tile at a time, so that its partial result stays in the first-level cache.
constexpr std::size_t tile_elements = 2048;

/// Runs the jobs of one batch.
class JobRunner {
 public:
  JobRunner(const Batch& batch, InstructionSet set, std::byte* memory)
      : loops_(&loops_for(set, batch.type)),
        fp32_loops_(&loops_for(set, DataType::fp32)),
        op_(static_cast<std::size_t>(batch.op)),
        width_(width_of(batch.type)),
        divisor_(divisor_of(batch)),
        operands_(batch.operands),
        memory_(memory) {}

  void run(const KernelJob& job) const {
    const auto operands = operands_.subspan(job.first_operand, job.operand_count);
    if (is_copy(job)) {
      std::memmove(memory_ + job.result, memory_ + operands[0], job.elements * width_);
      return;
    }
    const bool in_fp32 = job.accumulator == Accumulator::fp32 && loops_->widen != nullptr;
    for (std::size_t done = 0; done < job.elements; done += tile_elements) {
      const Tile tile{.base = memory_ + (done * width_),
                      .count = std::min(tile_elements, job.elements - done),
                      .operands = operands};
      if (in_fp32) {
        reduce_in_fp32(job, tile);
      } else {
        reduce_in_place(job, tile);
      }
    }
  }

 private:
  struct Tile {
    std::byte* base;  // what a job's places are offsets from
    std::size_t count;
    std::span<const std::size_t> operands;
  };

  void reduce_in_place(const KernelJob& job, const Tile& tile) const {
    std::byte* const result = tile.base + job.result;
    const std::byte* partial = tile.base + tile.operands[0];
    for (const std::size_t operand : tile.operands.subspan(1)) {
      loops_->combine[op_](result, partial, tile.base + operand, tile.count);
      partial = result;
    }
    scale_tile(*loops_, job.scaling, result, partial, tile.count);
  }

  void reduce_in_fp32(const KernelJob& job, const Tile& tile) const {
    alignas(cache_line) std::array<float, tile_elements> room;
    float* const partial = room.data();
    loops_->widen(partial, tile.base + tile.operands[0], tile.count, divisor_);
    for (const std::size_t operand : tile.operands.subspan(1)) {
      loops_->accumulate[op_](partial, partial, tile.base + operand, tile.count);
    }
    scale_tile(*fp32_loops_, job.scaling, partial, partial, tile.count);
    loops_->narrow(tile.base + job.result, partial, tile.count, divisor_);
  }

  void scale_tile(const Loops& loops, Scaling scaling, void* out, const void* in,
                  std::size_t count) const {
    if (scaling != Scaling::none) {
      (scaling == Scaling::divide ? loops.divide : loops.multiply)(out, in, count, divisor_);
    }
  }

  const Loops* loops_;
  const Loops* fp32_loops_;
  std::size_t op_;
  std::size_t width_;
  Divisor divisor_;
  std::span<const std::size_t> operands_;
  std::byte* memory_;
};

struct FreeAligned {
  void operator()(std::byte* memory) const {
    ::operator delete(memory, std::align_val_t{cache_line});
  }
};
using AlignedMemory = std::unique_ptr<std::byte, FreeAligned>;

AlignedMemory allocate_aligned(std::size_t bytes) {
  return AlignedMemory(
      static_cast<std::byte*>(::operator new(bytes, std::align_val_t{cache_line})));
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(InstructionSet set) : set_(set) {}

  [[nodiscard]] std::string_view name() const override { return "cpu"; }

  void reserve(std::size_t bytes) override {
    if (bytes > reserved_) {
      memory_ = allocate_aligned(bytes);
      reserved_ = bytes;
    }
  }

  void write(std::size_t place, std::span<const std::byte> bytes) override {
    check_access(place, bytes.size(), reserved_);
    std::ranges::copy(bytes, memory_.get() + place);
  }

  void read(std::size_t place, std::span<std::byte> bytes) override {
    check_access(place, bytes.size(), reserved_);
    std::copy_n(memory_.get() + place, bytes.size(), bytes.data());
  }

  void run(const Batch& batch) override {
    check_batch(batch, reserved_);
    const JobRunner runner(batch, set_, memory_.get());
    for (const KernelJob& job : batch.jobs) {
      runner.run(job);
    }
  }

  /// It stays in the cache.
  [[nodiscard]] std::size_t batch_bytes() const override { return std::size_t{2} << 20U; }

  void draw(DataType type, InputLaw law, std::span<const DrawJob> jobs) override {
    const DrawLoop loop = loops_for(set_, type).draw.at(static_cast<std::size_t>(law.kind));
    for (const DrawJob& job : jobs) {
      check_access(job.place, job.elements * width_of(type), reserved_);
      loop(memory_.get() + job.place, law, job);
    }
  }

  void tally(const Batch& batch) override {
    check_tally(batch, reserved_);
    const Loops& loops = loops_for(set_, batch.type);
    const auto op = static_cast<std::size_t>(batch.op);
    for (const KernelJob& job : batch.jobs) {
      std::byte* const reals = memory_.get() + job.result;
      for (std::uint32_t operand = 0; operand < job.operand_count; ++operand) {
        const std::byte* const in = memory_.get() + batch.operands[job.first_operand + operand];
        loops.tally[op](reals, in, job.elements, operand == 0);
        if (loops.tally_integers[op] != nullptr)
          loops.tally_integers[op](reals + (job.elements * sizeof(double)), in, job.elements,
                                   operand == 0);
      }
    }
  }

 private:
  InstructionSet set_;
  AlignedMemory memory_ = allocate_aligned(0);
  std::size_t reserved_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(InstructionSet set) {
  return std::make_unique<CpuBackend>(set);
}

}  // namespace collsim
