#include "sim/data/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "sim/data/judge.hpp"
#include "sim/data/tensors.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

constexpr std::int64_t vector_bytes = 16;

std::size_t in_whole_vectors(std::int64_t bytes) {
  return ceil_div(bytes, vector_bytes) * vector_bytes;
}

}  // namespace

Operator operator_of(Reduction reduction) {
  switch (reduction) {
    case Reduction::prod: return Operator::prod;
    case Reduction::min: return Operator::min;
    case Reduction::max: return Operator::max;
    default: return Operator::sum;
  }
}

Executor::Executor(const Collective& collective, Scaling mean_scaling, std::uint64_t seed,
                   Backend& backend, OnOutput on_output)
    : collective_{collective},
      scaling_{reduces(collective.op) && collective.reduction == Reduction::mean ? mean_scaling
                                                                                 : Scaling::none},
      seed_{seed},
      backend_{backend},
      on_output_{std::move(on_output)},
      width_(width_of(collective.type)) {}

void Executor::add(const Recipe& recipe) {
  const std::size_t slot_bytes =
      backend_.batch_bytes() / (recipe.steps.size() + tally_bytes / width_);
  const std::int64_t length = std::max<std::int64_t>(slot_bytes, vector_bytes) / width_;
  for (std::int64_t index = 0; index * length < recipe.elements.size(); ++index) {
    stage(recipe, recipe.elements.slice(index, length));
    if (2 * used_ >= backend_.batch_bytes()) finish();
  }
}

void Executor::Launch::add(const Portion& portion, std::size_t result, std::span<const Slot> slots,
                           KernelJob job) {
  job.result = result;
  job.first_operand = static_cast<std::uint32_t>(operands.size());
  job.operand_count = static_cast<std::uint32_t>(slots.size());
  job.elements = portion.elements.size();
  jobs.push_back(job);
  for (const Slot slot : slots) operands.push_back(portion.place(slot));
}

Executor::Launch& Executor::at_depth(std::size_t depth) {
  launches_.resize(std::max(launches_.size(), depth + 1));
  return launches_[depth];
}

void Executor::stage_input(Rank rank, Range elements, std::size_t place) {
  while (elements.size() > 0) {
    const DrawJob job = input_run(collective_, seed_, rank, elements, place);
    if (collective_.data.kind == InputData::Kind::listed) {
      listed_.emplace_back(place, std::span{(*collective_.data.listed)[rank]}.subspan(
                                      job.first * width_, job.elements * width_));
    } else {
      draws_.push_back(job);
    }
    elements.begin += static_cast<std::int64_t>(job.elements);
    place += job.elements * width_;
  }
}

void Executor::stage(const Recipe& recipe, Range elements) {
  Portion& portion =
      portions_.emplace_back(Portion{.elements = elements,
                                     .exact = used_,
                                     .base = used_ + elements.size() * tally_bytes,
                                     .stride = in_whole_vectors(elements.size() * width_),
                                     .outputs = recipe.outputs});
  std::vector<Slot> inputs;
  for (Slot slot = 0; slot < recipe.steps.size(); ++slot) {
    const Recipe::Step& step = recipe.steps[slot];
    if (step.input) {
      stage_input(*step.input, elements, portion.place(slot));
      inputs.push_back(slot);
      if (scaling_ == Scaling::reciprocal)
        at_depth(0).add(portion, portion.place(slot), {&slot, 1}, {.scaling = scaling_});
    } else {
      at_depth(step.depth)
          .add(portion, portion.place(slot), recipe.operands[slot],
               {.accumulator = std::max(step.accumulator, collective_.accumulator)});
    }
    if (step.flipped == 0) continue;
    portion.is_corrupted = true;
    (step.input ? tallies_ : at_depth(step.depth))
        .flips.emplace_back(portion.place(slot), step.flipped);
  }
  // In the order of ranks, so that the reference does not depend on the algorithm.
  std::ranges::sort(inputs, {}, [&](Slot slot) { return recipe.steps[slot].input; });
  if (reduces(collective_.op)) tallies_.add(portion, portion.exact, inputs, {});

  auto slots = static_cast<Slot>(recipe.steps.size());
  std::map<Slot, Slot> quotients;
  for (Recipe::Output& output :
       scaling_ == Scaling::divide ? std::span{portion.outputs} : std::span<Recipe::Output>{}) {
    const auto [quotient, is_new] = quotients.try_emplace(output.slot, slots);
    if (is_new)
      at_depth(recipe.steps[output.slot].depth + 1)
          .add(portion, portion.place(slots++), {&output.slot, 1}, {.scaling = scaling_});
    output.slot = quotient->second;
  }
  used_ = portion.place(slots);
}

void Executor::flip_after(const Launch& launch) {
  for (const auto& [place, mask] : launch.flips) {
    std::uint64_t bits = 0;
    const auto element = std::as_writable_bytes(std::span{&bits, 1}).first(width_);
    backend_.read(place, element);
    bits ^= mask;
    backend_.write(place, element);
  }
}

void Executor::finish() {
  if (portions_.empty()) return;
  const auto batch_of = [&](const Launch& launch) {
    return Batch{collective_.type, operator_of(collective_.reduction), collective_.rank_count(),
                 launch.jobs, launch.operands};
  };
  backend_.reserve(std::exchange(used_, 0));
  backend_.draw(collective_.type, law_of(collective_), std::exchange(draws_, {}));
  for (const auto& [place, bytes] : std::exchange(listed_, {})) backend_.write(place, bytes);
  backend_.tally(batch_of(tallies_));
  flip_after(std::exchange(tallies_, {}));
  for (const Launch& launch : std::exchange(launches_, {})) {
    if (!launch.jobs.empty()) backend_.run(batch_of(launch));
    flip_after(launch);
  }
  for (const Portion& portion : std::exchange(portions_, {})) judge(portion);
}

void Executor::judge(const Portion& portion) {
  const std::size_t length = portion.elements.size();
  std::vector<double> reals(reduces(collective_.op) ? length : 0);
  std::vector<std::uint64_t> integers(is_integer(collective_.type) ? reals.size() : 0);
  if (!reals.empty()) backend_.read(portion.exact, std::as_writable_bytes(std::span{reals}));
  if (!integers.empty())
    backend_.read(portion.exact + length * sizeof(double),
                  std::as_writable_bytes(std::span{integers}));

  std::vector<std::byte> values(length * width_);
  std::optional<Slot> judged;
  Rounding of_slot;
  for (const Recipe::Output& output : portion.outputs) {
    if (std::exchange(judged, output.slot) != output.slot) {
      backend_.read(portion.place(output.slot), values);
      if (!portion.is_corrupted && !is_admissible(collective_, values, {reals, integers})) {
        throw WrongSchedule{fmt::format("{}: the {} backend gave a wrong value",
                                        name_chunk(collective_, output.rank, portion.elements),
                                        backend_.name())};
      }
      of_slot = rounding_of(collective_, portion.elements.begin, values, {reals, integers});
    }
    // The digest is linear in the elements' own, so it does not depend on how they are cut.
    Rounding of_rank = of_slot;
    of_rank.digest *= hash_of(output.rank, output.origin.value_or(0)) | 1U;
    rounding_.add(of_rank);
    elements_ += portion.elements.size();
    if (on_output_) on_output_(portion.elements, output, values);
  }
}

}  // namespace collsim
