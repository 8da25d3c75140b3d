#include "topologies/bill.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace collsim {
namespace {

class Till {
 public:
  Till(const Prices& prices, const Cluster& cluster) : prices_{prices.wares} {
    const auto take = [&](Ware ware, const std::string& key) {
      const auto model = prices.models.find(key);
      if (model != prices.models.end()) price_of(ware) = model->second;
      return model != prices.models.end();
    };
    take(Ware::gpu, "gpus." + cluster.gpu_model);
    // A model is priced whole, whatever its speed and the ports in use.
    if (take(Ware::nic, "nics." + cluster.nic_model)) nic_units_ = 1.0 / cluster.planes;
    if (take(Ware::network_switch, "switches." + cluster.switch_model)) {
      price_of(Ware::switch_port) = price_of(Ware::sharp) = {};
    } else if (cluster.transport != Transport::infiniband) {
      take(Ware::network_switch, "ethernet.switch");
      take(Ware::switch_port, "ethernet.switch_port");
    }
  }

  void add(Ware ware, double scale = 1) {
    ++counts_.at(std::size_t(ware));
    units_.at(std::size_t(ware)) += ware == Ware::nic ? nic_units_.value_or(scale) : scale;
  }

  [[nodiscard]] Bill total() const {
    Bill bill;
    for (std::size_t at = 0; at < ware_names.size(); ++at) {
      const Price& price = prices_.at(at);
      const BillLine line{static_cast<Ware>(at),
                          counts_.at(at),
                          {price.cost.count * units_.at(at)},
                          {price.power.count * units_.at(at)},
                          price};
      bill.lines.at(at) = line;
      bill.cost.count += line.cost.count;
      bill.power.count += line.power.count;
      if (line.ware >= Ware::nic) bill.network_cost.count += line.cost.count;
      if (line.count > 0 && price.illustrative) bill.illustrative = true;
    }
    return bill;
  }

 private:
  Price& price_of(Ware ware) { return prices_.at(std::size_t(ware)); }

  std::optional<double> nic_units_;  // for each cable, where a model is priced
  std::array<Price, ware_names.size()> prices_;
  std::array<std::int64_t, ware_names.size()> counts_{};
  std::array<double, ware_names.size()> units_{};
};

void add_nodes(const Cluster& cluster, std::int64_t spares, Till& till) {
  std::map<std::uint32_t, int> nodes_in_domain;
  for (const Node& node : cluster.nodes) ++nodes_in_domain[node.domain];
  const auto add = [&](const Node& node) {
    till.add(Ware::node);
    for (std::size_t gpu = 0; gpu < node.gpus.size(); ++gpu) {
      till.add(Ware::gpu);
      if (nodes_in_domain[node.domain] > 1) till.add(Ware::rack_nvlink);
    }
  };
  std::ranges::for_each(cluster.nodes, add);
  for (std::int64_t spare = 0; spare < spares; ++spare) add(cluster.nodes.front());
}

void add_network(const Cluster& cluster, Bandwidth priced_speed, Till& till) {
  for (const Vertex& vertex : cluster.vertices) {
    if (vertex.role < Role::leaf) continue;
    till.add(Ware::network_switch);
    if (vertex.reduces) till.add(Ware::sharp);
  }
  for (const Cable& cable : cluster.cables) {
    if (cable.medium != Medium::network) continue;
    till.add(Ware::cable);
    const double scale = cable.spec.bandwidth / priced_speed;
    for (const VertexId end : {cable.a, cable.b}) {
      till.add(cluster.vertices[end].role < Role::leaf ? Ware::nic : Ware::switch_port, scale);
      till.add(Ware::optic, scale);
    }
  }
}

/// Four digits, and how many times the number was divided by a thousand.
std::pair<std::string, std::size_t> in_thousands(double number) {
  std::size_t steps = 0;
  for (; number >= 1000 && steps < 3; ++steps) number /= 1000;
  return {fmt::format("{:.4g}", number), steps};
}

}  // namespace

Bill bill_of(const Cluster& cluster, const Prices& prices, std::int64_t spares) {
  Till till{prices, cluster};
  add_nodes(cluster, spares, till);
  for (const Nic& nic : cluster.nodes.front().nics) {
    for (std::int64_t port = 0; port < spares * cluster.planes; ++port)
      till.add(Ware::nic, cluster.cables[nic.cable].spec.bandwidth / prices.speed);
  }
  add_network(cluster, prices.speed, till);
  Bill bill = till.total();
  bill.lines.at(std::size_t(Ware::nic)).count /= cluster.planes;
  bill.at_the_meter = {bill.power.count * prices.pue};
  const std::chrono::hours hour{1};
  if (!prices.gpu_hour) bill.written_off_hourly = hour / prices.lifetime;
  bill.hourly.count = prices.gpu_hour ? prices.gpu_hour->count * bill.count(Ware::gpu)
                                      : bill.cost.count * bill.written_off_hourly +
                                            bill.kilowatt_hours(hour) * prices.electricity.count;
  bill.leaves = std::ranges::count(cluster.vertices, Role::leaf, &Vertex::role);
  bill.spines = std::ranges::count(cluster.vertices, Role::spine, &Vertex::role);
  bill.cores = std::ranges::count(cluster.vertices, Role::core, &Vertex::role);
  return bill;
}

std::string to_text(Dollars cost) {
  const auto [digits, steps] = in_thousands(cost.count);
  return fmt::format("${}{}", digits, std::array{"", "k", "M", "B"}.at(steps));
}

std::string to_text(Watts power) {
  const auto [digits, steps] = in_thousands(power.count);
  return fmt::format("{} {}", digits, std::array{"W", "kW", "MW", "GW"}.at(steps));
}

}  // namespace collsim
