#include "sim/data/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "sim/data/reference.hpp"
#include "sim/data/tensors.hpp"
#include "sim/data/tracer.hpp"

namespace collsim {
namespace {

constexpr Bytes batch_memory = 8_MiB;
constexpr std::int64_t vector_bytes = 16;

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
                   Backend& backend, CheckResult& result)
    : collective_{collective},
      scaling_{reduces(collective.op) && collective.reduction == Reduction::mean ? mean_scaling
                                                                                 : Scaling::none},
      seed_{seed},
      backend_{backend},
      witness_{backend.name() == "cpu" ? nullptr : make_backend(BackendChoice::cpu)},
      result_{result},
      width_(width_of(collective.type)) {}

void Executor::add(const Recipe& recipe) {
  const auto slots = static_cast<std::int64_t>(recipe.steps.size());
  const std::int64_t length = std::max(batch_memory.count / slots, vector_bytes) / width_;
  for (std::int64_t index = 0; index * length < recipe.elements.size(); ++index) {
    stage(recipe, recipe.elements.slice(index, length));
    if (std::ssize(before_) >= batch_memory.count) finish();
  }
}

void Executor::add_job(std::size_t depth, const Portion& portion, Slot result,
                       std::span<const Slot> operands, KernelJob job) {
  jobs_.resize(std::max(jobs_.size(), depth + 1));
  operands_.resize(jobs_.size());
  job.result = portion.place(result);
  job.first_operand = static_cast<std::uint32_t>(operands_[depth].size());
  job.operand_count = static_cast<std::uint32_t>(operands.size());
  job.elements = portion.elements.size();
  jobs_[depth].push_back(job);
  for (const Slot operand : operands) operands_[depth].push_back(portion.place(operand));
}

void Executor::stage(const Recipe& recipe, Range elements) {
  Portion& portion = portions_.emplace_back(Portion{
      .elements = elements,
      .base = before_.size(),
      .stride = std::size_t(ceil_div(elements.size() * width_, vector_bytes) * vector_bytes),
      .outputs = recipe.outputs});
  auto slots = static_cast<Slot>(recipe.steps.size());
  before_.resize(portion.place(slots));
  for (Slot slot = 0; slot < recipe.steps.size(); ++slot) {
    const Recipe::Step& step = recipe.steps[slot];
    if (!step.input) {
      add_job(step.depth, portion, slot, recipe.operands[slot], {.accumulator = step.accumulator});
      continue;
    }
    write_input(collective_, seed_, *step.input, elements, &before_[portion.place(slot)]);
    portion.inputs.emplace_back(*step.input, slot);
    if (scaling_ == Scaling::reciprocal)
      add_job(0, portion, slot, {&slot, 1}, {.scaling = scaling_});
  }
  if (scaling_ != Scaling::divide) return;

  std::map<Slot, Slot> quotients;
  for (Recipe::Output& output : portion.outputs) {
    const auto [quotient, is_new] = quotients.try_emplace(output.slot, slots);
    if (is_new) {
      add_job(recipe.steps[output.slot].depth + 1, portion, slots++, {&output.slot, 1},
              {.scaling = scaling_});
    }
    output.slot = quotient->second;
  }
  before_.resize(portion.place(slots));
}

void Executor::run_jobs(Backend& backend, std::vector<std::byte>& memory_after) const {
  backend.reserve(before_.size());
  backend.write(0, before_);
  for (std::size_t depth = 0; depth < jobs_.size(); ++depth) {
    if (jobs_[depth].empty()) continue;
    backend.run({collective_.type, operator_of(collective_.reduction), collective_.rank_count(),
                 jobs_[depth], operands_[depth]});
  }
  memory_after.resize(before_.size());
  backend.read(0, memory_after);
}

void Executor::finish() {
  if (portions_.empty()) return;
  run_jobs(backend_, after_);
  if (witness_) run_jobs(*witness_, witnessed_);
  for (auto& jobs : jobs_) jobs.clear();
  for (auto& operands : operands_) operands.clear();
  for (const Portion& portion : portions_) judge(portion);
  portions_.clear();
  before_.clear();
}

void Executor::judge(const Portion& portion) {
  const std::size_t length = portion.elements.size();
  Reference reference{collective_, reduces(collective_.op) ? length : 0};
  if (reduces(collective_.op)) {
    for (const auto& [rank, slot] : portion.inputs)
      reference.include(&before_[portion.place(slot)]);
  }
  std::optional<Slot> judged;
  for (const Recipe::Output& output : portion.outputs) {
    result_.elements += portion.elements.size();
    if (!result_.outputs.empty()) keep(portion, output);
    if (std::exchange(judged, output.slot) == output.slot) continue;

    const std::size_t place = portion.place(output.slot);
    const bool right = output.origin
                           ? std::memcmp(&after_[place], &before_[place], length * width_) == 0
                           : reference.admits(&after_[place]);
    if (!right || (witness_ && !reference.alike(&after_[place], &witnessed_[place]))) {
      throw WrongSchedule{fmt::format("{}: the {} backend gave a wrong value",
                                      name_chunk(collective_, output.rank, portion.elements),
                                      backend_.name())};
    }
    result_.max_relative_error =
        std::max(result_.max_relative_error, reference.relative_error(&after_[place]));
  }
}

void Executor::keep(const Portion& portion, const Recipe::Output& output) {
  const std::byte* value = &after_[portion.place(output.slot)];
  for (std::int64_t element = portion.elements.begin; element < portion.elements.end; ++element) {
    const std::int64_t index = output_index(collective_, output.rank, output.origin, element);
    std::memcpy(&result_.outputs[output.rank][index * width_], value, width_);
    value += width_;
  }
}

}  // namespace collsim
