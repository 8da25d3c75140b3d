#include "reports/topology_report.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "reports/bill_report.hpp"
#include "reports/summary.hpp"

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

}  // namespace

std::string_view role_word(Role role) {
  static constexpr std::array words{"gpu", "nic", "nvswitch", "leaf", "spine", "core"};
  return words.at(std::size_t(role));
}

std::string_view medium_word(Medium medium) {
  static constexpr std::array words{"nvlink", "pcie", "network"};
  return words.at(std::size_t(medium));
}

std::string topology_text(const Cluster& cluster, const Survey& parts, const Bill& bill) {
  auto text = cluster_in_brief(cluster) + "\n\n";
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
  return text + '\n' + bill_text(bill);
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
      {"bill", bill_json(bill)}};
}

}  // namespace collsim
