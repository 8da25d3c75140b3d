#pragma once

#include <map>
#include <span>
#include <string>

#include "sim/workloads/training/training.hpp"

namespace collsim {

/// The GPUs on offer, as runs of neighbours that share an NVLink domain.
class DomainRuns {
 public:
  DomainRuns(const Cluster& cluster, std::span<const VertexId> gpus);

  /// The most neighbouring workers that can be kept in one domain throughout. As a scheduler
  /// does, it leaves the rest of a domain idle for that, where there are GPUs to spare.
  [[nodiscard]] std::int64_t block_for(const Parallelism& ways) const;

  /// How many workers then share a domain.
  [[nodiscard]] std::int64_t together(const Parallelism& ways) const;

  /// By worker.
  [[nodiscard]] std::vector<VertexId> place(const Training& training) const;

  [[nodiscard]] std::int64_t longest() const { return counts_.rbegin()->first; }

 private:
  std::vector<std::span<const VertexId>> runs_;
  std::map<std::int64_t, std::int64_t> counts_;  // by length
};

/// How many neighbouring workers share a domain, wherever one looks.
std::int64_t workers_together(const Cluster& cluster, std::span<const VertexId> placed);

/// The first kind of group that would fit in a domain of `domain_size` and lies in several, if any.
std::string straddling_group(const Training& training, const Cluster& cluster,
                             std::span<const VertexId> placed, std::int64_t domain_size);

FabricRates rates_of(const Cluster& cluster, std::span<const VertexId> gpus);

}  // namespace collsim
