#include "configs/readers/faults_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "configs/keys/keys.hpp"
#include "configs/readers/fault_links.hpp"
#include "configs/readers/rank_faults.hpp"
#include "configs/values/distributions.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

/// Tells, where that shows without a run, why a fault can have no effect on a workload.
class FaultEffects {
 public:
  explicit FaultEffects(const Scenario& scenario);

  /// By vertex.
  [[nodiscard]] const std::vector<bool>& takes_part() const { return takes_part_; }

  [[nodiscard]] std::optional<std::string_view> why_none(const RankFault& fault) const;
  [[nodiscard]] std::optional<std::string_view> why_none(const LinkFault& fault) const;

 private:
  /// A dead end that is not in the workload, so that no route enters it.
  [[nodiscard]] bool is_idle(VertexId vertex) const;

  const Cluster* cluster_;
  bool computes_ = false;
  bool reduces_ = false;
  bool reducing_takes_time_ = false;
  std::vector<bool> takes_part_;  // by vertex
  std::vector<int> cables_at_;    // by vertex
};

FaultEffects::FaultEffects(const Scenario& scenario)
    : cluster_{scenario.cluster.get()},
      takes_part_(cluster_->vertices.size()),
      cables_at_(cluster_->vertices.size()) {
  const Cluster& cluster = *cluster_;
  const Workload& workload = scenario.workload;
  reducing_takes_time_ = scenario.nccl || cluster.reduce_bandwidth != unlimited;
  for (LinkId link = 0; link < cluster.links(); ++link) ++cables_at_[cluster.source(link)];
  for (const VertexId gpu : workload.gpus()) takes_part_[gpu] = true;
  for (const Job& job : workload.jobs) {
    computes_ = computes_ || job.program->computes();
    for (const Communication& communication : job.program->communications) {
      const auto* collective = std::get_if<Collective>(&communication);
      reduces_ = reduces_ || (collective != nullptr && reduces(collective->op));
    }
  }
}

std::optional<std::string_view> FaultEffects::why_none(const RankFault& fault) const {
  if (fault.window.duration == Duration{}) return "its duration is zero";
  if (fault.picks == 0 &&
      std::ranges::none_of(fault.gpus, [&](VertexId gpu) { return takes_part_[gpu]; })) {
    return "none of its GPUs takes part in the workload";
  }
  if (fault.cause().empty()) return "it has no delay, pause or slowdown";
  if (fault.cause() != "slow" || computes_) return std::nullopt;
  if (!reduces_) return "a slowdown lengthens reductions, and this workload has none";
  if (!reducing_takes_time_) {
    return "reductions take no time unless the node has a 'reduce_bandwidth'";
  }
  return std::nullopt;
}

std::optional<std::string_view> FaultEffects::why_none(const LinkFault& fault) const {
  if (fault.window.duration == Duration{}) return "its duration is zero";
  if (fault.cause().empty()) return "it leaves bandwidth, latency, jitter and loss as they are";
  const auto is_unused = [&](LinkId link) {
    return is_idle(cluster_->source(link)) || is_idle(cluster_->target(link));
  };
  if (std::ranges::all_of(fault.links, is_unused)) return "no traffic can cross its links";
  return std::nullopt;
}

bool FaultEffects::is_idle(VertexId vertex) const {
  return !takes_part_[vertex] && cables_at_[vertex] == 1 && !cluster_->vertices[vertex].reduces;
}

/// What is left of `nominal`, from a percentage or a rate.
double read_share(const Field& field, Bandwidth nominal) {
  const auto [number, unit] = read_number_with_unit(field, "a share or a rate", "50% or 200 Gb/s");
  if (unit.empty()) {
    field.refuse(fmt::format("bandwidth {} has no unit", in_quotes(field.text())),
                 "write a share, as 50%, or a rate, as 200 Gb/s");
  }
  const double share =
      unit == "%" ? static_cast<double>(number) / 100 : read_bandwidth(field) / nominal;
  if (share < 0 || share > 1) {
    field.must_be(fmt::format("from 0% to 100% of the link's {}", to_text(nominal)),
                  "a fault cannot make a link faster");
  }
  return share;
}

