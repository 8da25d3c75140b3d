#include "api/commands/calibrate_step.hpp"

#include <fmt/format.h>

#include <cmath>

#include "api/common_options.hpp"
#include "configs/document/locating_errors.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"
#include "reports/summary.hpp"
#include "sim/studies/calibrate/step_fit.hpp"
#include "sim/workloads/training/facts.hpp"

namespace collsim {
namespace {

constexpr const char* factor_key = "training.compute_factor";

Document with_factor(const Document& document, double factor) {
  return document.with({factor_key, scalar_tree(fmt::format("{:.5g}", factor), {})});
}

void require_one_layout(const Document& document, const Scenario& scenario,
                        const Field& step_time) {
  if (!descendant(document.root(), "training"))
    step_time.refuse("--step-time needs a scenario with 'training'",
                     "to fit collectives, give logs of nccl-tests");
  if (!scenario.workload.jobs.front().training->search) return;
  throw BadInput{document.locate("training.parallelism"),
                 "the measured step had one layout, and this is left to auto",
                 "write the layout that was measured; the fitted file can then take auto"};
}

}  // namespace

CalibrateAnswer fit_to_step(const Document& document, const Field& step_time,
                            const CalibrateRequest& request,
                            const std::optional<OutputFile>& output, Reply reply) {
  // Logs give seconds as a bare number.
  const auto bare = leading_number(step_time.text());
  const Seconds measured =
      bare && bare->unit.empty() ? Seconds{bare->number} : Seconds{read_time(step_time)};
  if (measured <= Seconds{}) step_time.must_be("above zero", "for example '12.4 s'");
  RunOptions options = read_engine_options(request.effort, reply);
  options.check.mode = CheckMode::off;
  options.meter = options.meter.part(0.25);
  ParseContext context{read_limits(request.effort)};
  const Scenario asked = read_scenario(document, context);
  require_one_layout(document, asked, step_time);
  reply.take_warnings(context);
  const auto step_at = [&](double factor) {
    const Scenario scenario = read_scenario(with_factor(document, factor), asked.cluster, context);
    return run_scenario(scenario, options).time / scenario.workload.iterations;
  };
  const auto own = descendant(document.root(), factor_key);
  const double first = own ? read_float({factor_key, own, own->where}) : 1;
  const StepFit fit = locating_errors(document, [&] { return fit_step(step_at, first, measured); });
  if (std::abs(fit.after / measured - 1) > 0.01) {
    step_time.refuse(fmt::format("no speed of compute gives a step of {}: with {:g} times the "
                                 "modelled compute it takes {}",
                                 to_text(measured), fit.factor, to_text(fit.after)),
                     "check the time's unit, and the scenario's batch, parallelism and network");
  }
  if (std::abs(std::log(fit.factor)) > std::log(1.5)) {
    reply.warn(
        {step_time.where(),
         fmt::format("compute would have to take {:.2f} times as long as modelled", fit.factor),
         "so large a gap is more likely a wrong setting, a straggler or the network, which would "
         "not scale as compute does"});
  }
  std::string yaml = "# 'compute_factor' was fitted by collsim calibrate.\n" +
                     with_factor(document, fit.factor).yaml_in(folder_of(request.output));
  if (output) reply.write(*output, yaml);
  const std::string text =
      "A fit to one training step\n\n" + summary_line("measured", to_text(measured)) +
      summary_line("before", to_text(fit.before)) + summary_line("after", to_text(fit.after)) +
      summary_line("compute_factor", fmt::format("{:.4f}", fit.factor));
  return {reply.answer(text, {{"measured_s", measured.count()},
                              {"before_s", fit.before.count()},
                              {"after_s", fit.after.count()},
                              {"compute_factor", fit.factor}}),
          {{"compute_factor", fit.factor}},
          std::move(yaml)};
}

}  // namespace collsim
