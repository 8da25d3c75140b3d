#include "reports/run_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/summary.hpp"
#include "sim/studies/run/data_check.hpp"

namespace collsim {
namespace {

Seconds mean_time(const CollectiveResult& one) { return one.times.total / one.times.calls; }

}  // namespace

Json::Object collective_json(const Collective& collective) {
  Json::Object members{{"op", collective.name()},
                       {"dtype", name_of(collective.type)},
                       {"size_bytes", collective.listed_size().count}};
  if (collective.msccl) members.emplace_back("msccl", msccl_json(*collective.msccl));
  return members;
}

Json protocol_json(std::optional<Protocol> protocol) {
  return protocol ? Json{name_of(*protocol)} : Json{};
}

Json::Object calls_json(const Workload& workload, const RunResult& result) {
  Json::Array collectives;
  for (const CollectiveResult& one : result.collectives) {
    const std::string& job = workload.jobs[one.job].name;
    Json::Object members = collective_json(one.collective);
    members.insert(members.end(),
                   {{"name", one.name},
                    {"job", job.empty() ? Json{} : Json{job}},
                    {"ranks", one.collective.rank_count()},
                    {"algorithm", name_of(one.choice.algorithm)},
                    {"protocol", protocol_json(one.choice.protocol)},
                    {"channels", one.choice.protocol ? Json{one.choice.channels} : Json{}},
                    {"calls", one.times.calls},
                    {"mean_time_s", mean_time(one).count()},
                    {"algbw_bytes_per_s", one.algbw.bytes_per_second},
                    {"busbw_bytes_per_s", one.busbw.bytes_per_second}});
    collectives.emplace_back(std::move(members));
  }
  const HowTimed& timed = result.timed;
  const bool is_whole = timed.fidelity == Fidelity::calls;
  return {{"collectives", std::move(collectives)},
          {"fidelity", name_of(timed.fidelity)},
          {"calls", Json::Object{{"whole", is_whole ? timed.calls : 0},
                                 {"by_messages", is_whole ? 0 : timed.calls}}},
          {"simulated_ranks", timed.simulated_ranks},
          {"bundled", timed.is_bundled},
          {"estimated_relative_error", timed.relative_error},
          {"sharing", is_whole ? "collectives" : "messages"}};
}

std::string fidelity_lines(const Workload& workload, const HowTimed& timed) {
  const bool is_whole = timed.fidelity == Fidelity::calls;
  if (workload.is_one_call() && !is_whole) return "";
  std::string text = fmt::format("{}, timed {}", with_commas(timed.calls),
                                 is_whole ? "whole" : "message by message");
  if (const auto gpus = std::ssize(workload.gpus()); timed.simulated_ranks < gpus) {
    text +=
        fmt::format("; {} for all {}", counted(timed.simulated_ranks, "rank stands", "ranks stand"),
                    with_commas(gpus));
  }
  std::string lines = summary_line("calls", text);
  if (timed.is_bundled) {
    lines +=
        summary_line(
            "",
            "the pairs of a wide all-to-all ran in bundles, which all end with the busiest link;") +
        summary_line(
            "", fmt::format("its data check covers the first {} ranks", checked_bundled_ranks));
  }
  if (!is_whole) return lines;
  return lines +
         summary_line("", fmt::format("estimated to be within {:.3g}% of timing every message",
                                      std::max(std::ceil(1e4 * timed.relative_error) / 100, 0.01)));
}

std::string collectives_text(const RunResult& result, std::uint32_t job) {
  constexpr std::size_t most_shown = 8;
  std::vector<const CollectiveResult*> own;
  for (const CollectiveResult& one : result.collectives) {
    if (one.job == job) own.push_back(&one);
  }
  if (own.empty()) return "";
  std::ranges::stable_sort(own, std::greater{}, [](const CollectiveResult* one) {
    return one->times.total * one->collective.rank_count();
  });
  const auto line = [](std::string_view name, const auto&... cells) {
    return summary_line(name, fmt::format("{:<15}{:>10}{:>7}  {:<16}{:>10}{:>12}", cells...));
  };
  std::string lines =
      "\n" + line("collectives", "op", "size", "ranks", "algorithm", "a call", "busbw");
  for (const CollectiveResult* one : std::span{own}.first(std::min(own.size(), most_shown))) {
    const auto& [algorithm, protocol, channels, candidates] = one->choice;
    lines += line(one->name, one->collective.name(), to_text(one->collective.listed_size()),
                  one->collective.rank_count(),
                  fmt::format("{} {}", name_of(algorithm), protocol ? name_of(*protocol) : ""),
                  to_text(mean_time(*one)), to_text(one->busbw));
  }
  return own.size() > most_shown ? lines + summary_line("", "... and more, which --json lists")
                                 : lines;
}

}  // namespace collsim
