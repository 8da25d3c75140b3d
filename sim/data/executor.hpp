#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "sim/data/check_result.hpp"
#include "sim/data/tracer.hpp"

namespace collsim {

Operator operator_of(Reduction reduction);

/// Runs recipes on real numbers, through the kernels. It gathers many, so that all reductions of
/// one depth are one launch. Only the outputs and their reference leave the backend.
class Executor {
 public:
  using OnOutput = std::function<void(Range elements, const Recipe::Output& output,
                                      std::span<const std::byte> values)>;

  Executor(const Collective& collective, Scaling mean_scaling, std::uint64_t seed, Backend& backend,
           OnOutput on_output = {});

  /// Both throw WrongSchedule if a result that cannot have rounded is wrong.
  void add(const Recipe& recipe);
  void finish();

  /// Of all that has finished.
  [[nodiscard]] const Rounding& rounding() const { return rounding_; }
  [[nodiscard]] std::int64_t elements() const { return elements_; }

 private:
  /// Some of a recipe's elements, with a place in memory for each of its slots.
  struct Portion {
    Range elements;
    std::size_t exact = 0;  // the place of its tally
    std::size_t base = 0;
    std::size_t stride = 0;
    std::vector<Recipe::Output> outputs;
    bool is_corrupted = false;

    [[nodiscard]] std::size_t place(Slot slot) const { return base + slot * stride; }
  };

  /// What runs at once, and the bits that flip after it.
  struct Launch {
    std::vector<KernelJob> jobs;
    std::vector<std::size_t> operands;
    std::vector<std::pair<std::size_t, std::uint64_t>> flips;

    void add(const Portion& portion, std::size_t result, std::span<const Slot> slots,
             KernelJob job);
  };

  void stage(const Recipe& recipe, Range elements);
  void stage_input(Rank rank, Range elements, std::size_t place);
  Launch& at_depth(std::size_t depth);
  void flip_after(const Launch& launch);
  void judge(const Portion& portion);

  const Collective& collective_;
  Scaling scaling_;
  std::uint64_t seed_;
  Backend& backend_;
  OnOutput on_output_;
  std::size_t width_;

  std::size_t used_ = 0;  // of the backend's memory
  std::vector<Portion> portions_;
  std::vector<DrawJob> draws_;
  std::vector<std::pair<std::size_t, std::span<const std::byte>>> listed_;
  Launch tallies_;
  std::vector<Launch> launches_;  // by depth
  Rounding rounding_;
  std::int64_t elements_ = 0;
};

}  // namespace collsim
