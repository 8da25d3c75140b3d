#pragma once

#include <span>
#include <string>
#include <vector>

#include "reports/json.hpp"
#include "sim/runtime/job_times.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

enum class TrackKind : std::uint8_t { activity, stream, send, receive };

struct TraceSlice {
  VertexId vertex = 0;
  TrackKind kind = TrackKind::activity;
  Interval span;
  std::string name;
  Json::Object arguments;
  std::size_t arrow = 0;  // that a send starts and a receive ends
};

/// A span in which a message is on a link.
struct LinkSlice {
  LinkId link = 0;
  Interval span;
};

/// In Chrome's trace event format, which Perfetto opens.
std::string chrome_trace(const Cluster& cluster, std::vector<TraceSlice> slices,
                         std::span<const LinkSlice> on_links);

}  // namespace collsim
