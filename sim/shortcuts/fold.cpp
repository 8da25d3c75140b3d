#include "sim/shortcuts/fold.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "topologies/hash.hpp"
#include "topologies/routing/refine.hpp"

namespace collsim {
namespace {

std::uint64_t bits_of(double number) { return std::bit_cast<std::uint64_t>(number); }

/// Lines and the links that they share, as the vertices of one graph: lines first.
class Folder {
 public:
  Folder(const Circuit& circuit, std::span<const Duration> starts) : circuit_{circuit} {
    std::vector<std::uint64_t> colours;
    colours.reserve(circuit.size());
    for (StreamId id = 0; id < circuit.size(); ++id) colours.push_back(colour(id, starts[id]));
    if (circuit.shares_links()) vertex_of_.resize(circuit.links.size());
    for (const Load& load : circuit.loads.items()) {
      if (vertex_of_[load.link] != 0) continue;
      vertex_of_[load.link] = static_cast<std::uint32_t>(colours.size());
      colours.push_back(bits_of(circuit.links[load.link].capacity.bytes_per_second));
    }
    const Jagged<Observer> graph = observers(colours.size());
    classes_ = refine(std::move(colours), graph);
  }

  Folded fold() && {
    Folded folded{.circuit = {.schedule = circuit_.schedule, .links = circuit_.links}};
    for (const std::uint32_t first : classes_.first_member) {
      if (first >= circuit_.size()) break;
      folded.first_member.push_back(first);
      folded.circuit.lines.push_back(circuit_.lines[first]);
      folded.circuit.noise.add_row(circuit_.noise[first]);
      add_waits(folded.circuit.waits, first);
    }
    add_loads(folded.circuit);
    drop_roomy_links(folded.circuit);
    folded.class_of = std::move(classes_.class_of);
    folded.class_of.resize(circuit_.size());
    return folded;
  }

 private:
  [[nodiscard]] std::uint64_t colour(StreamId id, Duration start) const {
    if (!circuit_.noise[id].empty()) return hash_of(id);
    const Line& line = circuit_.lines[id];
    return hash_of(circuit_.cargo(id).rhythm(line.walk), bits_of(line.top_rate.bytes_per_second),
                   line.latency.count(), start.count());
  }

  [[nodiscard]] Jagged<Observer> observers(std::size_t vertices) const {
    return Jagged<Observer>::filed(vertices, [&](const auto& file) {
      for (StreamId id = 0; id < circuit_.size(); ++id) {
        for (const Wait& wait : circuit_.waits[id]) {
          file(wait.on, {id, static_cast<std::uint32_t>(wait.offset) << 1U |
                                 static_cast<std::uint32_t>(wait.until)});
        }
        for (const auto [link, weight] : circuit_.loads[id]) {
          const auto label = static_cast<std::uint32_t>(mix(bits_of(weight)));
          file(vertex_of_[link], {id, label});
          file(id, {vertex_of_[link], label});
        }
      }
    });
  }

  void add_waits(Jagged<Wait>& folded, StreamId member) {
    waits_.assign(circuit_.waits[member].begin(), circuit_.waits[member].end());
    for (Wait& wait : waits_) wait.on = classes_.class_of[wait.on];
    std::ranges::sort(waits_);
    waits_.erase(std::ranges::unique(waits_).begin(), waits_.end());
    folded.add_row(waits_);
  }

  // The first link of a class stands for it, under the weight of all the lines that cross it.
  void add_loads(Circuit& folded) const {
    const auto crossings = Jagged<Load>::filed(folded.size(), [&](const auto& file) {
      for (StreamId id = 0; id < circuit_.size(); ++id) {
        for (const Load& load : circuit_.loads[id]) {
          const std::uint32_t vertex = vertex_of_[load.link];
          if (classes_.first_member[classes_.class_of[vertex]] != vertex) continue;
          file(classes_.class_of[id], load);
        }
      }
    });
    std::vector<double> weights(vertex_of_.size());
    for (StreamId id = 0; id < folded.size(); ++id) {
      for (const auto [link, weight] : crossings[id]) weights[link] += weight;
      Bandwidth& top_rate = folded.lines[id].top_rate;
      for (const Load& crossing : crossings[id]) {
        const double weight = std::exchange(weights[crossing.link], 0);
        if (weight == 0) continue;
        folded.loads.push({crossing.link, weight});
        top_rate = std::min(top_rate, folded.links[crossing.link].capacity / weight);
      }
      folded.loads.end_row();
    }
  }

  const Circuit& circuit_;
  std::vector<std::uint32_t> vertex_of_;  // by link
  Partition classes_;
  std::vector<Wait> waits_;
};

}  // namespace

Folded fold(const Circuit& circuit, std::span<const Duration> starts) {
  return Folder{circuit, starts}.fold();
}

}  // namespace collsim
