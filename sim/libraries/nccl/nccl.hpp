#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/libraries/nccl/ports.hpp"
#include "sim/libraries/nccl/protocol.hpp"
#include "sim/schedule/collective.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

struct NcclSettings;

/// One way to carry out a collective, and the time that NCCL's tuner believes it takes.
struct NcclOption {
  Algorithm algorithm = Algorithm::ring;
  Protocol protocol = Protocol::simple;
  Seconds estimate{};
};

struct NcclRun {
  Schedule schedule;
  Algorithm algorithm = Algorithm::ring;
  Protocol protocol = Protocol::simple;
  std::uint32_t channels = 1;
  std::vector<NcclOption> options;  // the best first; none for send and receive
};

/// NCCL on one cluster. Both arguments must outlive it.
class Nccl {
 public:
  Nccl(const Cluster& cluster, const NcclSettings& settings);

  /// What NCCL would run. Throws InvalidConfig if a forced algorithm or protocol cannot.
  /// Trees in the switches keep off the links that are `down`.
  [[nodiscard]] NcclRun plan(const Collective& collective, std::span<const LinkId> down = {}) const;

  [[nodiscard]] Efficiency efficiency() const;

 private:
  const Cluster& cluster_;
  const NcclSettings& settings_;
  std::vector<GpuPorts> ports_;
};

}  // namespace collsim
