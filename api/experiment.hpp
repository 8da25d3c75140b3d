#pragma once

#include "collsim/commands.hpp"
#include "configs/document/document.hpp"

namespace collsim {

struct Experiment::Contents {
  Document document;
  std::vector<Override> changes;  // that made it, which hold a swept key at one value
};

}  // namespace collsim
