#include <fmt/core.h>

#include <algorithm>
#include <collsim/collsim.hpp>
#include <utility>

#include "configs/document/locating_errors.hpp"
#include "configs/document/spelling.hpp"
#include "configs/scenario_reader.hpp"
#include "reports/run_report.hpp"
#include "sim/engine/unfinished.hpp"

namespace collsim {

struct Experiment::Contents {
  Document document;
};

namespace {

std::string message_of(const Diagnostic& diagnostic, std::string_view severity) {
  return std::string{trimmed(to_text(diagnostic, severity))};
}

template <class Action>
auto with_public_errors(const Action& action) {
  try {
    return action();
  } catch (const BadInput& error) {
    throw InvalidScenario{message_of(error.diagnostic, "error")};
  } catch (const Unfinished& error) {
    throw CannotFinish{error.what()};
  }
}

Prediction predict(const Document& document, const RunOptions& options) {
  ParseContext context;
  const Scenario scenario = read_scenario(document, context);
  const auto result = locating_errors(document, [&] { return run_scenario(scenario, options); });

  Prediction prediction{
      .time = result.time,
      .busbw_bytes_per_s = result.busbw.bytes_per_second,
      .algorithm = std::string{result.algorithm ? name_of(*result.algorithm) : ""},
      .check_failure = result.check.failure,
      .warnings = result.warnings,
      .json = json_document(run_json(scenario, result))};
  for (const Interval& span : result.timings.back()) prediction.finish.emplace_back(span.end);
  for (const auto& warning : context.warnings) {
    prediction.warnings.push_back(message_of(warning, "warning"));
  }
  return prediction;
}

}  // namespace

Experiment::Experiment(Contents contents)
    : contents_{std::make_shared<const Contents>(std::move(contents))} {}

Experiment Experiment::from_file(const std::filesystem::path& file) {
  return Experiment{{with_public_errors([&] { return Document::load(file); })}};
}

Experiment Experiment::from_yaml(std::string_view text) {
  return Experiment{{with_public_errors([&] { return Document::parse(text, "scenario"); })}};
}

Experiment Experiment::with(std::string_view key, std::string_view value) const {
  return Experiment{{with_public_errors([&] {
    return contents_->document.with(Override::parse(fmt::format("{}={}", key, value)));
  })}};
}

Prediction Experiment::simulate(const SimulationOptions& options) const {
  const RunOptions run{
      .check = {.mode = options.check_data ? CheckMode::automatic : CheckMode::off},
      .threads = std::max(1, options.threads),
      .against_healthy = true,
      .explain = options.explain};
  return with_public_errors([&] { return predict(contents_->document, run); });
}

}  // namespace collsim
