#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "topologies/blueprint.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {

/// The cables that leave one tier of switches upward. A switch with d cables down has
/// d * (bandwidth below) / (oversubscription * bandwidth above) of them, rounded up.
class Uplinks {
 public:
  Uplinks(const LinkSpec& below, const UplinkSpec& wanted);

  [[nodiscard]] const LinkSpec& link() const { return link_; }
  [[nodiscard]] std::int64_t count_for(std::int64_t down) const;

  /// How many of a switch's ports face down, as a multiple of `step`. The first choice is half, so
  /// that oversubscription takes uplinks away and moves no node; the next, the most that give the
  /// exact ratio; the last, the most that fit.
  [[nodiscard]] std::optional<std::int64_t> ports_down(int ports, std::int64_t step) const;

 private:
  [[nodiscard]] bool is_exact_for(std::int64_t down) const;

  LinkSpec link_;
  double per_cable_down_;
};

/// `need` says what a switch would have to hold; `remedy` is a way out besides more ports.
InvalidConfig too_few_ports(const NetworkSpec& network, const std::string& need,
                            const std::string& remedy);

}  // namespace collsim
