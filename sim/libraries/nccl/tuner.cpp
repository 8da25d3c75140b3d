// time = latency + size / algbw, with the rules and figures of graph/tuning.cc in NCCL 2.30,
// and those of 2.21.5, 2.27.7 and 2.28.9 where they differ.
// N ranks, M nodes, G ranks a node, n paths; i is a hop inside a node and e one between nodes.
#include "sim/libraries/nccl/cost_model.hpp"

#include <algorithm>
#include <bit>

namespace collsim {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

/// In microseconds.
struct Latencies {
  ByProtocol<double> base;
  ByProtocol<double> i;
  ByProtocol<double> e;
};

constexpr Latencies ring_latencies{{6.6, 14, 8.4}, {0.6, 1.9, 3.4}, {2.7, 4, 14}};
constexpr Latencies tree_latencies{{6.8, 14, 8.4}, {0.6, 1.25, 4}, {5, 8.5, 14}};

/// Before 2.23.
constexpr Latencies older_tree_latencies{{6.8, 14, 0}, {0.6, 1.25, 28}, {5, 8.5, 28}};

/// Tenths of a tree's bandwidth that sizes from 64 bytes up, by doubling, are believed to reach.
constexpr ByProtocol<std::array<int, 24>> tree_tenths{
    {10, 10, 10, 10, 9, 8, 7, 7, 7, 7, 6, 5, 4, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 10},
    {10, 10, 10, 10, 10, 9, 8, 8, 8, 7, 6, 6, 6, 6, 6, 6, 8, 9, 9, 9, 9, 10, 10, 10},
    {9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 6, 5, 5, 5, 5, 6, 7, 8, 7, 7, 8, 9, 9, 9}};

class Tuner {
 public:
  Tuner(Protocol protocol, const Call& call)
      : protocol_{protocol},
        layout_{call.layout},
        table_{call.settings.gpu.tuner},
        collective_{call.collective},
        version_{call.settings.version},
        all_reduce_{call.collective.op == Operation::all_reduce},
        n_{1.0 * call.collective.rank_count()},
        m_{1.0 * call.layout.nodes()},
        g_{n_ / m_},
        levels_{std::bit_width(call.layout.nodes()) - 1.0} {}

  [[nodiscard]] Seconds ring() const {
    const Bandwidth all_paths = layout_.path_rate * layout_.paths;
    const ByProtocol<Bandwidth> bus{std::min(all_paths / 2, table_.ll.on(layout_.nodes())),
                                    std::min(all_paths * 0.92, table_.ring_ll128 * layout_.paths),
                                    all_paths};
    const Seconds time = estimate(ring_latency(), from_bus(bus[protocol_]));
    // A long ring rounds fp8 too often.
    const bool fp8 = width_of(collective_.type) == 1 && !is_integer(collective_.type);
    return fp8 && reduces(collective_.op) && n_ > 8 ? time * 1024 : time;
  }

  [[nodiscard]] Seconds tree() const {
    const double paths = layout_.paths;
    const Bandwidth speed = m_ == 2 ? inside_rate(layout_.path_rate, paths) : layout_.path_rate;
    const Bandwidth simple = std::min(speed * 0.92, table_.tree.on(layout_.nodes())) * paths;
    const ByProtocol<Bandwidth> bus{std::min(simple / 3.8, table_.ll.on(layout_.nodes())),
                                    std::min(simple * (m_ == 1 ? 7.0 / 9 : 120.0 / 128),
                                             table_.tree_ll128.on(layout_.nodes()) * paths),
                                    simple};
    const bool plain = g_ == 1 || (m_ > 1 && table_.hopper_or_later);
    const auto& [base, i, e] = version_ < 23 ? older_tree_latencies : tree_latencies;
    return estimate(base[protocol_] + 2 * ((g_ - 1) * i[protocol_] + levels_ * e[protocol_]),
                    bus[protocol_] * (plain ? 0.85 : 1) * tree_share(23) / 2);
  }

  [[nodiscard]] Seconds nvls() const {
    const Bandwidth between = m_ == 1 ? table_.nvls_path_bandwidth : layout_.rail;
    const double latency = m_ == 1 ? 25 : 25 + 18;
    if (version_ < 28) return estimate(latency, older_nvls_rate(between));
    const Bandwidth bus = std::min(nvls_head_rate(), between) * layout_.heads();
    return estimate(latency, all_reduce_ ? from_bus(bus) : bus);
  }

  [[nodiscard]] Seconds nvls_tree() const {
    const double latency = 25 + 2 * levels_ * 20.9;
    if (version_ < 28) return estimate(latency, older_nvls_rate(layout_.rail / (m_ == 2 ? 1 : 2)));
    const Bandwidth head = std::min({nvls_head_rate(), layout_.rail * (m_ == 2 ? 2 : 1),
                                     table_.nvls_tree.on(layout_.nodes()),
                                     version_ < 30 && m_ > 2 ? table_.older_nvls_tree : unlimited});
    const double share = table_.corrects_nvls_tree ? tree_share(24) : 1;
    return estimate(latency, from_bus(head * layout_.heads() * share));
  }

