#include <fmt/core.h>

#include "configs/document/yaml_node.hpp"
#include "configs/importers/clusters/formats.hpp"
#include "configs/importers/clusters/gpu_graph.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

struct AstraDimension {
  enum class Shape : std::uint8_t { ring, clique, star };
  Shape shape = Shape::ring;
  std::int64_t size = 1;
  WireSpeed speed;

  /// In one group. A ring of two is one cable.
  [[nodiscard]] std::int64_t cables() const {
    if (shape == Shape::star || (shape == Shape::ring && size > 2)) return size;
    return size * (size - 1) / 2;
  }
};

std::vector<AstraDimension> read_astra_dimensions(const Section& network,
                                                  const ImportOptions& options) {
  const auto shapes = network.need("topology", "[Ring, Switch]").items();
  const auto list = [&](std::string_view key, std::string_view example) {
    const auto field = network.need(key, example);
    auto items = field.items();
    if (items.size() != shapes.size() || items.empty()) {
      field.refuse(
          fmt::format("'{}' has {} items, and 'topology' has {}", key, items.size(), shapes.size()),
          "each list has one item for each dimension");
    }
    return items;
  };
  const auto sizes = list("npus_count", "[8, 4]");
  const auto rates = list("bandwidth", "[400, 50]");
  const auto latencies = list("latency", "[500, 2000]");
  std::vector<AstraDimension> dimensions;
  double gpus = 1;
  for (std::size_t at = 0; at < shapes.size(); ++at) {
    const auto size = read_integer(sizes[at], 1, std::int64_t{1} << 30);
    check_import_limit(gpus *= size, "GPUs", options, sizes[at].where());
    const std::chrono::duration<double, std::nano> latency{read_real(latencies[at], 0, 1e12)};
    dimensions.push_back(
        {read_choice<AstraDimension::Shape>(shapes[at], Words{"Ring", "FullyConnected", "Switch"}),
         size,
         {Bandwidth{read_real(rates[at], 1e-6, 1e8) * (1_GiB).count}, on_clock(latency)}});
  }
  return dimensions;
}

/// The group's GPUs are `first`, and those that follow at each `stride`.
void wire_astra_group(const AstraDimension& dimension, std::int64_t first, std::int64_t stride,
                      Wiring& wiring) {
  using enum AstraDimension::Shape;
  const auto& [shape, size, speed] = dimension;
  const auto gpu = [&](std::int64_t place) { return gpu_end(first + place * stride); };
  if (shape == star) wiring.switches.push_back({fmt::format("switch{}", wiring.switches.size())});
  for (std::int64_t place = 0; place < size; ++place) {
    if (shape == star) {
      wiring.wires.push_back({gpu(place), switch_end(wiring.switches.size() - 1), speed});
    } else if (shape == ring && size > 2) {
      wiring.wires.push_back({gpu(place), gpu((place + 1) % size), speed});
    } else {
      for (std::int64_t other = 0; other < place; ++other)
        wiring.wires.push_back({gpu(other), gpu(place), speed});
    }
  }
}

}  // namespace

Wiring read_astra_network(std::string_view text, const Location& file,
                          const ImportOptions& options) {
  const Location start{file.origin, 1, 1};
  const auto dimensions =
      read_astra_dimensions({{"the network", parse_yaml(text, start), start},
                             {"topology", "npus_count", "bandwidth", "latency"}},
                            options);
  std::int64_t gpus = 1;
  for (const auto& dimension : dimensions) gpus *= dimension.size;
  std::array<std::int64_t, 3> groups{};
  double cables = 0;
  for (const auto& dimension : dimensions) {
    const std::int64_t count = gpus / dimension.size;
    groups.at(std::size_t(dimension.shape)) += count;
    check_import_limit(cables += 1.0 * count * dimension.cables(), "links", options, file);
  }
  check_import_limit(groups[2], "switches", options, file);

  Wiring wiring;
  add_bare_gpus(wiring, gpus);
  std::int64_t stride = 1;
  for (const auto& dimension : dimensions) {
    if (dimension.cables() == 0) continue;
    for (std::int64_t first = 0; first < gpus; ++first) {
      if (first / stride % dimension.size == 0) wire_astra_group(dimension, first, stride, wiring);
    }
    stride *= dimension.size;
  }
  wiring.found = {{"gpus", gpus},          {"dimensions", std::ssize(dimensions)},
                  {"rings", groups[0]},    {"cliques", groups[1]},
                  {"switches", groups[2]}, {"links", std::ssize(wiring.wires)}};
  wiring.assume("its GB is 2^30 bytes, and ranks count along the first dimension first");
  gather_as_told(wiring, options, file);
  return wiring;
}

}  // namespace collsim
