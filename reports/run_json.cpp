#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

#include "reports/run_report.hpp"
#include "reports/summary.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

Json::Object workload_json(const Workload& workload, const RunResult& result) {
  if (const auto* flows = flows_of(workload)) {
    const std::vector<VertexId> ends = workload.gpus();
    return {{"flows", flows->size()}, {"ranks", std::set(ends.begin(), ends.end()).size()}};
  }
  Json::Object members;
  if (result.collectives.size() == 1)
    members = collective_json(result.collectives.front().collective);
  members.insert(members.end(),
                 {{"iterations", workload.iterations}, {"ranks", workload.gpus().size()}});
  return members;
}

Json busiest_link_json(const Cluster& cluster, const std::optional<BusiestLink>& busiest) {
  if (!busiest) return {};
  return Json::Object{{"link", Json::Array{cluster.name(cluster.source(busiest->link)),
                                           cluster.name(cluster.target(busiest->link))}},
                      {"bytes", busiest->bytes.count},
                      {"utilization", busiest->utilization},
                      {"load", busiest->load()}};
}

Json check_json(const CheckResult& check) {
  static constexpr std::array statuses{"pass", "fail", "off"};
  Json::Object members{{"status", statuses.at(std::size_t(check.status))},
                       {"backend", check.backend.empty() ? Json{} : Json{check.backend}},
                       {"elements", check.elements},
                       {"total_elements", check.total_elements},
                       {"max_relative_error", check.rounding.max_relative_error}};
  if (check.status == CheckResult::Status::pass) {
    members.insert(members.end(), {{"relative_l2_error", check.rounding.relative_l2_error()},
                                   {"bias", check.rounding.bias()},
                                   {"overflows", check.rounding.overflows},
                                   {"underflows", check.rounding.underflows},
                                   {"digest", check.digest() ? Json{*check.digest()} : Json{}}});
  }
  if (const auto& wrong = check.corrupted)
    members.emplace_back("corrupted", Json::Object{{"ranks", std::ssize(wrong->ranks)},
                                                   {"elements", wrong->elements},
                                                   {"ranks_agree", wrong->ranks_agree}});
  if (!check.failure.empty()) members.emplace_back("failure", check.failure);
  return members;
}

Json confidence_json(const Confidence& confidence) {
  const auto end = [](std::optional<Seconds> time) { return time ? Json{time->count()} : Json{}; };
  return Json::Array{end(confidence.low), end(confidence.high)};
}

Json distribution_json(const TimeSummary& times) {
  return Json::Object{{"count", times.count},
                      {"mean_s", times.mean.count()},
                      {"p50_s", times.p50.count()},
                      {"p90_s", times.p90.count()},
                      {"p99_s", times.p99.count()},
                      {"max_s", times.max.count()},
                      {"mean_interval_s", confidence_json(times.of_mean)},
                      {"p50_interval_s", confidence_json(times.of_p50)},
                      {"p90_interval_s", confidence_json(times.of_p90)},
                      {"p99_interval_s", confidence_json(times.of_p99)},
                      {"median", times.median_number},
                      {"worst", times.worst_number}};
}

Json range_json(const RunResult& result) {
  if (!result.range) return {};
  return Json::Array{result.time.count() * result.range->low,
                     result.time.count() * result.range->high};
}

Json healthy_json(const HealthyComparison& healthy) {
  return Json::Object{
      {"time_s", healthy.time.count()}, {"slowdown", healthy.slowdown}, {"trials", healthy.trials}};
}

Json candidates_json(const std::vector<Candidate>& candidates) {
  Json::Array all;
  for (const auto& [algorithm, time, protocol] : candidates) {
    all.emplace_back(Json::Object{{"algorithm", name_of(algorithm)},
                                  {"protocol", protocol_json(protocol)},
                                  {"time_s", time ? Json{time->count()} : Json{}}});
  }
  return all;
}

Json finish_json(const std::vector<Interval>& last_iteration) {
  Json::Array times;
  for (const auto& interval : last_iteration) times.emplace_back(Seconds{interval.end}.count());
  return times;
}

Json outputs_json(DataType type, const CheckResult& check) {
  Json::Array ranks;
  for (const auto& output : check.outputs) {
    Json::Array values;
    for (const auto& value : element_values(type, output)) {
      std::visit([&](auto number) { values.emplace_back(number); }, value);
    }
    ranks.emplace_back(std::move(values));
  }
  return ranks;
}

}  // namespace

std::vector<Figure> run_figures(const Scenario& scenario, const RunResult& result) {
  using enum Figure::Shown;
  const bool trains = scenario.workload.jobs.size() == 1 && scenario.workload.jobs[0].training;
  const bool has_one_collective = result.collectives.size() == 1;
  return {{"time_s", result.time.count()},
          {"algbw_bytes_per_s", result.algbw.bytes_per_second},
          {"busbw_bytes_per_s", result.busbw.bytes_per_second,
           has_one_collective ? "bus bandwidth" : "", on_page},
          {"messages", result.messages, "messages", trains ? in_text : everywhere}};
}

Json::Object run_json(const Scenario& scenario, const RunResult& result) {
  Json::Object members = workload_json(scenario.workload, result);
  members.insert(members.end(),
                 {{"algorithm", result.algorithm ? Json{name_of(*result.algorithm)} : Json{}},
                  {"library", library_name(scenario)},
                  {"protocol", protocol_json(result.protocol)},
                  {"channels", result.protocol ? Json{result.channels} : Json{}},
                  {"seed", scenario.seed},
                  {"trial", result.trial},
                  {"time_range_s", range_json(result)}});
  std::ranges::move(figures_json(run_figures(scenario, result)), std::back_inserter(members));
  members.emplace_back("busiest_link", busiest_link_json(*scenario.cluster, result.busiest_link));
  if (scenario.cluster->lossless)
    members.emplace_back("pauses", pauses_json(scenario, result.pauses));
  members.emplace_back("check", check_json(result.check));
  std::ranges::move(calls_json(scenario.workload, result), std::back_inserter(members));
  if (flows_of(scenario.workload) == nullptr)
    std::ranges::move(jobs_json(scenario.workload, result), std::back_inserter(members));
  members.emplace_back("warnings", Json::Array(result.warnings.begin(), result.warnings.end()));
  if (result.trials) members.emplace_back("trials", distribution_json(*result.trials));
  if (result.iterations) {
    members.emplace_back("iteration_times", distribution_json(*result.iterations));
  }
  if (result.campaign)
    members.emplace_back("campaign", campaign_json(*scenario.campaign, *result.campaign));
  if (result.healthy) members.emplace_back("healthy", healthy_json(*result.healthy));
  if (result.explanation) {
    const Json::Object more = explanation_json(*scenario.cluster, *result.explanation);
    members.insert(members.end(), more.begin(), more.end());
  }
  if (!result.candidates.empty()) {
    members.emplace_back("candidates", candidates_json(result.candidates));
  }
  members.emplace_back("finish_s", finish_json(result.timings.back()));
  if (!result.check.outputs.empty()) {
    const auto type = result.collectives.front().collective.type;
    members.emplace_back("outputs", outputs_json(type, result.check));
  }
  return members;
}

}  // namespace collsim
