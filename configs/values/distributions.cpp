#include "configs/values/distributions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "configs/keys/keys.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

Distribution::Shape read_distribution_shape(const Field& field) {
  return read_choice<Distribution::Shape>(
      field, keys::distribution_names,
      {{"fixed", "constant"}, {"exp", "exponential"}, {"gaussian", "normal"}});
}

Words parameters_of(Distribution::Shape shape) {
  switch (shape) {
    case Distribution::Shape::normal:
    case Distribution::Shape::log_normal: return {"mean", "stddev"};
    case Distribution::Shape::uniform: return {"min", "max"};
    case Distribution::Shape::pareto: return {"mean", "tail_index"};
    case Distribution::Shape::samples: return {"samples"};
    default: return {"mean"};
  }
}

void forbid_other_parameters(const Section& section, Distribution::Shape shape) {
  const auto own = parameters_of(shape);
  Words others = keys::distribution;
  std::erase(others, "distribution");
  for (const auto key : own) std::erase(others, key);
  section.forbid(
      others, fmt::format("the distribution '{}'", keys::distribution_names.at(std::size_t(shape))),
      suggestion({}, own) + "; or name another with 'distribution:'");
}

Distribution read_uniform(const Section& section) {
  Duration least{};
  section.read("min", least, read_time);
  const auto max = section.need("max", "2 us");
  const auto most = read_time(max);
  if (most < least) max.must_be("at least 'min'", "swap the two");
  const auto half_width = (most - least) / 2;
  return {.shape = Distribution::Shape::uniform, .mean = least + half_width, .spread = half_width};
}

Distribution read_samples(const Field& field) {
  std::vector<Duration> samples;
  Seconds total{};
  for (const auto& item : field.items()) total += samples.emplace_back(read_time(item));
  if (samples.empty()) field.must_be("one or more times", "for example [1 us, 1.2 us, 40 us]");
  std::ranges::sort(samples);
  return {.shape = Distribution::Shape::samples,
          .mean = on_clock(total / samples.size()),
          .samples = std::make_shared<const std::vector<Duration>>(std::move(samples))};
}

Distribution read_distribution(const Field& field, Distribution::Shape shape) {
  if (field.is_scalar()) return {.shape = shape, .mean = read_time(field)};
  const Section section{field, keys::distribution};
  if (section.has("samples")) shape = Distribution::Shape::samples;
  section.read("distribution", shape, read_distribution_shape);
  forbid_other_parameters(section, shape);
  if (shape == Distribution::Shape::uniform) return read_uniform(section);
  if (shape == Distribution::Shape::samples) {
    return read_samples(section.need("samples", "[1 us, 40 us]"));
  }

  const auto mean = section.need("mean", "50 ns");
  Distribution distribution{.shape = shape, .mean = read_time(mean)};
  if (shape == Distribution::Shape::normal || shape == Distribution::Shape::log_normal) {
    distribution.spread = read_time(section.need("stddev", "10 ns"));
  }
  if (shape == Distribution::Shape::log_normal && distribution.mean == Duration{}) {
    mean.must_be("above zero", "a log-normal delay is always positive");
  }
  if (shape == Distribution::Shape::pareto) {
    distribution.tail_index = read_real(section.need("tail_index", "2.5"), 1.001, 1000);
  }
  return distribution;
}

}  // namespace

Distribution read_jitter(const Field& field) {
  const auto jitter = read_distribution(field, Distribution::Shape::exponential);
  return jitter.is_zero() ? Distribution{} : jitter;
}

Distribution read_delay(const Field& field) {
  return read_distribution(field, Distribution::Shape::constant);
}

}  // namespace collsim
