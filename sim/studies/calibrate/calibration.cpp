// With r = ln(predicted / measured) at each fitted row, and x = ln(factor) for each knob, minimises
//
//   mean(sqrt(r^2 + noise^2)) + pull * sum(x^2).
//
// The first term is the pseudo-Huber loss: a square within the noise of a measurement and linear
// beyond, so that a spike counts no more than any other miss. The second keeps a knob near its
// preset unless rows speak against it.
#include "sim/studies/calibrate/calibration.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <new>
#include <numeric>
#include <set>
#include <stdexcept>

#include "sim/studies/common/statistics.hpp"

namespace collsim {
namespace {

struct Search {
  std::vector<double> start;
  double bound = 1;  // every coordinate stays within this of zero
  double first_step = 0.1;
  double tolerance = 1e-3;
  int most_evaluations = 1000;
};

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

/// The lowest point found, without derivatives, by NLopt's BOBYQA (Powell, 2009).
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

constexpr double measurement_noise = 0.05;
constexpr double preset_pull = 0.004;
/// A knob is left alone if noise would make its factor more uncertain than this.
constexpr double most_uncertainty = 0.2;
constexpr double probe_step = 0.35;
constexpr std::size_t held_out_every = 4;
/// Of a longer table, the rest is held out as well.
constexpr std::size_t most_fitted_sizes = 48;

using LogErrors = std::vector<double>;

/// Each bench starts at another size, so that all sizes are fitted in some.
std::set<Bytes> sizes_to_fit(const Bench& bench, std::size_t offset) {
  std::set<Bytes> all;
  for (const BenchCase& one : bench.cases) all.insert(one.size);
  all.erase(0_B);
  const auto stride = 1 + all.size() / (most_fitted_sizes + 1);
  std::set<Bytes> fitted;
  for (std::size_t index = 0; const Bytes size : all) {
    const bool tests =
        all.size() >= held_out_every && (index / stride + offset) % held_out_every == 2;
    if (index++ % stride == 0 && !tests) fitted.insert(size);
  }
  return fitted;
}

/// Times some rows of the benches at any setting of the knobs.
class Predictor {
 public:
  template <typename Wanted>
  Predictor(std::span<const Bench> benches, const TunedScenario& tuned, const RunOptions& options,
            Wanted wanted)
      : benches_{benches.begin(), benches.end()}, tuned_{tuned}, options_{options} {
    for (std::size_t bench = 0; bench < benches_.size(); ++bench) {
      std::erase_if(benches_[bench].cases, [&](auto& one) { return !wanted(bench, one.size); });
    }
  }

  std::vector<BenchResult> results(std::span<const double> logs) {
    std::vector<double> factors;
    for (const double x : logs) factors.push_back(std::exp(x));
    for (std::size_t bench = 0; bench < benches_.size(); ++bench) {
      benches_[bench].scenario = tuned_(bench, factors);
    }
    ++evaluations_;
    return run_benches(benches_, options_);
  }

  LogErrors errors(std::span<const double> logs) {
    LogErrors errors;
    for (const BenchResult& result : results(logs)) {
      for (const BenchRow& row : result.rows) {
        errors.push_back(std::log(std::max(row.time, Seconds{1e-12}) / *row.asked.measured));
      }
    }
    return errors;
  }

  [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }

