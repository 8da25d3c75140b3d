#include "reports/run_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "reports/summary.hpp"
#include "sim/runtime/op_log.hpp"

namespace collsim {
namespace {

struct SpendingName {
  std::string_view key;
  std::string_view label;
  std::string_view phrase;
};

constexpr std::array<SpendingName, kinds_of_spending> spending_names{
    {{"late_rank", "late rank", "waiting for a late rank"},
     {"wire", "wire time", "putting bytes on the wire"},
     {"sharing", "sharing", "sharing links"},
     {"latency", "latency", "latency"},
     {"jitter", "jitter", "jitter"},
     {"software", "software", "software overhead"},
     {"reduction", "reduction", "reduction"},
     {"compute", "compute", "compute"},
     {"restart", "restart", "a collective that had to start again"}}};

constexpr std::size_t most_blame_lines = 10;
constexpr std::size_t most_listed_segments = 20'000;

double percent_of(Seconds part, Seconds whole) {
  return part == Seconds{} ? 0 : 100 * part / whole;
}

std::string signed_text(Seconds time) {
  return time < Seconds{} ? "-" + to_text(-time) : to_text(time);
}

bool is_one_node(const Cluster& cluster, const std::vector<VertexId>& gpus) {
  return gpus.size() > 1 && gpus == cluster.node(gpus.front()).gpus;
}

/// If all of the blame's links are one NIC's.
std::optional<std::string> nic_of(const Cluster& cluster, const Blame& blame) {
  if (blame.links.empty()) return std::nullopt;
  const auto first = nic_name(cluster, blame.links.front());
  return std::ranges::all_of(blame.links,
                             [&](LinkId link) { return nic_name(cluster, link) == first; })
             ? first
             : std::nullopt;
}

/// "a, b, c, d and 3 others"
std::string some_of(std::vector<std::string> names) {
  constexpr std::ptrdiff_t most_named = 4;
  if (const std::ptrdiff_t more = std::ssize(names) - most_named; more > 0) {
    names.resize(most_named);
    names.push_back(counted(more, "other"));
  }
  return list_in_words(names);
}

std::string part_name(const Cluster& cluster, LinkId link, bool is_of_pcie) {
  const Cable& cable = cluster.cable_of(link);
  if (is_of_pcie) return "the PCIe link of " + cluster.name(std::min(cable.a, cable.b));
  if (const auto nic = nic_name(cluster, link)) return "NIC " + *nic;
  return fmt::format("link {} - {}", cluster.name(cluster.source(link)),
                     cluster.name(cluster.target(link)));
}

std::string subject_of(const Cluster& cluster, const Blame& blame) {
  if (blame.whole_switch) return "switch " + cluster.name(*blame.whole_switch);
  if (is_one_node(cluster, blame.gpus)) return cluster.node(blame.gpus.front()).name;
  if (blame.gpus.size() == 1)
    return fmt::format("{}, rank {}", cluster.name(blame.gpus.front()), blame.gpus.front());
  std::vector<std::string> names;
  names.reserve(blame.gpus.size());
  for (const VertexId gpu : blame.gpus) names.push_back(std::to_string(gpu));
  if (!names.empty()) return "ranks " + some_of(std::move(names));
  std::set<std::string> seen;
  for (const LinkId link : blame.links) {
    const std::string name = part_name(cluster, link, blame.is_of_pcie);
    if (!seen.contains(part_name(cluster, reverse(link), blame.is_of_pcie)) &&
        seen.insert(name).second)
      names.push_back(name);
  }
  return some_of(std::move(names));
}

std::string cause_in_words(std::string_view causes) {
  static const std::map<std::string_view, std::string_view> phrases{
      {"late", "joins late"},
      {"slow", "runs slowly"},
      {"bandwidth", "reduced bandwidth"},
      {"latency", "added latency"},
      {"jitter", "added jitter"},
      {"ecmp", "ECMP collisions, against adaptive routing"},
      {"spray", "blind spraying, against adaptive routing"},
      {"loss", "lost packets"},
      {"back_pressure", "a full port, whose pauses hold up others"},
      {"none", "no effect"}};
  std::string words;
  for (const auto letters : std::views::split(causes, '+')) {
    const std::string_view cause{letters.begin(), letters.end()};
    if (!words.empty()) words += ", ";
    words += phrases.contains(cause) ? phrases.at(cause) : cause;
  }
  return words;
}

std::string path_table(const Explanation& explanation, Seconds time) {
  std::string text = "\nCritical path\n";
  if (!explanation.path) return text + fmt::format("  left out: {}\n", why_no_log());
  const CriticalPath& path = *explanation.path;
  const auto line = [&](std::string_view name, Seconds spent) {
    return spent == Seconds{} ? ""
                              : summary_line(name, fmt::format("{:<12}{:5.1f}%", to_text(spent),
                                                               percent_of(spent, time)));
  };
  for (std::size_t kind = 0; kind < kinds_of_spending; ++kind)
    text += line(spending_names.at(kind).label, path.totals.at(kind));
  if (path.is_summarised)
    text += "  The parts of each collective are estimated, as its messages were not followed.\n";
  if (path.by_label.size() < 2) return text;
  auto steps = path.by_label;
  std::ranges::stable_sort(steps, std::greater{}, [](const auto& step) { return step.second; });
  steps.resize(std::min(steps.size(), most_blame_lines));
  text += "\nCritical path, by step\n";
  for (const auto& [name, spent] : steps) text += line(name, spent);
  return text;
}

std::string blame_table(const Cluster& cluster, const BlameList& list) {
  if (list.entries.empty()) return "";
  std::string text = "\nTime saved by fixing\n";
  for (std::size_t index = 0; index < std::min(list.entries.size(), most_blame_lines); ++index) {
    const Blame& blame = list.entries[index];
    std::string line = accusation(cluster, blame);
    if (blame.masked) line += fmt::format(" (masked: {} on its own)", to_text(*blame.cost_alone));
    if (blame.unresolved) line += " (unresolved)";
    text += summary_line(signed_text(blame.cost), line);
  }
  if (list.entries.size() > most_blame_lines) {
    text += summary_line("", "... and more, which --json lists");
  }
  if (list.chaotic_spread > Duration{}) {
    text += fmt::format("  {} {}.\n",
                        list.is_chaotic
                            ? "The run is chaotic: an imperceptible change moves its time by"
                            : "Timing whole calls cannot resolve costs under",
                        to_text(list.chaotic_spread));
  }
  return text;
}

double in_seconds(Seconds time) { return time.count(); }

Json ends_json(const Cluster& cluster, LinkId link) {
  return Json::Array{cluster.name(cluster.source(link)), cluster.name(cluster.target(link))};
}

Json::Object subject_json(const Cluster& cluster, const Blame& blame) {
  if (blame.whole_switch) return {{"switch", cluster.name(*blame.whole_switch)}};
  if (blame.gpus.empty()) {
    Json::Array links;
    for (const LinkId link : blame.links) links.push_back(ends_json(cluster, link));
    Json::Object members{{"link", links.front()}, {"links", links}};
    if (const auto nic = nic_of(cluster, blame)) members.emplace_back("nic", *nic);
    return members;
  }
  Json::Object members{{"rank", blame.gpus.front()},
                       {"ranks", Json::Array(blame.gpus.begin(), blame.gpus.end())}};
  if (is_one_node(cluster, blame.gpus)) {
    members.emplace_back("node", cluster.node(blame.gpus.front()).name);
  }
  return members;
}

Json blame_entry_json(const Cluster& cluster, const Blame& blame) {
  Json::Object members = subject_json(cluster, blame);
  members.insert(members.end(),
                 {{"cause", blame.cause},
                  {"cost_s", in_seconds(blame.cost)},
                  {"cost_alone_s", blame.cost_alone ? Json{in_seconds(*blame.cost_alone)} : Json{}},
                  {"masked", blame.masked},
                  {"unresolved", blame.unresolved}});
  return members;
}

Json segments_json(const Cluster& cluster, const CriticalPath& path) {
  if (path.segments.size() > most_listed_segments) return {};
  Json::Array all;
  for (const auto& [rank, from, to, kind, label] : path.segments) {
    Json::Object members{{"from_s", in_seconds(from)},
                         {"to_s", in_seconds(to)},
                         {"kind", spending_names.at(static_cast<std::size_t>(kind)).key},
                         {"step", path.by_label[label].first}};
    if (cluster.is_gpu(rank)) {
      members.emplace_back("rank", rank);
    } else {
      members.emplace_back("switch", cluster.name(rank));
    }
    all.emplace_back(std::move(members));
  }
  return all;
}

Json path_json(const Cluster& cluster, const std::optional<CriticalPath>& path) {
  if (!path) return {};
  Json::Object members;
  for (std::size_t kind = 0; kind < kinds_of_spending; ++kind) {
    members.emplace_back(fmt::format("{}_s", spending_names.at(kind).key),
                         in_seconds(path->totals.at(kind)));
  }
  Json::Array steps;
  for (const auto& [name, spent] : path->by_label)
    steps.emplace_back(Json::Object{{"name", name}, {"time_s", in_seconds(spent)}});
  members.insert(members.end(), {{"steps", std::move(steps)},
                                 {"summarised", path->is_summarised},
                                 {"segments", segments_json(cluster, *path)}});
  return members;
}

}  // namespace

/// The senders of background traffic are not at fault themselves, so the traffic is the subject.
std::string accusation(const Cluster& cluster, const Blame& blame) {
  const std::string subject = subject_of(cluster, blame);
  return blame.cause == "traffic" ? "background traffic from " + subject
                                  : fmt::format("{} ({})", subject, cause_in_words(blame.cause));
}

std::string why_no_log() {
  return fmt::format("the trial has over {} million operations on ranks that differ",
                     most_logged_ops / 1'000'000);
}

std::string_view spending_label(Spent kind) {
  return spending_names.at(static_cast<std::size_t>(kind)).label;
}

std::string_view spending_phrase(Spent kind) {
  return spending_names.at(static_cast<std::size_t>(kind)).phrase;
}

std::string explanation_text(const Cluster& cluster, const Explanation& explanation, Seconds time) {
  return path_table(explanation, time) + blame_table(cluster, explanation.blame);
}

Json::Object explanation_json(const Cluster& cluster, const Explanation& explanation) {
  const BlameList& list = explanation.blame;
  Json::Array entries;
  for (const Blame& blame : list.entries) entries.push_back(blame_entry_json(cluster, blame));
  return {{"blame", std::move(entries)},
          {"all_faults_cost_s", list.all_faults ? Json{in_seconds(*list.all_faults)} : Json{}},
          {"chaotic_spread_s", in_seconds(list.chaotic_spread)},
          {"lower_bound_s", explanation.bound.time.count()},
          {"lower_bound_reason", explanation.bound.reason},
          {"critical_path", path_json(cluster, explanation.path)}};
}

}  // namespace collsim
