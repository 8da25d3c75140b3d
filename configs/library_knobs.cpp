#include "configs/library_knobs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

struct KnobKeys {
  Knob knob;
  Words keys;
};

/// The broad knobs cover every figure between them, so that a site that is slower throughout stays
/// so under algorithms that its logs do not show. The tuner's figures only choose, and have none.
std::vector<KnobKeys> knob_table() {
  return {
      {{"launch", "starting a kernel"},
       {"gpu.kernel_latency", "gpu.launch_per_gpu", "gpu.launch_per_peer"}},
      {{"gpu_latency", "starts and hops within a node"},
       {"gpu.ll.startup", "gpu.ll.hop_latency", "gpu.ll.drift", "gpu.ll128.startup",
        "gpu.ll128.hop_latency", "gpu.ll128.drift", "gpu.simple.startup", "gpu.simple.hop_latency",
        "gpu.simple.drift", "gpu.nvls.startup", "gpu.nvls.drift", "gpu.nvls.chunk_overhead",
        "gpu.nvls.startup_per_gpu", "gpu.mesh_hop_latency", "gpu.send_recv.startup",
        "gpu.send_recv.hop_latency", "gpu.send_recv.drift"}},
      {{"gpu_bandwidth", "rates within a node"},
       {"gpu.nvlink_efficiency", "gpu.mesh_efficiency", "gpu.copy_bandwidth",
        "gpu.ll.channel_bandwidth", "gpu.ll128.channel_bandwidth", "gpu.simple.channel_bandwidth",
        "gpu.nvls.efficiency", "gpu.nvls.bandwidth", "gpu.send_recv.channel_bandwidth"}},
      {{"network_latency", "hops between nodes"},
       {"network.ll.hop_latency", "network.ll128.hop_latency", "network.simple.hop_latency",
        "network.proxy_per_channel", "network.proxy_per_peer", "network.fetch.latency",
        "network.rendezvous.latency", "network.sharp_latency", "gpu.sharp.chunk_overhead"}},
      {{"network_bandwidth", "rates between nodes"},
       {"network.efficiency", "network.ll.channel_bandwidth", "network.ll128.channel_bandwidth",
        "network.simple.channel_bandwidth", "network.send_recv.channel_bandwidth",
        "gpu.tree.two_nodes", "gpu.tree.more_nodes", "gpu.nvls.two_nodes", "gpu.nvls.more_nodes",
        "gpu.sharp.channel_bandwidth"}},
      {{"thread_launch", "one thread's launch on each GPU", true},
       {"gpu.launch_per_gpu", "gpu.launch_per_peer"}},
      {{"gpu_simple_latency", "Simple's latency within a node", true},
       {"gpu.simple.startup", "gpu.simple.hop_latency", "gpu.simple.drift"}},
      {{"gpu_ll_bandwidth", "LL's and LL128's rates within a node", true},
       {"gpu.ll.channel_bandwidth", "gpu.ll128.channel_bandwidth"}},
      {{"nvls_bandwidth", "NVLS's rate within a node", true},
       {"gpu.nvls.efficiency", "gpu.nvls.bandwidth"}},
      {{"network_simple_latency", "Simple's hops between nodes", true},
       {"network.simple.hop_latency"}},
      {{"network_ll_bandwidth", "LL's and LL128's rates between nodes", true},
       {"network.ll.channel_bandwidth", "network.ll128.channel_bandwidth"}},
      {{"rendezvous", "the handshake of longer messages", true}, {"network.rendezvous.latency"}},
      {{"tree_bandwidth", "the ceilings of trees", true},
       {"gpu.tree.two_nodes", "gpu.tree.more_nodes", "gpu.nvls.two_nodes", "gpu.nvls.more_nodes"}},
      {{"send_recv_bandwidth", "a send/recv channel's rate", true},
       {"gpu.send_recv.channel_bandwidth", "network.send_recv.channel_bandwidth"}},
  };
}

/// The keys under `library`, with those that the document leaves to the presets.
YamlTree figures_in_force(const Document& document, const Cluster& cluster) {
  YamlNode presets = *nccl_preset(cluster);
  const auto follow = [&](const std::string& part, auto preset) {
    if (const auto like = descendant(document.root(), "library." + part + ".like")) {
      presets.put({part, like->where, preset({"like", like, like->where})});
    }
  };
  follow("gpu", nccl_gpu_preset);
  follow("network", nccl_transport_preset);
  const auto own = descendant(document.root(), "library");
  const auto base = as_tree(std::move(presets));
  return own ? overlaid(base, in_long_form("library", own)) : base;
}

/// From one GPU of a node to another.
Duration nvlink_latency(const Cluster& cluster) {
  const auto cable = std::ranges::find(cluster.cables, Medium::nvlink, &Cable::medium);
  if (cable == cluster.cables.end()) return {};
  return cable->spec.latency * (cluster.is_gpu(cable->a) && cluster.is_gpu(cable->b) ? 1 : 2);
}

double in_microseconds(Duration time) { return Seconds{time}.count() * 1e6; }

}  // namespace

LibraryKnobs::LibraryKnobs(const Document& document, const Cluster& cluster) {
  const auto library = figures_in_force(document, cluster);
  const auto cables = nvlink_latency(cluster);
  for (const auto& [knob, keys] : knob_table()) {
    bool has_figures = false;
    for (const auto key : keys) {
      auto figure = std::ranges::find(figures_, key, &Figure::key);
      if (figure == figures_.end()) {
        const auto value = descendant(library, key);
        if (!value) continue;
        figure =
            figures_.insert(figure, read_figure({std::string{key}, value, value->where}, cables));
      }
      figure->knobs.push_back(knobs_.size());
      has_figures = true;
    }
    if (has_figures) knobs_.push_back(knob);
  }
}

LibraryKnobs::Figure LibraryKnobs::read_figure(const Field& field, Duration cables) {
  const auto& key = field.name();
  const auto [number, unit] = read_number_with_unit(field, "a figure", "2 us");
  Figure figure{.key = key,
                .number = static_cast<double>(number),
                .unit = std::string{unit},
                .where = field.where()};
  if (key.ends_with("efficiency")) {
    figure.least = 0.001;
    figure.most = 1;
  } else if (key.starts_with("gpu.") && key.ends_with("hop_latency")) {
    // The cables are most of an LL hop, so a slower hop is more than a larger figure.
    figure.number = in_microseconds(read_time(field));
    figure.unit = "us";
    figure.beside = in_microseconds(cables);
  }
  return figure;
}

Document LibraryKnobs::applied(Document document, std::span<const double> factors) const {
  document = document.with({"library.name", scalar_tree("nccl", document.locate("library"))});
  for (const Figure& figure : figures_) {
    double factor = 1;
    for (const auto knob : figure.knobs) factor *= factors[knob];
    if (factor == 1) continue;
    const double scaled = (figure.number + figure.beside) * factor - figure.beside;
    auto text = fmt::format("{:.4g}", std::clamp(scaled, figure.least, figure.most));
    // Read back, so that 12340 is not written as 1.234e+04.
    text = fmt::format("{} {}", static_cast<double>(leading_number(text)->number), figure.unit);
    document = document.with(
        {"library." + figure.key, scalar_tree(std::string{trimmed(text)}, figure.where)});
  }
  return document;
}

}  // namespace collsim
