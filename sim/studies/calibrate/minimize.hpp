#pragma once

#include <functional>
#include <span>
#include <vector>

namespace collsim {

struct Search {
  std::vector<double> start;
  double bound = 1;  // every coordinate stays within this of zero
  double first_step = 0.1;
  double tolerance = 1e-3;
  int most_evaluations = 1000;
};

/// The lowest point found, without derivatives, by NLopt's BOBYQA (Powell, 2009).
std::vector<double> minimize(const std::function<double(std::span<const double>)>& cost,
                             const Search& search);

}  // namespace collsim
