#pragma once

#include <map>
#include <vector>

#include "sim/schedule/schedule.hpp"

namespace collsim {

/// Gives each stream the carrier that `carrier_of(stream)` returns, and stores equal ones once.
template <class CarrierOf>
void set_carriers(Schedule& schedule, const CarrierOf& carrier_of) {
  std::vector<Carrier> carriers;
  std::map<Carrier, CarrierId> known;
  for (Stream& stream : schedule.streams) {
    const Carrier carrier = carrier_of(stream);
    const auto [entry, is_new] = known.try_emplace(carrier, carriers.size());
    if (is_new) carriers.push_back(carrier);
    stream.carrier = entry->second;
  }
  schedule.carriers = std::move(carriers);
}

}  // namespace collsim