/// What is left of a cable that a PCIe link feeds. The link may have had room to spare.
double read_share_behind_pcie(const Field& field, const Cable& cable, const Cluster& cluster) {
  const Bandwidth own = cable.spec.bandwidth;
  const auto& [name, gpus, nics, domain] = cluster.node(cluster.is_gpu(cable.a) ? cable.a : 0);
  const double sharing = std::max(1.0, 1.0 * nics.size() / gpus.size()) *
                         (cable.medium == Medium::network ? cluster.planes : 1);
  const Bandwidth link = std::max(cluster.pcie.to_network, own * sharing);
  return std::min(1.0, link * read_share(field, link) / sharing / own);
}

/// One fault for each share: a rate is a different share of cables of different speeds.
std::vector<LinkFault> read_link_faults(const Section& section, const Field& subject,
                                        PartNames& names) {
  section.forbid(keys::rank_fault, "a " + subject.name(),
                 "a link is slowed by 'bandwidth', 'latency' and 'jitter'");
  const auto links = read_fault_links(section, subject, names);
  LinkFault common{.window = read_window(section), .is_of_pcie = subject.name() == "pcie"};
  if (subject.name() == "switch") common.whole_switch = names.one_vertex(subject);
  keys::link_fault.fill(section, common);
  if (section.has("loss") || section.has("bit_error_rate")) {
    const Field errors = section.one_of({"loss", "bit_error_rate"});
    common.loss =
        errors.name() == "loss"
            ? read_share_of_all(errors)
            : -std::expm1(8.0 * packet_size.count * std::log1p(-read_share_of_all(errors)));
    if (common.loss > 0.5)
      errors.refuse("this loses most packets, so that connections would time out",
                    "write 'down: true'");
  }
  bool down = false;
  section.read("down", down, read_boolean);
  if (down) section.forbid({"bandwidth"}, "a link that is down", "keep 'down' or 'bandwidth'");

  std::map<double, std::vector<LinkId>> by_share;
  for (const auto link : links) {
    double share = down ? 0 : 1;
    const Cable& cable = names.cluster().cable_of(link);
    if (subject.name() == "pcie" && cable.medium != Medium::nvlink) {
      section.read("bandwidth", share, read_share_behind_pcie, cable, names.cluster());
    } else {
      section.read("bandwidth", share, read_share,
                   cable.spec.bandwidth * (subject.name() == "nic" ? names.cluster().planes : 1));
    }
    by_share[share].push_back(link);
  }
  std::vector<LinkFault> faults;
  for (auto& [share, its_links] : by_share) {
    faults.push_back(common);
    faults.back().share = share;
    faults.back().links = std::move(its_links);
  }
  return faults;
}

/// From each GPU of one list to the one at its position in the other, or between one and many.
Traffic read_traffic(const Section& section, const Field& subject, PartNames& names) {
  Words others = keys::link_fault;
  std::erase(others, "bandwidth");
  for (const Words& unsuited : {Words{keys::rank_fault}, others})
    section.forbid(unsuited, "traffic",
                   "traffic takes 'bandwidth', 'start', 'duration' and 'every'");
  const Section ends{subject, keys::traffic};
  const auto from = names.gpus(ends.need("from", "0-7"));
  const auto to = names.gpus(ends.need("to", "8-15"));
  if (from.size() != to.size() && std::min(from.size(), to.size()) != 1) {
    subject.refuse(fmt::format("traffic goes from {} GPUs to {}", from.size(), to.size()),
                   "name equally many on each side, or one on either");
  }
  Traffic traffic{.window = read_window(section)};
  section.read("bandwidth", traffic.rate, read_bandwidth);
  for (std::size_t at = 0; at < std::max(from.size(), to.size()); ++at) {
    const auto& [sender, receiver] =
        traffic.pairs.emplace_back(from[at % from.size()], to[at % to.size()]);
    if (sender != receiver) continue;
    subject.refuse(fmt::format("traffic goes from {} to itself", names.cluster().name(sender)),
                   "pair each GPU with another");
  }
  return traffic;
}

