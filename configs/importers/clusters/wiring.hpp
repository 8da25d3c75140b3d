#pragma once

#include <optional>
#include <string>
#include <vector>

#include "configs/values/field.hpp"
#include "topologies/blueprint.hpp"

namespace collsim {

struct ImportNote {
  std::string text;
  std::vector<std::string> names;  // of the parts that it is about
};

/// What the user adds to a topology file.
struct ImportOptions {
  YamlTree node;                         // as `node:` is written; null for a plain GPU
  Blueprint machine;                     // what `node` means
  std::vector<ImportNote> node_assumed;  // where it is a host's file
  std::vector<ImportNote> node_left_out;
  std::optional<Bandwidth> bandwidth;
  std::optional<Duration> latency;
  std::optional<double> oversubscription;
  std::optional<Field> hosts;  // a range, or "all"
  ClusterLimits limits;
};

struct WireEnd {
  enum class Kind : std::uint8_t { nic, gpu, network_switch };
  Kind kind = Kind::network_switch;
  std::uint32_t index = 0;  // of the host or the switch
  std::uint32_t slot = 0;   // within the host
  friend auto operator<=>(const WireEnd&, const WireEnd&) = default;
};

struct WireSpeed {
  Bandwidth bandwidth;
  Duration latency{};
  double loss = 0;
  friend auto operator<=>(const WireSpeed&, const WireSpeed&) = default;
};

/// Equal, parallel cables.
struct ImportedCable {
  WireEnd a;
  WireEnd b;
  WireSpeed speed;
  std::int64_t cables = 1;
};

/// A topology file's content, whatever its format, on the way to an explicit cluster.
struct Wiring {
  struct Switch {
    std::string name;
    bool sharp = false;
  };

  std::vector<std::string> hosts;  // in the order of ranks
  bool bare_gpus = false;          // `hosts` are GPUs, with no node around them
  YamlTree node;
  std::vector<std::vector<std::uint32_t>> nvlink_domains;  // of hosts; none for the node's own
  std::vector<Switch> switches;
  std::vector<ImportedCable> wires;
  std::optional<Transport> transport;

  std::vector<std::pair<std::string, std::int64_t>> found;  // counted in the file
  std::vector<ImportNote> assumed;
  std::vector<ImportNote> left_out;

  void assume(std::string text) { assumed.push_back({std::move(text)}); }
  /// Says nothing where there are no names.
  void leave_out(std::string_view what, std::vector<std::string> names);
};

constexpr WireEnd switch_end(std::size_t index) {
  return {.index = static_cast<std::uint32_t>(index)};
}

/// The flags' values or the defaults, noted as assumptions.
Bandwidth assume_bandwidth(const ImportOptions& options, std::string_view of, Wiring& wiring);
Duration assume_latency(const ImportOptions& options, Wiring& wiring);
void assume_node(const ImportOptions& options, Wiring& wiring);

/// Which of `names` --hosts picks. None without the flag.
std::optional<std::vector<bool>> chosen_hosts(const ImportOptions& options,
                                              const std::vector<std::string>& names);

/// Throws BadInput where a count of "GPUs", "switches" or "links" is past its limit.
void check_import_limit(double count, std::string_view things, const ImportOptions& options,
                        const Location& where);

/// Text that reads back as the same value: "400 Gb/s", "936.25 ns".
std::string exact_text(Bandwidth rate);
std::string exact_text(Duration time);

/// An explicit cluster, with ranges wherever they shorten it. The names must be a NameGiver's.
std::string wiring_yaml(const Wiring& wiring);

}  // namespace collsim
