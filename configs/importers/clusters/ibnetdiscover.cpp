#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "configs/importers/clusters/formats.hpp"
#include "configs/importers/clusters/ib_records.hpp"
#include "configs/importers/clusters/part_naming.hpp"

namespace collsim {
namespace {

using IbDevice = IbRecords::Device;

bool is_aggregation_node(const IbDevice& device) {
  return !device.is_switch &&
         lower_case(device.description).find("aggregation node") != std::string::npos;
}

/// From "node7 mlx5_0". None where the adapter still bears its maker's text, or only its own name.
std::string_view host_of_adapter(const IbDevice& adapter) {
  const auto words = blank_parted_words(adapter.description);
  if (words.empty()) return {};
  const auto first = lower_case(words.front());
  const bool nameless =
      lower_case(adapter.description).find("mellanox technologies") != std::string::npos ||
      std::ranges::any_of(Words{"localhost", "(none)", "hca-", "mlx4_", "mlx5_"},
                          [&](auto start) { return first.starts_with(start); });
  return nameless ? std::string_view{} : words.front();
}

/// From "MF0;NAME:MODEL/BOARD/U1": the name, the name with its board, and the GUID.
std::array<std::string, 3> switch_name_choices(const IbDevice& device) {
  std::string_view text = device.description;
  text.remove_prefix(text.find(';') + 1);
  const auto name = text.substr(0, text.find(':'));
  if (name.empty()) return {device.id, device.id, device.id};
  const auto path = split_at(text.substr(name.size()), '/');
  return {std::string{name}, fmt::format("{}-{}", name, path.size() > 2 ? path[1] : ""), device.id};
}

struct IbHost {
  struct Port {
    std::string order;  // of the adapter's name
    int number = 0;
    const IbRecords::Link* link = nullptr;
    std::uint32_t leaf = 0;
  };
  std::string name;
  bool has_name = true;
  std::vector<Port> ports;
};

class IbImporter {
 public:
  IbImporter(IbRecords records, const ImportOptions& options)
      : records_{std::move(records)}, options_{&options}, switch_of_(records_.devices.size()) {}

  Wiring finish() && {
    wiring_.transport = Transport::infiniband;
    assume_node(*options_, wiring_);
    latency_ = assume_latency(*options_, wiring_);
    add_switches();
    for (const auto& link : records_.links) add_link(link);
    count();
    add_hosts();
    wiring_.leave_out("cables from an adapter to an adapter, or from a switch to itself", stray_);
    wiring_.leave_out("lines that are no part of a record", records_.strange_lines);
    return std::move(wiring_);
  }

 private:
  /// Leaves come first, and each takes the plainest name that is its alone.
  void add_switches() {
    const auto& devices = records_.devices;
    std::vector<bool> is_leaf(devices.size());
    for (const auto& [a, b, rate] : records_.links) {
      for (const auto& [own, other] : {std::pair{a.device, b.device}, {b.device, a.device}}) {
        if (!devices[other].is_switch && !is_aggregation_node(devices[other])) is_leaf[own] = true;
      }
    }
    std::map<std::string, int> claims;
    for (const auto& device : devices) {
      if (!device.is_switch) continue;
      for (const auto& name : switch_name_choices(device)) ++claims[name];
    }
    std::vector<std::tuple<bool, std::string, std::string, std::size_t>> order;
    for (std::size_t at = 0; at < devices.size(); ++at) {
      if (!devices[at].is_switch) continue;
      const auto choices = switch_name_choices(devices[at]);
      const auto& name = *std::find_if(choices.begin(), choices.end() - 1,
                                       [&](const auto& choice) { return claims[choice] == 1; });
      order.emplace_back(!is_leaf[at], natural_key(name), name, at);
    }
    std::ranges::sort(order);
    for (const auto& [is_upper, key, name, device] : order) {
      switch_of_[device] = static_cast<std::uint32_t>(wiring_.switches.size());
      wiring_.switches.push_back({name});
    }
    leaves_ = std::ranges::count_if(order, [](const auto& entry) { return !std::get<0>(entry); });
  }

  WireSpeed speed_of(const IbRecords::Link& link) {
    if (!link.bandwidth && !missing_rate_) {
      missing_rate_ = assume_bandwidth(*options_, "cables with no speed in the file", wiring_);
    }
    return {link.bandwidth ? *link.bandwidth : *missing_rate_, latency_};
  }

  void add_link(const IbRecords::Link& link) {
    auto [near, far] = std::pair{link.a, link.b};
    if (!records_.devices[near.device].is_switch) std::swap(near, far);
    const IbDevice& other = records_.devices[far.device];
    const auto leaf = switch_of_[near.device];
    if (!records_.devices[near.device].is_switch || near.device == far.device) {
      stray_.push_back(fmt::format("{} port {}", other.id, far.number));
    } else if (other.is_switch) {
      wiring_.wires.push_back(
          {switch_end(leaf), switch_end(switch_of_[far.device]), speed_of(link)});
    } else if (is_aggregation_node(other)) {
      wiring_.switches[leaf].sharp = true;
    } else {
      const auto host = host_of_adapter(other);
      const std::string name{host.empty() ? other.id : host};
      auto& entry = hosts_.try_emplace(natural_key(lower_case(name)), IbHost{name, !host.empty()})
                        .first->second;
      entry.ports.push_back({natural_key(other.description), far.number, &link, leaf});
    }
  }

