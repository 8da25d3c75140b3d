#include "reports/topology_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "reports/summary.hpp"
#include "topologies/irregularities.hpp"

namespace collsim {
namespace {

std::string switches_in_brief(const Survey& parts) {
  if (parts.switches() == 0) return "none";
  return fmt::format("{}: {}, {}, {}", with_commas(parts.switches()),
                     counted(parts.leaves, "leaf", "leaves"), counted(parts.spines, "spine"),
                     counted(parts.cores, "core"));
}

Json cable_groups_json(const Survey& parts) {
  Json::Array groups;
  for (const auto& group : parts.cable_groups) {
    groups.emplace_back(
        Json::Object{{"medium", medium_word(group.medium)},
                     {"between", Json::Array{role_word(group.lower), role_word(group.upper)}},
                     {"bandwidth_bytes_per_s", group.bandwidth.bytes_per_second},
                     {"count", group.count}});
  }
  return groups;
}

struct IrregularityWords {
  std::string_view kind;
  std::string_view parts;
  std::string_view fault;
};

IrregularityWords words_for(Irregularity::Kind kind) {
  static constexpr auto words = std::to_array<IrregularityWords>({
      {"few_uplinks", "leaves", "short of uplinks"},
      {"few_nics", "nodes", "short of NICs"},
      {"slow_cables", "network cables", "slower than the rest of their tier"},
      {"off_rail", "NICs", "on another rail's leaf"},
      {"off_nvlink", "GPUs", "short of peers on NVLink"},
  });
  return words.at(std::size_t(kind));
}

std::string irregularity_in_brief(const Irregularity& found) {
  const auto words = words_for(found.kind);
  return fmt::format("{} of {} {} {} {}", with_commas(std::ssize(found.parts)),
                     with_commas(found.among), words.parts, found.parts.size() == 1 ? "is" : "are",
                     words.fault);
}

std::string how_irregular(Irregularity::Kind kind, const Irregularity::Part& part) {
  if (kind == Irregularity::Kind::off_rail) return fmt::format("a leaf of rail {}", part.usual);
  if (kind != Irregularity::Kind::slow_cables)
    return fmt::format("{}, not {}", part.has, part.usual);
  return fmt::format("{}, not {}", to_text(Bandwidth{part.has}), to_text(Bandwidth{part.usual}));
}

}  // namespace

std::string irregularities_text(const Cluster& cluster) {
  constexpr std::size_t most_shown = 4;
  std::string text;
  for (const auto& found : find_irregularities(cluster)) {
    text += summary_line(text.empty() ? "irregular" : "", irregularity_in_brief(found));
    const auto shown = std::min(most_shown, found.parts.size());
    for (const auto& part : std::span{found.parts}.first(shown)) {
      text += summary_line("", fmt::format("  {}: {}", part.name, how_irregular(found.kind, part)));
    }
    if (const auto rest = found.parts.size() - shown; rest > 0) {
      text += summary_line("", fmt::format("  and {} more, which --json lists", rest));
    }
  }
  return text;
}

Json irregularities_json(const Cluster& cluster) {
  Json::Array all;
  for (const auto& found : find_irregularities(cluster)) {
    Json::Array parts;
    for (const auto& part : found.parts) {
      parts.emplace_back(Json::Object{{"name", part.name},
                                      {"has", part.has},
                                      {"usual", part.usual},
                                      {"text", how_irregular(found.kind, part)}});
    }
    all.emplace_back(Json::Object{{"kind", words_for(found.kind).kind},
                                  {"text", irregularity_in_brief(found)},
                                  {"count", found.parts.size()},
                                  {"among", found.among},
                                  {"parts", std::move(parts)}});
  }
  return all;
}

std::string_view role_word(Role role) {
  static constexpr std::array words{"gpu", "nic", "nvswitch", "leaf", "spine", "core"};
  return words.at(std::size_t(role));
}

std::string_view medium_word(Medium medium) {
  static constexpr std::array words{"nvlink", "pcie", "network"};
  return words.at(std::size_t(medium));
}

std::string topology_verdict(const Survey& parts) {
  std::string text = fmt::format("It takes {} and {} to join {}",
                                 counted(parts.switches(), "network switch", "network switches"),
                                 counted(parts.cables, "cable"), counted(parts.gpus, "GPU"));
  if (parts.bisection)
    text += fmt::format(", half of which can send {} to the rest", to_text(*parts.bisection));
  return text + '.';
}

std::string topology_text(const Cluster& cluster, const Survey& parts, const Bill& bill) {
  auto text = fmt::format("{}\n\n{}\n\n", cluster_in_brief(cluster), topology_verdict(parts));
  if (parts.nvlink_domains > 0) {
    text += summary_line("NVLink domains", with_commas(parts.nvlink_domains));
  }
  text += summary_line("switches", switches_in_brief(parts));
  text += summary_line("cables", with_commas(parts.cables));
  for (const auto& group : parts.cable_groups) {
    text += summary_line("", fmt::format("{} {} to {}, {} each way ({})", with_commas(group.count),
                                         role_word(group.lower), role_word(group.upper),
                                         to_text(group.bandwidth), medium_word(group.medium)));
  }
  if (parts.oversubscription) {
    text += summary_line("oversubscription",
                         fmt::format("{:.3g}:1 at the worst leaf", *parts.oversubscription));
  }
  if (parts.bisection) {
    text += summary_line(
        "bisection", to_text(*parts.bisection) + " from the first half of the GPUs to the second");
  }
  return text + irregularities_text(cluster) + '\n' + bill_text(bill);
}

Json::Object topology_json(const Cluster& cluster, const Survey& parts, const Bill& bill) {
  return {
      {"gpus", parts.gpus},
      {"nodes", parts.nodes},
      {"nvlink_domains", parts.nvlink_domains},
      {"switches", parts.switches()},
      {"links", parts.cables},
      {"routing", routing_name(cluster.routing)},
      {"oversubscription", parts.oversubscription ? Json{*parts.oversubscription} : Json{}},
      {"bisection_bytes_per_s", parts.bisection ? Json{parts.bisection->bytes_per_second} : Json{}},
      {"cables", cable_groups_json(parts)},
      {"irregularities", irregularities_json(cluster)},
      {"bill", bill_json(bill)}};
}

std::string bill_text(const Bill& bill) {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& count, const std::string& cost,
                       const std::string& power) {
    text += summary_line(label, fmt::format("{:>10}{:>10}{:>11}", count, cost, power));
  };
  add("part", "count", "cost", "power");
  for (const auto& [ware, count, cost, power, price] : bill.lines) {
    if (count == 0) continue;
    add(ware_names.at(std::size_t(ware)), with_commas(count), to_text(cost), to_text(power));
  }
  add("total", "", to_text(bill.cost), to_text(bill.power));
  text += summary_line("the network's", fmt::format("{:>20}", to_text(bill.network_cost)));
  return bill.illustrative ? fmt::format("{}\n{}", text, illustrative_note) : text;
}

Json::Object bill_json(const Bill& bill) {
  Json::Array parts;
  for (const auto& [ware, count, cost, power, price] : bill.lines) {
    if (count == 0) continue;
    parts.emplace_back(Json::Object{{"part", ware_names.at(std::size_t(ware))},
                                    {"count", count},
                                    {"cost_usd", cost.count},
                                    {"power_w", power.count}});
  }
  return {{"leaf_switches", bill.leaves},
          {"spine_switches", bill.spines},
          {"core_switches", bill.cores},
          {"cost_usd", bill.cost.count},
          {"network_cost_usd", bill.network_cost.count},
          {"power_w", bill.power.count},
          {"illustrative", bill.illustrative},
          {"parts", std::move(parts)}};
}

}  // namespace collsim
