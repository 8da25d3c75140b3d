#include "configs/readers/flows_reader.hpp"

#include "configs/keys/keys.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {

std::vector<Flow> read_flows(const Field& field, PartNames& names) {
  std::vector<Flow> flows;
  for (const auto& item : field.items()) {
    const Section section{item, keys::flow};
    Flow flow{.from = names.one_gpu(section.need("from", "0")),
              .to = names.one_gpu(section.need("to", "1")),
              .size = read_size(section.need("size", "1 GB"))};
    section.read("start", flow.start, read_time);
    if (flow.from == flow.to) {
      section.refuse(
          "this flow runs from " + in_quotes(names.cluster().name(flow.to)) + " to itself",
          "'from' and 'to' are two different GPUs");
    }
    flows.push_back(flow);
  }
  if (flows.empty()) field.must_be("one or more flows", "for example {from: 0, to: 1, size: 1 GB}");
  return flows;
}

}  // namespace collsim