  void count() {
    const auto devices = [&](const auto& test) {
      return std::ranges::count_if(records_.devices, test);
    };
    const auto is_adapter = [](const IbDevice& one) {
      return !one.is_switch && !is_aggregation_node(one);
    };
    std::map<std::pair<std::uint32_t, std::uint32_t>, int> pairs;
    for (const ImportedCable& wire : wiring_.wires)
      ++pairs[std::minmax(wire.a.index, wire.b.index)];
    const auto parallel =
        std::ranges::count_if(pairs, [](const auto& pair) { return pair.second > 1; });
    wiring_.found = {{"switches", std::ssize(wiring_.switches)},
                     {"leaves", leaves_},
                     {"hosts", std::ranges::count_if(
                                   hosts_, [](const auto& host) { return host.second.has_name; })},
                     {"adapters", devices(is_adapter)},
                     {"unnamed_adapters", devices([&](const IbDevice& one) {
                        return is_adapter(one) && host_of_adapter(one).empty();
                      })},
                     {"aggregation_nodes", devices(is_aggregation_node)},
                     {"port_lines", records_.port_lines},
                     {"links", std::ssize(records_.links)},
                     {"switch_links", std::ssize(wiring_.wires)},
                     {"switch_pairs", std::ssize(pairs)},
                     {"pairs_with_parallel_cables", parallel}};
    ImportNote undefined{
        "devices with no record of their own, as in a file cut short, are as their neighbours "
        "describe them"};
    for (const auto& device : records_.devices) {
      if (!device.has_record) undefined.names.push_back(device.id);
    }
    wiring_.found.emplace_back("devices_without_record", std::ssize(undefined.names));
    if (!undefined.names.empty()) wiring_.assumed.push_back(std::move(undefined));
  }

  /// The number of ports that most ports' hosts have; 0 where no host has a name.
  [[nodiscard]] std::size_t usual_ports() const {
    std::map<std::size_t, std::size_t> ports_by_size;
    for (const auto& [key, host] : hosts_) {
      if (host.has_name) ports_by_size[host.ports.size()] += host.ports.size();
    }
    std::pair<std::size_t, std::size_t> best;
    for (const auto& [size, ports] : ports_by_size) best = std::max(best, {ports, size});
    return best.second;
  }

  void add_hosts() {
    std::vector<std::string> names;
    names.reserve(hosts_.size());
    for (const auto& [key, host] : hosts_) names.push_back(host.name);
    const auto chosen = chosen_hosts(*options_, names);
    const auto usual = usual_ports();
    std::map<std::string, std::vector<std::string>> dropped;
    std::size_t at = 0;
    bool keeps_unnamed = false;
    for (auto& [key, host] : hosts_) {
      const bool computes = host.has_name ? 2 * host.ports.size() > usual : usual == 0;
      if (chosen ? (*chosen)[at++] : computes) {
        add_host_ports(host);
        keeps_unnamed = keeps_unnamed || !host.has_name;
      } else if (chosen) {
        dropped["hosts and unnamed adapters that --hosts does not name"].push_back(host.name);
      } else if (host.has_name) {
        dropped[fmt::format("hosts with at most half of the usual {} adapters, taken for storage "
                            "or management (--hosts)",
                            usual)]
            .push_back(host.name);
      } else {
        dropped["adapters with no host name (--hosts all makes each a host)"].push_back(host.name);
      }
    }
    for (auto& [why, some] : dropped) wiring_.leave_out(why, std::move(some));
    if (keeps_unnamed) wiring_.assume("each adapter with no host name is a host of its own");
    wiring_.assume(
        "a host's adapters, in the order of their names, are nic0, nic1 and so on, spread evenly "
        "over its GPUs");
  }

  void add_host_ports(IbHost& host) {
    std::ranges::stable_sort(host.ports, {},
                             [](const auto& port) { return std::tie(port.order, port.number); });
    WireEnd nic{WireEnd::Kind::nic, static_cast<std::uint32_t>(wiring_.hosts.size())};
    wiring_.hosts.push_back(host.name);
    for (const auto& port : host.ports) {
      wiring_.wires.push_back({nic, switch_end(port.leaf), speed_of(*port.link)});
      ++nic.slot;
    }
  }

  IbRecords records_;
  const ImportOptions* options_;
  Wiring wiring_;
  std::vector<std::uint32_t> switch_of_;  // by device
  std::map<std::string, IbHost> hosts_;   // in natural order
  std::vector<std::string> stray_;
  std::int64_t leaves_ = 0;
  Duration latency_{};
  std::optional<Bandwidth> missing_rate_;
};

}  // namespace

Wiring read_ibnetdiscover(std::string_view text, const Location& file,
                          const ImportOptions& options) {
  return IbImporter{parse_ib_records(text, file), options}.finish();
}

}  // namespace collsim
