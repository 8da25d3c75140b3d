#include "sim/schedule/collective.hpp"

#include <fmt/core.h>

#include <string>

#include "topologies/invalid_config.hpp"

namespace collsim {

void require_one_of(std::span<const Algorithm> offered, Algorithm algorithm, Operation op,
                    std::string_view library) {
  if (std::ranges::find(offered, algorithm) != offered.end()) return;
  std::string names{name_of(Algorithm::automatic)};
  for (const Algorithm other : offered) names += fmt::format(", {}", name_of(other));
  throw InvalidConfig{"collective.algorithm",
                      fmt::format("library {} has no {} algorithm for {}", library,
                                  name_of(algorithm), name_of(op)),
                      fmt::format("expected one of: {}", names)};
}

double Collective::bus_factor() const {
  return is_send ? 1 : collsim::bus_factor(op, rank_count());
}

}  // namespace collsim
