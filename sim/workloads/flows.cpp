#include "sim/workloads/flows.hpp"

#include <utility>
#include <vector>

#include "sim/schedule/channel.hpp"

namespace collsim {

Schedule flow_schedule(std::span<const Flow> flows) {
  std::vector<VertexId> ends;
  for (const Flow& flow : flows) ends.insert(ends.end(), {flow.from, flow.to});
  ScheduleBuilder builder{std::move(ends), 1_B};
  for (std::uint32_t index = 0; index < flows.size(); ++index) {
    Channel channel{builder, {.number = index}};
    channel.open(2 * index, 2 * index + 1, channel.sequence_over({0, flows[index].size.count}));
  }
  return std::move(builder).finish();
}

}  // namespace collsim
