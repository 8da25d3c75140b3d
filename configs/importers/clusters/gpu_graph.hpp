#pragma once

#include "configs/importers/clusters/wiring.hpp"

namespace collsim {

/// For files that know GPUs but no hosts. `wiring` has bare GPUs; each `gpus_each` in a row become
/// a host that is `node`. The switches that `is_nvswitch` marks, those that serve one host alone,
/// and cables within a host become its NVLink. Throws BadInput where they cannot.
void gather_into_hosts(Wiring& wiring, const YamlTree& node, std::uint32_t gpus_each,
                       std::vector<bool> is_nvswitch, const Location& file);

/// Whether `gather_into_hosts` would find any.
bool has_nvlink(Wiring wiring, std::uint32_t gpus_each, std::vector<bool> is_nvswitch,
                const Location& file);

/// Gathers into the machine of --node. Without the flag, the GPUs stay bare.
void gather_as_told(Wiring& wiring, const ImportOptions& options, const Location& file);

/// "gpu0", "gpu1" and so on.
void add_bare_gpus(Wiring& wiring, std::int64_t count);

constexpr WireEnd gpu_end(std::size_t index) {
  return {WireEnd::Kind::gpu, static_cast<std::uint32_t>(index)};
}

}  // namespace collsim
