#include "configs/readers/fleet_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "configs/job_lists/listed_jobs.hpp"
#include "configs/keys/keys.hpp"
#include "configs/readers/campaign_reader.hpp"
#include "configs/readers/jobs_reader.hpp"
#include "configs/values/distributions.hpp"
#include "configs/values/quantities.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

constexpr double most_fleet_jobs = 10e6;

/// Gives a job's duration at each quantile.
std::function<Seconds(double)> read_durations(const Field& field) {
  if (field.is_scalar()) return [time = read_span(field)](double) { return time; };
  // A tail may reach past what the engine's clock can count.
  Distribution small = read_delay(field);
  const int scale = small.samples ? 1 : 1000;
  small.mean /= scale;
  small.spread /= scale;
  return [=](double quantile) { return Seconds{small.quantile(quantile)} * scale; };
}

class FleetReader {
 public:
  FleetReader(const Field& field, Scenario site, ParseContext& context)
      : section_{field, keys::fleet}, context_{context}, fleet_{std::move(site)} {
    fleet_.plan = std::make_shared<const FloorPlan>(*fleet_.site.cluster);
    if (const auto rule = section_.find("placement"))
      fleet_.rule = read_choice<NodeRule>(*rule, node_rule_names);
    if (const auto scheduler = section_.find("scheduler"))
      fleet_.backfill = read_choice<Backfill>(*scheduler, backfill_names,
                                              {{"fifo", "fcfs"}, {"backfill", "conservative"}});
  }

  Fleet read() && {
    const Field jobs = section_.need("jobs", "jobs.csv");
    if (jobs.tree()->find("base64") != nullptr) {
      add_listed(read_embedded_file(jobs));
    } else {
      for (const Field& item : jobs.items()) add_kind({item, keys::fleet_job});
    }
    if (!has_arrivals_) context_.warn_unused(section_, "duration", "where no job has 'per_day'");
    if (fleet_.jobs.empty())
      jobs.refuse("no job arrives", "list some, or raise 'per_day' or the fleet's 'duration'");
    std::ranges::stable_sort(fleet_.jobs, {}, &SubmittedJob::submit);
    return std::move(fleet_);
  }

 private:
  [[nodiscard]] std::int32_t gpus_of(std::int64_t count, bool counts_nodes) const {
    return static_cast<std::int32_t>(
        std::min<std::int64_t>(count * (counts_nodes ? fleet_.plan->gpus.front() : 1), 1 << 30));
  }

  /// Where it goes on the empty cluster.
  const std::vector<Slice>& best_place(Demand demand, const Location& where,
                                       const std::string& job) {
    const auto [entry, is_new] = best_places_.try_emplace({demand.gpus, demand.segment});
    const std::int64_t all = fleet_.site.cluster->gpus();
    if (is_new && demand.gpus <= all)
      entry->second =
          choose_nodes(*fleet_.plan, fleet_.rule == NodeRule::any ? NodeRule::tree : fleet_.rule,
                       demand, fleet_.plan->gpus);
    if (!entry->second.empty()) return entry->second;
    throw BadInput{
        where,
        fmt::format("{} can never start: it needs {} GPUs, and {}", job, demand.gpus,
                    demand.gpus > all ? fmt::format("the cluster has {}", all)
                                      : "the cluster's blocks have no room for that shape"),
        "make the job or its segment smaller, or the cluster larger"};
  }

  void add_listed(const EmbeddedFile& file) {
    std::map<std::string, std::uint32_t> kinds;
    for (const ListedJob& job : read_listed_jobs(file, context_)) {
      const auto [kind, is_new] =
          kinds.try_emplace(job.name.empty() ? "unnamed" : job.name, kinds.size());
      if (is_new) fleet_.kinds.push_back({kind->first});
      const Demand demand{gpus_of(job.count, job.counts_nodes)};
      best_place(demand, {file.where.origin, job.line, 1},
                 job.id.empty() ? "this job" : "job " + in_quotes(job.id));
      fleet_.jobs.push_back(
          {job.submit, job.duration, job.limit.value_or(job.duration), demand, kind->second});
    }
  }

  Demand read_demand(const Section& job) {
    const Field size = job.one_of({"gpus", "nodes"});
    Demand demand{gpus_of(read_integer(size, 1, 1 << 30), size.name() == "nodes")};
    job.read("segment", demand.segment, read_count, 1 << 20);
    if (demand.segment > 0 && demand.gpus % gpus_of(demand.segment, true) != 0)
      job.need("segment", "")
          .refuse("the job is no whole number of segments", "a segment counts nodes");
    if (fleet_.rule != NodeRule::any) return demand;
    context_.warn_unused(job, "segment", "under 'placement: any'");
    return {demand.gpus};
  }

  // Each kind has its own draws, so that a change to one leaves the others as they were.
  void add_kind(const Section& job) {
    const auto number = static_cast<std::uint32_t>(fleet_.kinds.size());
    JobKind kind{job.has("name") ? std::string{job.need("name", "").text()}
                                 : fmt::format("job{}", number)};
    const Demand demand = read_demand(job);
    kind.best_gpus = gpus_in(best_place(demand, job.where(), "job " + in_quotes(kind.name)),
                             demand.gpus, *fleet_.site.cluster);
    if (job.has("collective") || job.has("steps") || job.has("training"))
      kind.workload = read_job(job, fleet_.site, kind.best_gpus, context_);
    if (kind.workload) job.read("step_time", kind.step_time, read_span);
    if (!kind.workload) context_.warn_unused(job, "step_time", "without a workload");
    fleet_.kinds.push_back(std::move(kind));
    const auto duration_at = read_durations(job.need("duration", "5 days"));
    std::optional<Seconds> limit;
    job.read("limit", limit, read_span);
    std::uint64_t state = hash_of(fleet_.site.seed, number);
    const auto uniform = [&] { return unit_interval(mix(state += golden_step)); };
    const auto add = [&](Seconds submit) {
      const Seconds work = std::min(duration_at(uniform()), limit.value_or(Seconds::max()));
      fleet_.jobs.push_back({submit, work, limit.value_or(work), demand, number});
    };
    Seconds time{};
    job.read("submit", time, read_span_or_zero);
    const auto per_day = job.find("per_day");
    if (!per_day) return add(time);
    has_arrivals_ = true;
    const Seconds end = read_span(section_.need("duration", "180 days"));
    const Seconds gap = Seconds{std::chrono::days{1}} / read_real(*per_day, 0, 1e9);
    if (fleet_.jobs.size() + end / gap > most_fleet_jobs)
      per_day->refuse("the fleet is past the limit of 10 million jobs", "shorten its 'duration'");
    while ((time -= gap * std::log(uniform())) < end) add(time);
  }

  Section section_;
  ParseContext& context_;
  Fleet fleet_;
  std::map<std::pair<std::int32_t, std::int32_t>, std::vector<Slice>> best_places_;
  bool has_arrivals_ = false;
};

}  // namespace

Fleet read_fleet(const Field& field, Scenario site, ParseContext& context) {
  return FleetReader{field, std::move(site), context}.read();
}

}  // namespace collsim
