#include "reports/calls_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/imports_report.hpp"
#include "reports/summary.hpp"
#include "sim/studies/run/data_check.hpp"

namespace collsim {
namespace {

Seconds mean_time(const CollectiveResult& one) { return one.times.total / one.times.calls; }

}  // namespace

Json::Object collective_json(const Collective& collective) {
  Json::Object members{{"op", name_of(collective.op)},
                       {"dtype", name_of(collective.type)},
                       {"size_bytes", collective.size().count}};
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
  const Fidelity& fidelity = result.fidelity;
  return {{"collectives", std::move(collectives)},
          {"calls",
           Json::Object{{"whole", fidelity.whole_calls}, {"by_messages", fidelity.message_calls}}},
          {"simulated_ranks", fidelity.simulated_ranks},
          {"lock_step", fidelity.in_lock_step},
          {"bundled", fidelity.is_bundled},
          {"estimated_relative_error", fidelity.relative_error},
          {"sharing", fidelity.relative_error > 0 ? "collectives" : "messages"}};
}

std::string fidelity_lines(const Workload& workload, const Fidelity& fidelity) {
  if (workload.is_one_call() && fidelity.relative_error == 0 && !fidelity.is_bundled) return "";
  std::string text =
      fmt::format("{} whole, {} message by message", with_commas(fidelity.whole_calls),
                  with_commas(fidelity.message_calls));
  if (const auto gpus = std::ssize(workload.gpus()); fidelity.simulated_ranks < gpus) {
    text += fmt::format("; {} for all {}",
                        counted(fidelity.simulated_ranks, "rank stands", "ranks stand"),
                        with_commas(gpus));
  }
  std::string lines = summary_line("calls", text);
  if (fidelity.in_lock_step)
    lines += summary_line(
        "", "groups that make the same calls went in lock step, at the pace of the slowest");
  if (fidelity.is_bundled) {
    lines +=
        summary_line(
            "",
            "the pairs of a wide all-to-all ran in bundles, which all end with the busiest link;") +
        summary_line(
            "", fmt::format("its data check covers the first {} ranks", checked_bundled_ranks));
  }
  if (fidelity.relative_error == 0) return lines;
  return lines +
         summary_line(
             "", fmt::format("estimated to be within {:.2g}% of --exact, which times every message",
                             100 * fidelity.relative_error));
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
    lines += line(one->name, name_of(one->collective.op), to_text(one->collective.size()),
                  one->collective.rank_count(),
                  fmt::format("{} {}", name_of(algorithm), protocol ? name_of(*protocol) : ""),
                  to_text(mean_time(*one)), to_text(one->busbw));
  }
  return own.size() > most_shown ? lines + summary_line("", "... and more, which --json lists")
                                 : lines;
}

}  // namespace collsim
