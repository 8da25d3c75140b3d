#include "sim/studies/calibrate/minimize.hpp"

#include <nlopt.h>

#include <exception>
#include <memory>
#include <new>
#include <stdexcept>

namespace collsim {
namespace {

/// Carries an exception past NLopt's C frames.
struct Objective {
  const std::function<double(std::span<const double>)>& cost;
  nlopt_opt optimizer;
  std::exception_ptr failure;

  static double at(unsigned count, const double* point, double* /*gradient*/, void* self) {
    auto& objective = *static_cast<Objective*>(self);
    try {
      return objective.cost({point, count});
    } catch (...) {
      objective.failure = std::current_exception();
      nlopt_force_stop(objective.optimizer);
      return 0;
    }
  }
};

}  // namespace

std::vector<double> minimize(const std::function<double(std::span<const double>)>& cost,
                             const Search& search) {
  std::vector<double> point = search.start;
  if (point.empty()) return point;
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> owner{
      nlopt_create(NLOPT_LN_BOBYQA, point.size()), nlopt_destroy};
  if (!owner) throw std::bad_alloc{};
  Objective objective{cost, owner.get()};
  nlopt_set_min_objective(owner.get(), Objective::at, &objective);
  nlopt_set_lower_bounds1(owner.get(), -search.bound);
  nlopt_set_upper_bounds1(owner.get(), search.bound);
  nlopt_set_initial_step1(owner.get(), search.first_step);
  nlopt_set_xtol_abs1(owner.get(), search.tolerance);
  nlopt_set_maxeval(owner.get(), search.most_evaluations);

  double lowest = 0;
  const nlopt_result outcome = nlopt_optimize(owner.get(), point.data(), &lowest);
  if (objective.failure) std::rethrow_exception(objective.failure);
  // Where rounding ends the search, the point is still the best one seen.
  if (outcome < 0 && outcome != NLOPT_ROUNDOFF_LIMITED) {
    throw std::runtime_error{"NLopt could not search"};
  }
  return point;
}

}  // namespace collsim
