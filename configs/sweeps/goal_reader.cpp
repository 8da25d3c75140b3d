#include "configs/sweeps/goal_reader.hpp"

#include "configs/keys/keys.hpp"
#include "configs/values/amounts.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

double read_bound(const Field& field, Limit limit) {
  switch (limit) {
    case Limit::cost:
    case Limit::run_cost:
    case Limit::network_cost: return read_dollars(field).count;
    case Limit::power: return read_power(field).count;
    case Limit::tokens_per_s: return read_amount(field);
    default: return read_span(field).count();
  }
}

}  // namespace

Goal read_goal(const Document& document) {
  const auto* entry = document.root()->find("plan");
  if (entry == nullptr) {
    throw BadInput{document.root()->where, "'plan' is missing from the scenario",
                   "add, for example, 'plan: {minimize: cost, p99_below: 20 ms}'"};
  }

  const Section plan{{"plan", entry->value, entry->value_location()}, keys::plan};

  Goal goal;
  if (plan.has("minimize") || plan.has("minimise")) {
    goal.minimize = read_choice<Aim>(plan.one_of({"minimize", "minimise"}), aim_names);
  }
  if (descendant(document.root(), "campaign")) {
    plan.forbid({"tokens"}, "a plan with a 'campaign'", "the campaign has its own length");
    plan.read("confidence", goal.confidence, read_fraction);
    if (goal.confidence > 0.99)
      plan.need("confidence", "")
          .must_be("at most 99%", "the trials do not resolve rarer outcomes");
  } else {
    plan.forbid({"confidence"}, "a plan without a 'campaign'",
                "add one, with the failures that make the date uncertain");
    if (plan.has("tokens") || plan.has("finish_within") || plan.has("run_cost_below") ||
        goal.minimize == Aim::run_cost)
      goal.tokens = read_amount(plan.need("tokens", "2T"));
  }
  for (std::size_t at = 0; at < stated_limits; ++at) {
    const auto limit = static_cast<Limit>(at);
    if (const auto field = plan.find(name_of(limit)))
      goal.bounds[limit] = read_bound(*field, limit);
  }
  return goal;
}

}  // namespace collsim