BitFlip read_bit_flip(const Section& section, const Field& subject, const Scenario& scenario,
                      PartNames& names, const std::vector<bool>& takes_part) {
  const Field bit = section.need("flip_bit", "31");
  const auto collective = lone_collective(scenario.workload);
  if (!collective)
    bit.refuse("a flipped bit needs a scenario with one collective",
               "run the one in question alone");
  Words others{"traffic", "pcie"};
  for (const Words& some :
       {Words{keys::rank_fault}, Words{keys::link_fault}, Words{keys::fault_window}})
    others.insert(others.end(), some.begin(), some.end());
  std::erase(others, "one_way");
  std::erase(others, "cables");
  section.forbid(others, "a flipped bit",
                 "list it as a fault of its own, on a rank, a node, a link, a NIC or a switch");
  BitFlip flip{.bit = static_cast<int>(read_integer(bit, 0, 8 * width_of(collective->type) - 1))};
  const bool is_of_gpus = subject.name() == "rank" || subject.name() == "node";
  if (is_of_gpus && subject.tree()->kind == YamlNode::Kind::mapping)
    subject.must_be("named", "a flipped bit is not drawn by lot");
  if (is_of_gpus) flip.gpus = read_rank_fault(section, subject, names, takes_part).gpus;
  if (!is_of_gpus) flip.links = read_fault_links(section, subject, names);
  if (subject.name() == "switch")
    std::erase_if(flip.links, [&, own = names.one_vertex(subject)](LinkId link) {
      return names.cluster().source(link) != own;
    });
  const std::int64_t length =
      collective->count /
      (is_of_gpus && joins_blocks(collective->op) ? collective->rank_count() : 1);
  if (length == 0) bit.refuse("the collective has no elements", "give it a size");
  section.read("element", flip.element, read_integer, 0, length - 1);
  return flip;
}

}  // namespace

Faults read_faults(const Field& field, const Scenario& scenario, PartNames& names,
                   ParseContext& context) {
  const FaultEffects effects{scenario};
  Faults faults;
  for (const auto& item : field.items()) {
    const Section section{item, keys::fault};
    const auto subject =
        section.one_of({"rank", "node", "link", "nic", "pcie", "switch", "traffic"});
    std::optional<std::string_view> why_none;
    if (section.has("flip_bit") || section.has("element")) {
      faults.flips.push_back(
          read_bit_flip(section, subject, scenario, names, effects.takes_part()));
      const BitFlip& flip = faults.flips.back();
      if (flip.links.empty())
        why_none = effects.why_none(RankFault{.gpus = flip.gpus, .never_joins = true});
    } else if (subject.name() == "rank" || subject.name() == "node") {
      faults.ranks.push_back(read_rank_fault(section, subject, names, effects.takes_part()));
      faults.ranks.back().number = faults.ranks.size() - 1;
      why_none = effects.why_none(faults.ranks.back());
    } else if (subject.name() == "traffic") {
      faults.traffic.push_back(read_traffic(section, subject, names));
      faults.traffic.back().number = faults.traffic.size() - 1;
    } else {
      const auto parts = read_link_faults(section, subject, names);
      faults.links.insert(faults.links.end(), parts.begin(), parts.end());
      if (std::ranges::all_of(parts, [&](auto& part) { return bool{effects.why_none(part)}; })) {
        why_none = parts.empty() ? "no traffic can cross it" : effects.why_none(parts.front());
      }
    }
    if (why_none)
      context.warn(item.where(), "this fault can have no effect", std::string{*why_none});
  }
  return faults;
}

}  // namespace collsim
