#include "configs/readers/nccl_costs.hpp"

#include <fmt/format.h>
#include "configs/keys/keys.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

double read_efficiency(const Field& field) { return read_real(field, 0.001, 1); }

ProtocolCosts read_protocol_costs(const Field& field, const Words& known) {
  const Section section{field, known};
  ProtocolCosts costs;
  section.read("hop_latency", costs.hop_latency, read_time);
  section.read("channel_bandwidth", costs.channel_bandwidth, read_bandwidth);
  section.read("startup", costs.startup, read_time);
  section.read("drift", costs.drift, read_time);
  return costs;
}

ByProtocol<ProtocolCosts> read_costs_by_protocol(const Section& section, const Words& known) {
  ByProtocol<ProtocolCosts> costs;
  section.read("ll", costs.ll, read_protocol_costs, known);
  section.read("ll128", costs.ll128, read_protocol_costs, known);
  section.read("simple", costs.simple, read_protocol_costs, known);
  return costs;
}

ByNodeCount ceilings_in(const Section& section) {
  ByNodeCount ceilings;
  section.read("one_node", ceilings.one_node, read_bandwidth);
  section.read("two_nodes", ceilings.two_nodes, read_bandwidth);
  section.read("more_nodes", ceilings.more_nodes, read_bandwidth);
  return ceilings;
}

ByNodeCount read_ceilings(const Field& field) { return ceilings_in({field, keys::ceiling}); }

NvlsCosts read_nvls_costs(const Field& field) {
  const Section section{field, keys::nvls};
  NvlsCosts costs{.tree = ceilings_in(section)};
  section.read("channels", costs.channels, read_count, most_nccl_channels);
  section.read("channels_on_two_nodes", costs.channels_on_two_nodes, read_count,
               most_nccl_channels);
  section.read("efficiency", costs.efficiency, read_efficiency);
  section.read("bandwidth", costs.bandwidth, read_bandwidth);
  section.read("chunk_overhead", costs.chunk_overhead, read_time);
  section.read("startup_per_gpu", costs.startup_per_gpu, read_time);
  section.read("startup", costs.startup, read_time);
  section.read("drift", costs.drift, read_time);
  return costs;
}

SizeStep read_size_step(const Field& field) {
  const Section section{field, keys::size_step};
  SizeStep step;
  section.read("from", step.from, read_size);
  section.read("latency", step.latency, read_time);
  return step;
}

TunerTable read_tuner_table(const Field& field) {
  const Section section{field, keys::tuner};
  TunerTable table;
  section.read("path_bandwidth", table.path_bandwidth, read_bandwidth);
  section.read("least_hop", table.least_hop, read_time);
  section.read("ll", table.ll, read_ceilings);
  section.read("ring_ll128", table.ring_ll128, read_bandwidth);
  section.read("tree", table.tree, read_ceilings);
  section.read("tree_ll128", table.tree_ll128, read_ceilings);
  section.read("nvls_tree", table.nvls_tree, read_ceilings);
  section.read("older_nvls_tree", table.older_nvls_tree, read_bandwidth);
  section.read("nvls_path_bandwidth", table.nvls_path_bandwidth, read_bandwidth);
  section.read("nvls_efficiency", table.nvls_efficiency, read_efficiency);
  section.read("hopper_or_later", table.hopper_or_later, read_boolean);
  section.read("corrects_nvls_tree", table.corrects_nvls_tree, read_boolean);
  section.read("ll128_in_node", table.ll128_in_node, read_boolean);
  section.read("ll128_across_nodes", table.ll128_across_nodes, read_boolean);
  section.read("pxn", table.pxn, read_boolean);
  section.read("pat", table.pat, read_boolean);
  return table;
}

}  // namespace

GpuCosts read_gpu_costs(const Field& field) {
  const Section section{field, keys::nccl_gpu};
  GpuCosts costs;
  section.read("kernel_latency", costs.kernel_latency, read_time);
  section.read("launch_per_gpu", costs.launch_per_gpu, read_time);
  section.read("launch_per_peer", costs.launch_per_peer, read_time);
  section.read("nvlink_efficiency", costs.nvlink_efficiency, read_efficiency);
  section.read("mesh_efficiency", costs.mesh_efficiency, read_efficiency);
  section.read("mesh_hop_latency", costs.mesh_hop_latency, read_time);
  section.read("copy_bandwidth", costs.copy_bandwidth, read_bandwidth);

  costs.protocols = read_costs_by_protocol(section, keys::gpu_protocol);
  if (const auto tree = section.find("tree")) {
    costs.tree = ceilings_in({*tree, keys::tree_ceiling});
  }
  section.read("nvls", costs.nvls, read_nvls_costs);
  if (const auto found = section.find("sharp")) {
    const Section sharp{*found, keys::sharp_cost};
    sharp.read("channel_bandwidth", costs.sharp_channel_bandwidth, read_bandwidth);
    sharp.read("chunk_overhead", costs.sharp_chunk_overhead, read_time);
  }
  section.read("send_recv", costs.send_recv, read_protocol_costs, keys::gpu_protocol);
  section.read("tuner", costs.tuner, read_tuner_table);
  return costs;
}

NetworkCosts read_network_costs(const Field& field) {
  const Section section{field, keys::nccl_network};
  NetworkCosts costs;
  section.read("efficiency", costs.efficiency, read_efficiency);
  costs.protocols = read_costs_by_protocol(section, keys::network_protocol);
  section.read("proxy_per_channel", costs.proxy_per_channel, read_time);
  section.read("proxy_per_peer", costs.proxy_per_peer, read_time);
  section.read("fetch", costs.fetch, read_size_step);
  section.read("rendezvous", costs.rendezvous, read_size_step);
  section.read("send_recv", costs.send_recv, read_protocol_costs, keys::network_send);
  section.read("sharp_latency", costs.sharp_latency, read_time);
  return costs;
}

const ErrorRanges& error_ranges() {
  static const ErrorRanges ranges = [] {
    const YamlTree preset = ranges_preset();
    ErrorRanges read;
    for (std::size_t kind = 0; kind < ErrorRanges::kinds.size(); ++kind) {
      for (std::size_t scale = 0; scale < ErrorRanges::scales.size(); ++scale) {
        for (std::size_t band = 0; band < size_bands.size(); ++band) {
          const auto key = fmt::format("{}.{}.{}", ErrorRanges::kinds.at(kind),
                                       ErrorRanges::scales.at(scale), size_bands.at(band).name);
          read.cells.at(kind).at(scale).at(band) =
              read_error_range({key, descendant(preset, key), {}});
        }
      }
    }
    return read;
  }();
  return ranges;
}

ErrorRange read_error_range(const Field& field) {
  const auto ends = field.items();
  return {read_float(ends.at(0)), read_float(ends.at(1))};
}

}  // namespace collsim
