#include "sim/data/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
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

double inputs_of(const Collective& collective) {
  return 1.0 * collective.count * collective.rank_count();
}

/// Who brings numbers of their own will wait a second for all of them.
bool is_quick(const Schedule& schedule, const Collective& collective) {
  const double patience = collective.data.kind >= InputData::Kind::listed ? 128 : 1;
  return inputs_of(collective) <= patience * quick_elements &&
         schedule.messages() <= patience * quick_messages;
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
void sample(const Collective& collective, std::uint64_t seed, std::span<const ElementFlip> flips,
            const Check& check) {
  const std::int64_t length =
      std::clamp<std::int64_t>(sample_work / 8 / collective.rank_count(), 1, longest_probe);
  std::map<std::int64_t, std::int64_t> begin_by_end{{Slicing::whole, collective.count}};
  std::int64_t work = 0;
  for (std::int64_t probe = -std::ssize(flips); probe < most_probes; ++probe) {
    if (probe >= fewest_probes && work > sample_work) return;
    const std::int64_t start =
        probe < 0 ? flips[-1 - probe].element : probe_start(collective, seed, probe);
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

void make_room_for_outputs(const Collective& collective, std::int64_t most, CheckResult& result) {
  if (result.total_elements > most) {
    throw InvalidConfig{"collective.size",
                        fmt::format("the results have {} elements, and at most {} can be shown",
                                    result.total_elements, most),
                        "use a smaller size, or leave out --show-data and --outputs"};
  }
  for (Rank rank = 0; rank < collective.rank_count(); ++rank)
    result.outputs.emplace_back(output_length(collective, rank) * width_of(collective.type));
}

class DataCheck {
 public:
  DataCheck(const Schedule& schedule, const Collective& collective, const CheckOptions& options,
            std::uint64_t seed, Meter meter, std::span<const ElementFlip> flips)
      : schedule_{schedule},
        collective_{collective},
        options_{options},
        seed_{seed},
        meter_{meter},
        flips_{flips},
        is_full_{options.keep_outputs || options.mode == CheckMode::full || collective.count == 0 ||
                 (options.mode == CheckMode::automatic && is_quick(schedule, collective))} {}

  /// Starting a GPU takes about as long as a core needs for this many inputs.
  [[nodiscard]] bool gains_from_a_gpu() const {
    constexpr double inputs_in_a_start = 5e8;
    return is_full_ && reduces(collective_.op) && !collective_.data.listed &&
           inputs_of(collective_) > inputs_in_a_start * options_.threads;
  }

  CheckResult on(BackendChoice choice) {
    const auto backend = options_.open_backend(choice);
    result_ = {.status = CheckResult::Status::pass,
               .backend = std::string{backend->name()},
               .total_elements = total_outputs(collective_)};
    if (options_.keep_outputs) make_room_for_outputs(collective_, options_.most_kept, result_);
    try {
      if (backend->name() != "cpu") cross_check(*backend);
      is_full_ ? check_all(*backend) : check_sample(*backend);
      if (!flips_.empty()) find_corruption(*backend);
    } catch (const WrongSchedule& wrong) {
      result_.status = CheckResult::Status::fail;
      result_.failure = wrong.what();
    }
    return std::move(result_);
  }

 private:
  struct Findings {
    Rounding rounding;
    std::int64_t elements = 0;
  };

  /// `choose` is given what checks the start of a range, and returns its recipe.
  template <class Choose>
  Findings check(Backend& backend, std::span<const ElementFlip> flips, Executor::OnOutput on_output,
                 const Choose& choose) const {
    Tracer tracer{schedule_, collective_, flips};
    Executor executor{collective_, schedule_.mean_scaling, seed_, backend, std::move(on_output)};
    choose([&](Range elements) {
      Recipe recipe = tracer.trace(elements);
      prove(recipe, collective_);
      executor.add(recipe);
      meter_.advance(1.0 * recipe.elements.size() / collective_.count);
      return recipe;
    });
    executor.finish();
    return {executor.rounding(), executor.elements()};
  }

  Findings check_range(Backend& backend, std::span<const ElementFlip> flips,
                       Executor::OnOutput on_output, Range rest) const {
    return check(backend, flips, std::move(on_output), [&](const auto& check_start) {
      while (rest.size() > 0) rest.begin = check_start(rest).elements.end;
    });
  }

  void take(const Findings& findings) {
    result_.rounding.add(findings.rounding);
    result_.elements += findings.elements;
  }

  void check_sample(Backend& backend) {
    take(check(backend, flips_, {},
               [&](const auto& check_start) { sample(collective_, seed_, flips_, check_start); }));
  }

  // The parts do not depend on the number of threads, and so neither do the sums.
  void check_all(Backend& backend) {
    const std::int64_t parts =
        backend.name() == "cpu"
            ? std::clamp<std::int64_t>(std::llround(inputs_of(collective_) / quick_elements / 4), 1,
                                       64)
            : 1;
    const std::size_t width = width_of(collective_.type);
    const auto keep = [&](Range elements, const Recipe::Output& output,
                          std::span<const std::byte> values) {
      for (std::int64_t at = 0; at < elements.size() && options_.keep_outputs; ++at) {
        const std::int64_t index =
            output_index(collective_, output.rank, output.origin, elements.begin + at);
        std::ranges::copy(values.subspan(at * width, width),
                          &result_.outputs[output.rank][index * width]);
      }
    };
    std::vector<Findings> findings(parts);
    const std::int64_t threads = std::min<std::int64_t>(options_.threads, parts);
    const auto work = [&](std::int64_t thread, Backend& own) {
      for (std::int64_t part = thread; part < parts; part += threads)
        findings[part] = check_range(own, flips_, keep, collective_.elements().share(part, parts));
    };
    std::vector<std::future<void>> helpers;
    for (std::int64_t thread = 1; thread < threads; ++thread)
      helpers.push_back(std::async(std::launch::async, [&work, thread] {
        work(thread, *make_backend(BackendChoice::cpu));
      }));
    work(0, backend);
    for (std::future<void>& helper : helpers) helper.get();
    for (const Findings& some : findings) take(some);
  }

  /// Any other backend must give the CPU's bits.
  void cross_check(Backend& backend) const {
    const auto digest_on = [&](Backend& one) {
      return check(one, {}, {},
                   [&](const auto& check_start) {
                     if (collective_.count > 0) sample(collective_, seed_, {}, check_start);
                   })
          .rounding.digest;
    };
    if (digest_on(backend) != digest_on(*make_backend(BackendChoice::cpu)))
      throw WrongSchedule{
          fmt::format("the {} backend gave other values than the CPU", backend.name())};
  }

  void find_corruption(Backend& backend) {
    using Outputs = std::map<std::pair<std::optional<Rank>, Rank>,
                             std::vector<std::byte>>;  // by origin and rank
    const auto outputs_at = [&](std::int64_t element, std::span<const ElementFlip> flips) {
      Outputs outputs;
      check_range(backend, flips,
                  [&](Range, const Recipe::Output& output, std::span<const std::byte> value) {
                    outputs[{output.origin, output.rank}].assign(value.begin(), value.end());
                  },
                  {element, element + 1});
      return outputs;
    };
    Corruption& corruption = result_.corrupted.emplace();
    for (std::set<std::int64_t> seen; const ElementFlip& flip : flips_) {
      if (!seen.insert(flip.element).second) continue;
      const Outputs sound = outputs_at(flip.element, {});
      std::map<std::optional<Rank>, std::vector<std::byte>> firsts;
      for (const auto& [place, value] : outputs_at(flip.element, flips_)) {
        corruption.ranks_agree =
            firsts.try_emplace(place.first, value).first->second == value && corruption.ranks_agree;
        if (value == sound.at(place)) continue;
        corruption.ranks.insert(place.second);
        ++corruption.elements;
      }
    }
  }

  const Schedule& schedule_;
  const Collective& collective_;
  const CheckOptions& options_;
  std::uint64_t seed_;
  Meter meter_;
  std::span<const ElementFlip> flips_;
  bool is_full_;
  CheckResult result_;
};

}  // namespace

CheckResult check_data(const Schedule& schedule, const Collective& collective,
                       const CheckOptions& options, std::uint64_t seed, Meter meter,
                       std::span<const ElementFlip> flips) {
  if (options.mode == CheckMode::off && !options.keep_outputs) return {};
  DataCheck check{schedule, collective, options, seed, meter, flips};
  if (options.backend != BackendChoice::automatic) return check.on(options.backend);
  try {
    return check.on(check.gains_from_a_gpu() ? BackendChoice::automatic : BackendChoice::cpu);
  } catch (const BackendUnavailable& failure) {
    CheckResult result = check.on(BackendChoice::cpu);
    result.fallback = failure.what();
    return result;
  }
}

}  // namespace collsim
