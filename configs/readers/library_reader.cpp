#include "configs/readers/library_reader.hpp"

namespace collsim {

void read_library(const Field& field) {
  const auto name = Section{field, {"name"}}.need("name", "ideal");
  read_position({field.name(), name.tree(), name.where()}, Words{"ideal"});
}

}  // namespace collsim
