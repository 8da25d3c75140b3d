#include "configs/readers/faults_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "configs/readers/fault_effects.hpp"
#include "configs/readers/fault_links.hpp"
#include "configs/values/distributions.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

/// Each edge of a window is an event, so a shorter period would all but stop the clock.
constexpr Duration shortest_period = std::chrono::microseconds{1};

Window read_window(const Section& fault) {
  Window window;
  fault.read("start", window.start, read_time);
  fault.read("duration", window.duration, read_time);
  if (const auto every = fault.find("every")) {
    window.every = read_time(*every);
    if (window.every <= read_time(fault.need("duration", "1 ms"))) {
      every->must_be("longer than 'duration'", "a fault ends before it comes again");
    }
    if (window.every < shortest_period) every->must_be("at least 1 us", "use 'jitter' for noise");
  }
  return window;
}

RankFault read_rank_fault(const Section& section, const Field& subject, PartNames& names) {
  section.forbid({"bandwidth", "latency", "jitter", "down", "one_way", "cables", "reroute_delay"},
                 "a " + subject.name(), "it belongs to a fault on a link, nic or switch");
  RankFault fault{
      .gpus = subject.name() == "node" ? names.gpus_of_nodes(subject) : names.gpus(subject),
      .window = read_window(section)};
  section.read("delay", fault.delay, read_delay);
  section.read("slowdown", fault.slowdown, read_real, 1, 1e6);
  return fault;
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

/// One fault for each share: a rate is a different share of cables of different speeds.
std::vector<LinkFault> read_link_faults(const Section& section, const Field& subject,
                                        PartNames& names) {
  section.forbid({"delay", "slowdown"}, "a " + subject.name(),
                 "a link is slowed by 'bandwidth', 'latency' and 'jitter'");
  const auto links = read_fault_links(section, subject, names);
  LinkFault common{.window = read_window(section)};
  if (subject.name() == "switch") common.whole_switch = names.one_vertex(subject);
  section.read("latency", common.latency, read_time);
  section.read("jitter", common.jitter, read_jitter);
  section.read("reroute_delay", common.reroute_delay, read_time);
  bool down = false;
  section.read("down", down, read_boolean);
  if (down) section.forbid({"bandwidth"}, "a link that is down", "keep 'down' or 'bandwidth'");

  std::map<double, std::vector<LinkId>> by_share;
  for (const auto link : links) {
    double share = down ? 0 : 1;
    section.read("bandwidth", share, read_share, names.cluster().cable_of(link).spec.bandwidth);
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

}  // namespace

Faults read_faults(const Field& field, const Workload& workload, PartNames& names,
                   Reading& reading) {
  const FaultEffects effects{names.cluster(), workload};
  Faults faults;
  for (const auto& item : field.items()) {
    const Section section{
        item,
        {"rank", "node", "link", "nic", "switch", "delay", "slowdown", "bandwidth", "latency",
         "jitter", "down", "one_way", "cables", "reroute_delay", "start", "duration", "every"}};
    const auto subject = section.one_of({"rank", "node", "link", "nic", "switch"});
    std::optional<std::string_view> why_none;
    if (subject.name() == "rank" || subject.name() == "node") {
      faults.ranks.push_back(read_rank_fault(section, subject, names));
      why_none = effects.why_none(faults.ranks.back());
    } else {
      const auto parts = read_link_faults(section, subject, names);
      faults.links.insert(faults.links.end(), parts.begin(), parts.end());
      if (std::ranges::all_of(parts, [&](auto& part) { return bool{effects.why_none(part)}; })) {
        why_none = parts.empty() ? "the switch has no links" : effects.why_none(parts.front());
      }
    }
    if (why_none)
      reading.warn(item.where(), "this fault can have no effect", std::string{*why_none});
  }
  return faults;
}

}  // namespace collsim