  [[nodiscard]] Seconds pat() const {
    return estimate(8 + levels_ * 14 / 3.5 + 2.8 * n_, layout_.path_rate * layout_.paths * 0.75);
  }

  [[nodiscard]] Seconds sharp() const {
    const double heads = layout_.heads();
    const Bandwidth inside = inside_rate(layout_.rail, heads);
    const Bandwidth rate =
        all_reduce_ ? inside * heads / (g_ / heads + 1) * (table_.hopper_or_later ? 0.85 : 1)
                    : std::min(inside, layout_.rail * 0.9) * g_;
    return estimate(2 * (std::min(1.0, g_ - 1) * 3.7 + 0.4 * (g_ - 1)) + 31, rate);
  }

 private:
  [[nodiscard]] Seconds estimate(double latency, Bandwidth algbw) const {
    return Microseconds{latency} + Seconds{collective_.size().count / algbw.bytes_per_second};
  }

  [[nodiscard]] Bandwidth from_bus(Bandwidth bus) const {
    return bus / bus_factor(collective_.op, std::max<Rank>(collective_.rank_count(), 2));
  }

  /// Trees' paths may be twice as fast inside a node as between nodes.
  [[nodiscard]] Bandwidth inside_rate(Bandwidth between, double paths) const {
    return std::max(between, std::min(between * 2, layout_.nvlink / paths));
  }

  /// Each head's shard crosses every GPU's link once, and the head's own twice.
  [[nodiscard]] Bandwidth nvls_path_rate() const {
    return std::min(table_.nvls_path_bandwidth, layout_.nvlink / (layout_.heads() + 1.0));
  }

  [[nodiscard]] Bandwidth nvls_head_rate() const {
    const double heads = layout_.heads();
    return nvls_path_rate() * table_.nvls_efficiency * (std::max(heads - 1, 1.0) / heads) *
           (all_reduce_ ? 2 : (g_ - 1) / g_);
  }

  [[nodiscard]] Bandwidth older_nvls_rate(Bandwidth between) const {
    return std::min(nvls_path_rate(), between) * layout_.heads() * 5 / 6;
  }

  [[nodiscard]] double tree_share(std::size_t sizes) const {
    const auto units = static_cast<std::uint64_t>(collective_.size().count / 64);
    const std::size_t index = std::bit_width(units | 1U) - 1;
    return index < sizes ? tree_tenths[protocol_].at(index) / 10.0 : 1;
  }

  [[nodiscard]] double ring_latency() const {
    const bool simple = protocol_ == Protocol::simple;
    const double base = ring_latencies.base[protocol_];
    const double e = (g_ == 1 ? tree_latencies : ring_latencies).e[protocol_];
    double i = ring_latencies.i[protocol_];
    if (has_root(collective_.op)) {
      if (m_ == 1 && layout_.switched) return base + i;
      const Latencies& hops = simple ? tree_latencies : ring_latencies;
      return base + (simple ? 1 : n_) * (m_ > 1 ? hops.e : hops.i)[protocol_];
    }
    if (m_ > 1) i = std::max(i, Microseconds{table_.least_hop}.count() * (simple ? 3 : 1));
    const double latency = base + (all_reduce_ ? 2 : 1) * ((n_ - m_) * i + (m_ - 1) * e);
    const bool fills_the_ring = collective_.size().count >= 64.0 * layout_.channels * n_;
    return all_reduce_ && simple && m_ > 1 && fills_the_ring ? latency * 1.4 : latency;
  }

  Protocol protocol_;
  const Layout& layout_;
  const TunerTable& table_;
  const Collective& collective_;
  int version_;
  bool all_reduce_;
  double n_;
  double m_;
  double g_;
  double levels_;
};

}  // namespace

Seconds ring_estimate(Protocol protocol, const Call& call) { return Tuner{protocol, call}.ring(); }
Seconds tree_estimate(Protocol protocol, const Call& call) { return Tuner{protocol, call}.tree(); }
Seconds nvls_estimate(Protocol protocol, const Call& call) { return Tuner{protocol, call}.nvls(); }
Seconds nvls_tree_estimate(Protocol protocol, const Call& call) {
  return Tuner{protocol, call}.nvls_tree();
}
Seconds sharp_estimate(Protocol protocol, const Call& call) {
  return Tuner{protocol, call}.sharp();
}
Seconds pat_estimate(Protocol protocol, const Call& call) { return Tuner{protocol, call}.pat(); }

}  // namespace collsim
