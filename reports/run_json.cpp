#include <array>
#include <set>
#include <utility>

#include "reports/element_values.hpp"
#include "reports/imports_report.hpp"
#include "reports/jobs_report.hpp"
#include "reports/run_explanation.hpp"
#include "reports/run_report.hpp"

namespace collsim {
namespace {

Json::Object workload_json(const Collective& collective) {
  Json::Object members{{"op", name_of(collective.op)},
                       {"dtype", name_of(collective.type)},
                       {"size_bytes", collective.size().count},
                       {"iterations", collective.iterations},
                       {"ranks", collective.rank_count()}};
  if (collective.msccl) members.emplace_back("msccl", msccl_json(*collective.msccl));
  return members;
}

Json::Object workload_json(const std::vector<Flow>& flows) {
  std::set<VertexId> gpus;
  for (const auto& flow : flows) gpus.insert({flow.from, flow.to});
  return {{"flows", flows.size()}, {"ranks", gpus.size()}};
}

Json::Object workload_json(const Jobs& jobs) {
  return {{"iterations", jobs.iterations}, {"ranks", gpus_of(jobs).size()}};
}

Json busiest_link_json(const Cluster& cluster, const std::optional<BusiestLink>& busiest) {
  if (!busiest) return {};
  return Json::Object{{"link", Json::Array{cluster.name(cluster.source(busiest->link)),
                                           cluster.name(cluster.target(busiest->link))}},
                      {"bytes", busiest->bytes.count},
                      {"utilization", busiest->utilization}};
}

Json check_json(const CheckResult& check) {
  static constexpr std::array statuses{"pass", "fail", "off"};
  Json::Object members{{"status", statuses.at(std::size_t(check.status))},
                       {"backend", check.backend.empty() ? Json{} : Json{check.backend}},
                       {"elements", check.elements},
                       {"total_elements", check.total_elements},
                       {"max_relative_error", check.max_relative_error}};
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

Json healthy_json(const HealthyComparison& healthy) {
  return Json::Object{
      {"time_s", healthy.time.count()}, {"slowdown", healthy.slowdown}, {"trials", healthy.trials}};
}

Json protocol_json(std::optional<Protocol> protocol) {
  return protocol ? Json{name_of(*protocol)} : Json{};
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

Json::Object run_json(const Scenario& scenario, const RunResult& result) {
  auto members =
      std::visit([](const auto& workload) { return workload_json(workload); }, scenario.workload);
  members.insert(members.end(),
                 {{"algorithm", result.algorithm ? Json{name_of(*result.algorithm)} : Json{}},
                  {"library", library_name(scenario)},
                  {"protocol", protocol_json(result.protocol)},
                  {"channels", result.protocol ? Json{result.channels} : Json{}},
                  {"seed", scenario.seed},
                  {"trial", result.trial},
                  {"time_s", result.time.count()},
                  {"algbw_bytes_per_s", result.algbw.bytes_per_second},
                  {"busbw_bytes_per_s", result.busbw.bytes_per_second},
                  {"messages", result.messages},
                  {"busiest_link", busiest_link_json(*scenario.cluster, result.busiest_link)},
                  {"check", check_json(result.check)}});
  if (const auto* jobs = std::get_if<Jobs>(&scenario.workload)) {
    const Json::Object more = jobs_json(*jobs, result);
    members.insert(members.end(), more.begin(), more.end());
  }
  if (result.trials) members.emplace_back("trials", distribution_json(*result.trials));
  if (result.iterations) {
    members.emplace_back("iteration_times", distribution_json(*result.iterations));
  }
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
    const auto type = std::get<Collective>(scenario.workload).type;
    members.emplace_back("outputs", outputs_json(type, result.check));
  }
  return members;
}

}  // namespace collsim
