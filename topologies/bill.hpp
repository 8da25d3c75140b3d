#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "topologies/cluster.hpp"

namespace collsim {

struct Dollars {
  double count = 0;

  friend constexpr auto operator<=>(Dollars, Dollars) = default;
};

struct Watts {
  double count = 0;

  friend constexpr auto operator<=>(Watts, Watts) = default;
};

/// What a cluster is bought in. From `nic` on, the parts are the network's.
enum class Ware : std::uint8_t {
  gpu,
  node,
  rack_nvlink,  // for each GPU of an NVLink domain of several nodes
  nic,
  network_switch,
  switch_port,  // in use
  sharp,        // for each switch that reduces
  cable,
  optic,
};
inline constexpr auto ware_names = std::to_array<std::string_view>(
    {"gpu", "node", "rack_nvlink", "nic", "switch", "switch_port", "sharp", "cable", "optic"});

struct Price {
  Dollars cost;
  Watts power;
  bool illustrative = false;  // shipped, and not the user's own
  std::string key;            // under `prices:`
};

struct Prices {
  std::array<Price, ware_names.size()> wares;  // `gpu` is a plain one
  std::map<std::string, Price> models;         // by their keys, as "gpus.h100"
  /// That of the NIC, port and optic priced. Others cost and draw in proportion to their own.
  Bandwidth speed;
  std::optional<Dollars> gpu_hour;  // rent, in place of the next two
  Seconds lifetime{};
  Dollars electricity;  // a kWh
  double pue = 1;
};

struct BillLine {
  Ware ware = Ware::gpu;
  std::int64_t count = 0;
  Dollars cost;
  Watts power;
  Price price;
};

struct Bill {
  std::array<BillLine, ware_names.size()> lines;
  std::int64_t leaves = 0;
  std::int64_t spines = 0;
  std::int64_t cores = 0;
  Dollars cost;
  Dollars network_cost;
  Watts power;
  bool illustrative = false;      // any of its prices is
  Dollars hourly;                 // rent, or the write-off and the electricity
  double written_off_hourly = 0;  // the share of `cost` that is in that
  Watts at_the_meter;             // with cooling

  [[nodiscard]] Dollars cost_of(Seconds time) const {
    return {hourly.count * (time / std::chrono::hours{1})};
  }
  [[nodiscard]] double kilowatt_hours(Seconds time) const {
    return at_the_meter.count / 1e3 * (time / std::chrono::hours{1});
  }

  [[nodiscard]] std::int64_t count(Ware ware) const { return lines.at(std::size_t(ware)).count; }
};

/// Counts the parts in the cluster's graph, and prices them with some more nodes like its first.
Bill bill_of(const Cluster& cluster, const Prices& prices, std::int64_t spares = 0);

/// For people: "$1.25M", "10.2 kW".
std::string to_text(Dollars cost);
std::string to_text(Watts power);

}  // namespace collsim
