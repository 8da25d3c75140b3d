#pragma once

#include <span>
#include <vector>

#include "sim/engine/network.hpp"
#include "sim/engine/wire.hpp"
#include "sim/schedule/schedule.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// A stream, or several that are known to have the same times.
struct Line {
  Walk walk;
  Bandwidth top_rate;
  Duration latency{};
};

struct UsedLink {
  LinkId id = 0;  // in the cluster
  Bandwidth capacity;
  double bytes = 0;  // in one run
};

/// All that decides a schedule's times on a network that does not change.
struct Circuit {
  const Schedule* schedule = nullptr;  // for its cargoes
  std::vector<Line> lines;
  Jagged<Wait> waits;
  std::vector<UsedLink> links;
  Jagged<Load> loads;  // by position in `links`, and only on those that can be full
  Jagged<Noise> noise;

  [[nodiscard]] StreamId size() const { return static_cast<StreamId>(lines.size()); }
  [[nodiscard]] const Cargo& cargo(StreamId id) const {
    return schedule->cargoes[lines[id].walk.cargo];
  }
  [[nodiscard]] std::int64_t messages(StreamId id) const {
    return cargo(id).messages(lines[id].walk);
  }
  [[nodiscard]] double messages() const {
    double total = 0;
    for (StreamId id = 0; id < size(); ++id) total += messages(id);
    return total;
  }
  [[nodiscard]] bool shares_links() const { return !loads.items().empty(); }
};

/// A line's times in one run.
struct Passage {
  Duration began{};  // or earlier
  Duration left{};   // of its last message
  Duration arrived{};
};

/// A line for each stream, on the network as it is now.
Circuit lay_circuit(Network& network, const Schedule& schedule, const Draws& draws);

/// Forgets the loads on links that their lines cannot fill even all together.
void drop_roomy_links(Circuit& circuit);

}  // namespace collsim
