#include "sim/data/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

#include "sim/data/tensors.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {
namespace {

/// The reduction of a run of elements, worked out plainly and without the kernels' arithmetic.
class Reference {
 public:
  Reference(const Collective& collective, std::size_t elements);

  void include(const std::byte* input);

  /// Whether `result` is right, for the reductions that do not round: those of integers, and
  /// minima and maxima. Any result of the others is admitted.
  [[nodiscard]] bool admits(const std::byte* result) const;
  /// Whether two results have the same values, counting all NaNs as one.
  [[nodiscard]] bool alike(const std::byte* a, const std::byte* b) const;

  /// The largest, against float64.
  [[nodiscard]] double relative_error(const std::byte* result) const;

 private:
  [[nodiscard]] std::vector<double> decoded(const std::byte* elements) const;
  [[nodiscard]] std::uint64_t integer_at(const std::byte* elements, std::size_t index) const;
  [[nodiscard]] std::uint64_t wrapped(std::uint64_t bits) const;
  [[nodiscard]] std::uint64_t combined(std::uint64_t a, std::uint64_t b) const;

  DataType type_;
  Reduction reduction_;
  std::int64_t inputs_ = 0;
  std::vector<double> reals_;
  std::vector<std::uint64_t> integers_;  // sign-extended where the type has a sign
};

double combined_reals(Reduction reduction, double a, double b) {
  switch (reduction) {
    case Reduction::prod: return a * b;
    case Reduction::min: return std::fmin(a, b);
    case Reduction::max: return std::fmax(a, b);
    default: return a + b;
  }
}

bool same_real(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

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
