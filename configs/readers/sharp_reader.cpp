#include "configs/readers/sharp_reader.hpp"

#include "configs/keys/keys.hpp"
#include "configs/readers/collective_names.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

template <class Reader>
std::vector<std::string> read_names(const Field& field, Reader reader) {
  std::vector<std::string> names;
  for (const Field& item : field.items()) names.emplace_back(name_of(reader(item)));
  if (names.empty()) field.must_be("one or more names", "leave it out for the library's own list");
  return names;
}

}  // namespace

SharpSpec read_sharp_spec(const Field& field) {
  const Section section{field, keys::sharp};
  SharpSpec spec;
  section.read("bandwidth", spec.bandwidth, read_bandwidth);
  section.read("latency", spec.latency, read_time);
  section.read("by_default", spec.by_default, read_boolean);
  section.read("trees", spec.trees, read_count, spec.trees);
  if (const auto types = section.find("types")) spec.types = read_names(*types, read_data_type);
  if (const auto reductions = section.find("reductions")) {
    spec.reductions = read_names(*reductions, read_reduction);
  }
  return spec;
}

std::optional<SharpSpec> read_sharp(const Field& field) {
  if (field.tree()->kind == YamlNode::Kind::mapping) return read_sharp_spec(field);
  return read_boolean(field) ? std::optional{SharpSpec{}} : std::nullopt;
}

}  // namespace collsim
