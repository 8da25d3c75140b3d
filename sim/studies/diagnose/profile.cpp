#include "sim/studies/diagnose/profile.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace collsim {

std::vector<double> Profile::seen() const {
  std::vector<double> values;
  for (const auto& value : by_rank) {
    if (value) values.push_back(*value);
  }
  return values;
}

double Profile::highest() const { return std::ranges::max(seen()); }
double Profile::lowest() const { return std::ranges::min(seen()); }
double Profile::median() const { return median_of(seen()); }
double Profile::scatter() const { return deviation_of(seen()); }

Profile operator-(Profile a, const Profile& b) {
  for (std::size_t rank = 0; rank < a.by_rank.size(); ++rank) {
    if (auto& value = a.by_rank[rank]) *value -= b.by_rank[rank].value_or(0);
  }
  return a;
}

double mean_of(const std::vector<double>& values) {
  return values.empty() ? 0 : std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double deviation_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / values.size());
}

}  // namespace collsim
