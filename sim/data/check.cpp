#include "sim/data/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "sim/data/executor.hpp"
#include "sim/data/tensors.hpp"
#include "sim/data/tracer.hpp"
#include "sim/engine/draws.hpp"
#include "topologies/hash.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

// Each rank's input stands for a random 64-bit number, and a reduction for their sum. A wrong set
// of inputs has the right sum once in 2^64 times. Only on failure are the inputs counted.

std::string what_is_wrong(const Recipe& recipe, const Recipe::Output& output, Rank ranks) {
  std::vector<std::uint64_t> uses(output.slot + 1);
  std::vector<std::uint64_t> counted(ranks);
  uses.back() = 1;
  for (Slot slot = output.slot + 1; slot-- > 0;) {
    if (const auto input = recipe.steps[slot].input) counted[*input] += uses[slot];
    for (const Slot operand : recipe.operands[slot]) uses[operand] += uses[slot];
  }
  Rank rank = 0;
  const auto wanted = [&] { return output.origin.value_or(rank) == rank ? 1U : 0U; };
  while (counted.at(rank) == wanted()) ++rank;
  if (counted[rank] == 0) return fmt::format("the input of rank {} is missing", rank);
  if (wanted() == 0) return fmt::format("it holds the input of rank {}, and should not", rank);
  return fmt::format("the input of rank {} is counted {} times", rank, counted[rank]);
}

/// Proves that each output of a recipe is made of exactly the right inputs, once each, whatever
/// their values. Throws WrongSchedule.
void prove(const Recipe& recipe, const Collective& collective) {
  std::vector<std::uint64_t> sums(recipe.steps.size());
  for (Slot slot = 0; slot < sums.size(); ++slot) {
    if (const auto input = recipe.steps[slot].input) sums[slot] = hash_of(*input);
    for (const Slot operand : recipe.operands[slot]) sums[slot] += sums[operand];
  }
  std::uint64_t everyone = 0;
  if (reduces(collective.op)) {
    for (Rank rank = 0; rank < collective.rank_count(); ++rank) everyone += hash_of(rank);
  }
  for (const Recipe::Output& output : recipe.outputs) {
    if (sums[output.slot] == (output.origin ? hash_of(*output.origin) : everyone)) continue;
    throw WrongSchedule{fmt::format("{}: {}", name_chunk(collective, output.rank, recipe.elements),
                                    what_is_wrong(recipe, output, collective.rank_count()))};
  }
}

// What takes some hundredths of a second.
constexpr double quick_elements = 1 << 21;
constexpr std::int64_t quick_messages = 100'000;
constexpr std::int64_t sample_work = 500'000;

constexpr std::int64_t fewest_probes = 3;
constexpr std::int64_t most_probes = 256;
constexpr std::int64_t longest_probe = 64;
constexpr std::int64_t most_outputs_shown = std::int64_t{1} << 24;

bool is_quick(const Schedule& schedule, const Collective& collective) {
  return static_cast<double>(collective.count) * collective.rank_count() <= quick_elements &&
         schedule.messages() <= quick_messages;
}

/// The ends come first, then the edge between the long blocks and the short, then any element.
std::int64_t probe_start(const Collective& collective, std::uint64_t seed, std::int64_t probe) {
  const std::int64_t remainder = collective.count % collective.rank_count();
  if (probe == 0) return 0;
  if (probe == 1) return collective.count - 1;
  if (probe < 4 && remainder > 0) return collective.block(remainder - 1).end + probe - 3;
  return static_cast<std::int64_t>(Draws{seed, 0}.of(Drawn::sample, probe) % collective.count);
}

/// `check(range)` checks the start of a range, and returns its recipe.
template <class Check>
void sample(const Collective& collective, std::uint64_t seed, const Check& check) {
  const std::int64_t length =
      std::clamp<std::int64_t>(sample_work / 8 / collective.rank_count(), 1, longest_probe);
  std::map<std::int64_t, std::int64_t> begin_by_end{{Slicing::whole, collective.count}};
  std::int64_t work = 0;
  for (std::int64_t probe = 0; probe < most_probes; ++probe) {
    if (probe >= fewest_probes && work > sample_work) return;
    const std::int64_t start = probe_start(collective, seed, probe);
    const std::int64_t next_checked = begin_by_end.upper_bound(start)->second;
    if (next_checked <= start) continue;
    const Recipe recipe = check(Range{start, std::min(start + length, next_checked)});
    begin_by_end.emplace(recipe.elements.end, start);
    work += recipe.work + std::ssize(recipe.steps) * recipe.elements.size() / 4;
  }
}

/// Saturates, as a million ranks of a petabyte each are past 64 bits.
std::int64_t total_outputs(const Collective& collective) {
  std::int64_t total = 0;
  for (Rank rank = 0; rank < collective.rank_count(); ++rank) {
    total += std::min(output_length(collective, rank), Slicing::whole - total);
  }
  return total;
}

void make_room_for_outputs(const Collective& collective, CheckResult& result) {
  if (result.total_elements > most_outputs_shown) {
    throw InvalidConfig{"collective.size",
                        fmt::format("the results have {} elements, and at most {} can be shown",
                                    result.total_elements, most_outputs_shown),
                        "use a smaller size, or leave out --show-data"};
  }
  for (Rank rank = 0; rank < collective.rank_count(); ++rank) {
    result.outputs.emplace_back(output_length(collective, rank) * width_of(collective.type));
  }
}

CheckResult check_on(BackendChoice choice, const Schedule& schedule, const Collective& collective,
                     const CheckOptions& options, std::uint64_t seed, Meter meter) {
  const auto backend = options.open_backend(choice);
  CheckResult result{.status = CheckResult::Status::pass,
                     .backend = std::string{backend->name()},
                     .total_elements = total_outputs(collective)};
  if (options.keep_outputs) make_room_for_outputs(collective, result);

  Tracer tracer{schedule, collective};
  Executor executor{collective, schedule.mean_scaling, seed, *backend, result};
  const auto check = [&](Range elements) {
    Recipe recipe = tracer.trace(elements);
    prove(recipe, collective);
    executor.add(recipe);
    meter.advance(1.0 * recipe.elements.size() / collective.count);
    return recipe;
  };
  const bool full = options.keep_outputs || options.mode == CheckMode::full ||
                    (options.mode == CheckMode::automatic && is_quick(schedule, collective));
  try {
    if (full || collective.count == 0) {
      for (Range rest = collective.elements(); rest.size() > 0;)
        rest.begin = check(rest).elements.end;
    } else {
      sample(collective, seed, check);
    }
    executor.finish();
  } catch (const WrongSchedule& wrong) {
    result.status = CheckResult::Status::fail;
    result.failure = wrong.what();
  }
  return result;
}

}  // namespace

CheckResult check_data(const Schedule& schedule, const Collective& collective,
                       const CheckOptions& options, std::uint64_t seed, Meter meter) {
  if (options.mode == CheckMode::off && !options.keep_outputs) return {};
  try {
    return check_on(options.backend, schedule, collective, options, seed, meter);
  } catch (const BackendUnavailable& failure) {
    if (options.backend != BackendChoice::automatic) throw;
    CheckResult result = check_on(BackendChoice::cpu, schedule, collective, options, seed, meter);
    result.fallback = failure.what();
    return result;
  }
}

}  // namespace collsim
