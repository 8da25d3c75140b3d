#include "sim/studies/fleet/campaign.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <set>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// A fault that one run does not see whole. It acts in the campaign, when it says.
struct LongFault {
  Window window;
  Faults lasting;  // without its window and its pauses
  Pauses pauses;
  std::vector<VertexId> paused;  // none for any
  double pausers = 1;            // that pause each at its own moment
};

/// Takes them out of `faults`.
std::vector<LongFault> long_faults_of(Faults& faults, Seconds one_run) {
  std::vector<LongFault> taken;
  const auto is_long = [&](const Window& window) {
    return !window.is_for_ever() && Seconds{window.every} > one_run / 2;
  };
  std::erase_if(faults.ranks, [&](RankFault fault) {
    const bool pauses = !fault.pauses.length.is_zero();
    if (!is_long(fault.window) && !(pauses && Seconds{fault.pauses.every} > one_run / 2))
      return false;
    LongFault& one = taken.emplace_back(LongFault{
        std::exchange(fault.window, {}), {}, std::exchange(fault.pauses, {}), fault.gpus});
    if (one.pauses.at_random) one.pausers = std::max<double>(fault.gpus.size(), fault.picks);
    if (!fault.cause().empty()) one.lasting.ranks = {fault};
    return true;
  });
  for (LinkFault fault : faults.links) {
    if (const Window window = std::exchange(fault.window, {}); is_long(window))
      taken.push_back({window, {.links = {fault}}});
  }
  for (Traffic flows : faults.traffic) {
    if (const Window window = std::exchange(flows.window, {}); is_long(window))
      taken.push_back({window, {.traffic = {flows}}});
  }
  std::erase_if(faults.links, [&](const LinkFault& fault) { return is_long(fault.window); });
  std::erase_if(faults.traffic, [&](const Traffic& flows) { return is_long(flows.window); });
  return taken;
}

Seconds long_time(Duration time) { return time == never ? Seconds::max() : Seconds{time}; }

/// One that repeats within hours acts by its mean.
Spell spell_of(std::uint32_t job, const Window& window, double stretch) {
  const Spell spell{job, window.start, long_time(window.duration),
                    window.every == never ? Seconds{} : Seconds{window.every}, stretch};
  if (window.every == never || spell.every > std::chrono::hours{6}) return spell;
  return {job,
          spell.start,
          Seconds::max(),
          {},
          1 / (1 - spell.duration / spell.every * (1 - 1 / stretch))};
}

// Pauses of n GPUs that fall within one step, or overlap, cost only one. With w the longer of a
// step and a pause, the job stands for the share (pause / w) (1 - (1 - w / every)^n).
Spell pausing(std::uint32_t job, const LongFault& fault, Seconds step) {
  const Seconds pause = fault.pauses.length.mean;
  if (fault.pauses.every == never) return {job, fault.window.start, pause, {}, standstill};
  const Seconds every = fault.pauses.every;
  const Seconds span = std::min(std::max(step, pause), every);
  const double share = pause / span * (1 - std::pow(1 - span / every, fault.pausers));
  return {job,
          fault.window.start,
          long_time(fault.window.duration),
          {},
          1 / std::max(1 - share, 1 / standstill)};
}

std::vector<Slice> slices_of(const Job& job, const Cluster& cluster) {
  std::map<std::uint32_t, std::int32_t> gpus;
  for (const VertexId gpu : std::set(job.gpus.begin(), job.gpus.end()))
    ++gpus[cluster.node_of[gpu]];
  std::vector<Slice> slices;
  slices.reserve(gpus.size());
  for (const auto& [node, count] : gpus) slices.push_back({node, count});
  return slices;
}

CampaignResult sampled(const Months& months, std::uint64_t seed, Meter meter) {
  // The mean then errs by about 0.1%.
  constexpr double events_in_all = 1e6;
  const Hardships& hardships = months.hardships;
  const bool is_random = std::ranges::max(hardships.failures_per_s) > 0;
  CampaignResult result{.has_fabric_failures =
                            hardships.failures_per_s[std::size_t(Part::link)] +
                                hardships.failures_per_s[std::size_t(Part::network_switch)] >
                            0};
  std::vector<Seconds> times;
  for (double events = 0;
       times.empty() || (is_random && (times.size() < 21 || events < events_in_all));) {
    const MonthsResult one = run_months(months, hash_of(seed, times.size()), meter.part(0));
    const JobStory& last = *std::ranges::max_element(one.jobs, {}, &JobStory::end);
    times.push_back(one.end);
    result.ledger.add(last.ledger, 1);
    std::ranges::transform(result.interruptions, last.interruptions, result.interruptions.begin(),
                           std::plus{});
    result.checkpoint_interval = last.checkpoint_interval;
    events += one.events + months.plan.gpus.size() / 10.0 + 10;
  }
  std::ranges::sort(times);
  result.time = std::reduce(times.begin(), times.end()) / times.size();
  for (std::size_t percent = 0; percent <= 100; ++percent)
    result.percentiles.push_back(times[(times.size() - 1) * percent / 100]);
  for (double& count : result.interruptions) count /= times.size();
  for (Seconds& time : result.ledger.times) time /= times.size();
  return result;
}

}  // namespace

CampaignResult simulate_campaign(const Scenario& scenario, const TimedJobs& one_run,
                                 const JobsTimer& timer, Meter meter) {
  const Campaign& campaign = *scenario.campaign;
  Scenario steady = scenario;
  const std::vector<LongFault> long_faults =
      long_faults_of(steady.faults, std::ranges::max(one_run.times));
  const std::optional<TimedJobs> known = long_faults.empty() ? one_run : timer(steady);
  const FloorPlan plan{*scenario.cluster};
  std::deque<Pace> paces;
  Months months{
      .plan = plan,
      .hardships = campaign,
      .place = [&](const SubmittedJob& job,
                   std::span<const Slice> /*slices*/) { return Placed{1, &paces[job.kind]}; },
      .awaited = campaign.awaited};
  for (const Job& job : scenario.workload.jobs) {
    const auto number = static_cast<std::uint32_t>(paces.size());
    Pace& pace = paces.emplace_back(steady, number, timer, known);
    // A neighbour keeps its nodes for as long as the awaited job's work could take.
    const Seconds work = known->times[campaign.awaited.value_or(number)] * campaign.runs *
                         (campaign.awaited.value_or(number) == number ? 1 : 2);
    months.jobs.push_back(
        {.work = work, .demand = {static_cast<std::int32_t>(job.gpus.size())}, .kind = number});
    months.pinned.push_back(slices_of(job, *scenario.cluster));
    for (const LongFault& fault : long_faults) {
      if (!fault.lasting.empty())
        months.spells.push_back(spell_of(number, fault.window, pace.with(fault.lasting)));
      if (!fault.pauses.length.is_zero() &&
          (fault.paused.empty() ||
           std::ranges::find_first_of(fault.paused, job.gpus) != fault.paused.end()))
        months.spells.push_back(pausing(number, fault, pace.time() / scenario.workload.iterations));
    }
  }
  return sampled(months, scenario.seed, meter);
}

}  // namespace collsim
