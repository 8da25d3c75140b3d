#pragma once

#include <map>
#include <vector>

#include "sim/schedule/schedule.hpp"

namespace collsim {

/// Gives each connection the transport that `transport_of(connection)` returns, and stores equal
/// ones once.
template <class TransportOf>
void set_transports(Schedule& schedule, const TransportOf& transport_of) {
  std::vector<TransportCost> transports;
  std::map<TransportCost, TransportId> known;
  for (Connection& connection : schedule.connections) {
    const TransportCost transport = transport_of(connection);
    const auto [entry, is_new] = known.try_emplace(transport, transports.size());
    if (is_new) transports.push_back(transport);
    connection.transport = entry->second;
  }
  schedule.transports = std::move(transports);
}

}  // namespace collsim