 private:
  std::vector<Bench> benches_;
  const TunedScenario& tuned_;
  RunOptions options_;
  std::int64_t evaluations_ = 0;
};

double dot(const LogErrors& a, const LogErrors& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// dr/dx at each row. The step is wide, to feel ceilings that are near but not reached.
LogErrors effect_of(std::size_t knob, std::size_t knobs, Predictor& predictor) {
  std::vector<double> logs(knobs);
  logs[knob] = probe_step;
  LogErrors effect = predictor.errors(logs);
  logs[knob] = -probe_step;
  std::ranges::transform(effect, predictor.errors(logs), effect.begin(),
                         [](double up, double down) { return (up - down) / (2 * probe_step); });
  return effect;
}

/// The standard error of x is the noise over the length of the effect.
bool is_telling(const LogErrors& effect) {
  return std::sqrt(dot(effect, effect)) >= measurement_noise / most_uncertainty;
}

/// Gram-Schmidt with pivoting, the broad knobs first: takes the knob with the most effect that
/// those already taken cannot imitate, until none has enough.
std::vector<std::size_t> choose_knobs(std::vector<FittedKnob>& knobs, Predictor& predictor) {
  using enum FittedKnob::Finding;
  std::vector<LogErrors> effects;
  for (std::size_t knob = 0; knob < knobs.size(); ++knob) {
    effects.push_back(effect_of(knob, knobs.size(), predictor));
    knobs[knob].finding = is_telling(effects.back()) ? confounded : no_effect;
  }
  const auto merit = [&](std::size_t knob) {
    return std::tuple{is_telling(effects[knob]), !knobs[knob].knob.refines,
                      dot(effects[knob], effects[knob])};
  };
  std::vector<std::size_t> all(knobs.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::size_t> chosen;
  while (chosen.size() < all.size()) {
    const auto best = std::ranges::max(all, {}, merit);
    const LogErrors taken = effects[best];
    if (!is_telling(taken)) break;
    chosen.push_back(best);
    knobs[best].finding = fitted;
    for (LogErrors& effect : effects) {
      const double share = dot(effect, taken) / dot(taken, taken);
      for (std::size_t row = 0; row < effect.size(); ++row) effect[row] -= share * taken[row];
    }
  }
  return chosen;
}

double fit_cost(const LogErrors& errors, const std::vector<double>& logs) {
  double loss = 0;
  for (const double r : errors) loss += std::hypot(r, measurement_noise) / errors.size();
  return loss + preset_pull * dot(logs, logs);
}

/// The logarithm of each knob's factor.
std::vector<double> fit_knobs(std::vector<FittedKnob>& knobs, Predictor& predictor) {
  const auto chosen = choose_knobs(knobs, predictor);
  const auto with_others = [&](std::span<const double> free) {
    std::vector<double> logs(knobs.size());
    for (std::size_t index = 0; index < chosen.size(); ++index) logs[chosen[index]] = free[index];
    return logs;
  };
  const auto cost = [&](std::span<const double> free) {
    const auto logs = with_others(free);
    return fit_cost(predictor.errors(logs), logs);
  };
  const Search search{.start = std::vector<double>(chosen.size()),
                      .bound = std::log(widest_factor),  // NOLINT(modernize-use-std-numbers)
                      .first_step = probe_step,
                      .tolerance = 0.005,
                      .most_evaluations = 40 * static_cast<int>(chosen.size())};
  const auto logs = with_others(minimize(cost, search));
  for (const auto knob : chosen) {
    knobs[knob].factor = std::exp(logs[knob]);
    if (std::abs(logs[knob]) > 0.99 * search.bound) {
      knobs[knob].finding = FittedKnob::Finding::at_bound;
    }
  }
  return logs;
}

}  // namespace

std::vector<double> Calibration::factors() const {
  std::vector<double> all;
  all.reserve(knobs.size());
  for (const FittedKnob& knob : knobs) all.push_back(knob.factor);
  return all;
}

std::optional<FitError> fit_error(std::span<const std::vector<CalibratedPoint>> curves,
                                  bool held_out, const std::optional<SizeBand>& band) {
  std::vector<double> before;
  std::vector<double> after;
  for (const auto& curve : curves) {
    for (const CalibratedPoint& point : curve) {
      if (point.held_out != held_out || (band && !band->holds(point.size))) continue;
      before.push_back(std::abs(point.before / point.measured - 1));
      after.push_back(std::abs(point.after / point.measured - 1));
    }
  }
  if (before.empty()) return std::nullopt;
  return FitError{std::ssize(before), median_of(before), median_of(after)};
}

Calibration calibrate(std::span<const Bench> benches, const std::vector<Knob>& knobs,
                      const TunedScenario& tuned, RunOptions options) {
  options.check.mode = CheckMode::off;
  // The search takes about this many predictions.
  options.meter = options.meter.part(1.0 / 25 / knobs.size());
  std::vector<std::set<Bytes>> fitted;
  for (const Bench& bench : benches) fitted.push_back(sizes_to_fit(bench, fitted.size()));
  Predictor some{benches, tuned, options,
                 [&](std::size_t bench, Bytes size) { return fitted[bench].contains(size); }};
  Predictor all{benches, tuned, options, [](std::size_t, Bytes size) { return size > 0_B; }};

  Calibration calibration;
  for (const Knob& knob : knobs) calibration.knobs.push_back({knob});
  const auto before = all.results(std::vector<double>(knobs.size()));
  const auto after = all.results(fit_knobs(calibration.knobs, some));
  calibration.evaluations = some.evaluations() + all.evaluations();
  for (std::size_t bench = 0; bench < benches.size(); ++bench) {
    auto& curve = calibration.curves.emplace_back();
    for (std::size_t row = 0; row < before[bench].rows.size(); ++row) {
      const BenchCase& asked = before[bench].rows[row].asked;
      curve.push_back({asked.size, *asked.measured, before[bench].rows[row].time,
                       after[bench].rows[row].time, !fitted[bench].contains(asked.size)});
    }
  }
  return calibration;
}

}  // namespace collsim
