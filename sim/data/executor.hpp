#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "kernels/backend.hpp"
#include "sim/data/check_result.hpp"
#include "sim/data/tracer.hpp"

namespace collsim {

Operator operator_of(Reduction reduction);

/// Runs recipes on real numbers, through the kernels. It gathers many, so that all reductions of
/// one depth are one launch.
class Executor {
 public:
  /// Adds its findings to `result`, and the outputs too if `result` has room for them.
  Executor(const Collective& collective, Scaling mean_scaling, std::uint64_t seed, Backend& backend,
           CheckResult& result);

  /// Both throw WrongSchedule if a result that cannot have rounded is wrong, or if another
  /// backend differs from the CPU.
  void add(const Recipe& recipe);
  void finish();

 private:
  /// Some of a recipe's elements, with a place in memory for each of its slots.
  struct Portion {
    Range elements;
    std::size_t base = 0;
    std::size_t stride = 0;
    std::vector<std::pair<Rank, Slot>> inputs;
    std::vector<Recipe::Output> outputs;

    [[nodiscard]] std::size_t place(Slot slot) const { return base + slot * stride; }
  };

  void stage(const Recipe& recipe, Range elements);
  void add_job(std::size_t depth, const Portion& portion, Slot result,
               std::span<const Slot> operands, KernelJob job);
  void run_jobs(Backend& backend, std::vector<std::byte>& memory_after) const;
  void judge(const Portion& portion);
  void keep(const Portion& portion, const Recipe::Output& output);

  const Collective& collective_;
  Scaling scaling_;
  std::uint64_t seed_;
  Backend& backend_;
  std::unique_ptr<Backend> witness_;  // the CPU, whose bits any other backend must match
  CheckResult& result_;
  std::size_t width_;

  std::vector<Portion> portions_;
  std::vector<std::byte> before_;  // the backend's memory
  std::vector<std::byte> after_;
  std::vector<std::byte> witnessed_;
  std::vector<std::vector<KernelJob>> jobs_;  // by depth
  std::vector<std::vector<std::size_t>> operands_;
};

}  // namespace collsim
