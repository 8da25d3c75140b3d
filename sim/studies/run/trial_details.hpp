#pragma once

#include <cstdint>
#include <vector>

#include "sim/studies/run/run.hpp"

// The trial that a result describes, once more and in detail. The result must have its `details`.

namespace collsim {

/// Messages and steps together. Each makes about a kilobyte of a trace.
inline constexpr std::int64_t most_trace_events = 200'000;

/// Throws InvalidConfig for a trial past `most_trace_events`.
void refuse_long_trace(const Scenario& scenario, const Simulation& simulation);

/// Tells what each GPU's time went on. A collective's rank waits until the last has joined.
void replay_activities(const Scenario& scenario, const RunResult& result, const OnActivity& visit,
                       Meter meter = {});

struct SentMessage {
  VertexId from = 0;
  VertexId to = 0;
  Bytes size;
  Duration began{};
  Duration left{};
  Duration arrived{};
  std::vector<LinkId> links;  // as it began; under adaptive routing, one for each bundle
};

/// In the order in which they began.
std::vector<SentMessage> replay_messages(const Scenario& scenario, const RunResult& result,
                                         Meter meter = {});

}  // namespace collsim
