#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/studies/bench/bench.hpp"

namespace collsim {

/// A factor on a group of the library's figures. At 1 they are as they were.
struct Knob {
  std::string name;
  std::string meaning;
  bool refines = false;  // it scales some of the figures of another knob
};

/// No factor goes above this, nor below its inverse.
inline constexpr double widest_factor = 10;

struct FittedKnob {
  enum class Finding : std::uint8_t {
    fitted,
    at_bound,
    no_effect,   // on the logged rows; it stays at 1
    confounded,  // other knobs do the same to them; it stays at 1
  };

  Knob knob;
  double factor = 1;
  Finding finding = Finding::fitted;

  [[nodiscard]] bool is_determined() const { return finding <= Finding::at_bound; }
};

struct CalibratedPoint {
  Bytes size;
  Seconds measured{};
  Seconds before{};
  Seconds after{};
  bool held_out = false;
};

/// The median of |predicted / measured - 1| over some points.
struct FitError {
  std::int64_t points = 0;
  double before = 0;
  double after = 0;
};

struct Calibration {
  std::vector<FittedKnob> knobs;
  std::vector<std::vector<CalibratedPoint>> curves;  // by bench; rows of size 0 have no point
  std::int64_t evaluations = 0;

  [[nodiscard]] std::vector<double> factors() const;
};

/// Over the points that were held out, or over the others. None where there are none.
std::optional<FitError> fit_error(std::span<const std::vector<CalibratedPoint>> curves,
                                  bool held_out, const std::optional<SizeBand>& band = {});

/// The scenario of one of the benches, with a factor for each knob.
using TunedScenario = std::function<Scenario(std::size_t bench, std::span<const double> factors)>;

/// Fits the knobs to the benches' measured times, leaving every fourth size out to test the fit.
Calibration calibrate(std::span<const Bench> benches, const std::vector<Knob>& knobs,
                      const TunedScenario& tuned, RunOptions options);

}  // namespace collsim
