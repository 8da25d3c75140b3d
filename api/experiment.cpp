#include "api/experiment.hpp"

#include <algorithm>
#include "api/command.hpp"
#include "configs/importers/clusters/cluster_import.hpp"

namespace collsim {

Experiment::Experiment(Contents contents)
    : contents_{std::make_shared<const Contents>(std::move(contents))} {}

Experiment Experiment::from_file(const std::filesystem::path& file) {
  return Experiment{{with_public_errors([&] {
    const Location whole = Location::whole(file.string());
    const auto refuse_a_topology = [&] {
      if (is_topology_file(InputFiles{}.text(file, whole)))
        throw BadInput{whole, "this is a topology file, and no scenario",
                       "'collsim import' turns it into one"};
    };
    try {
      Document document = Document::load(file);
      if (document.root()->find("npus_count") != nullptr)
        refuse_a_topology();  // ASTRA-sim's is YAML
      return document;
    } catch (const BadInput& error) {
      if (error.diagnostic.where.line > 0) refuse_a_topology();
      throw;
    }
  })}};
}

Experiment Experiment::from_yaml(std::string_view text) {
  return Experiment{{with_public_errors([&] { return Document::parse(text, "scenario"); })}};
}

Experiment Experiment::with(std::string_view key, std::string_view value) const {
  return with_public_errors([&] {
    Contents changed = *contents_;
    changed.changes.push_back(Override::parse(std::string{key} + '=' + std::string{value}));
    changed.document = changed.document.with(changed.changes.back());
    return Experiment{std::move(changed)};
  });
}

Prediction Experiment::simulate(const SimulationOptions& options) const {
  RunAnswer answer = run(*this, {.explain = options.explain,
                                 .check = options.check_data ? "auto" : "off",
                                 .effort = {.threads = std::clamp(options.threads, 1, 4096)}});
  Prediction prediction{
      answer.time,           std::move(answer.finish), answer.figures["busbw_bytes_per_s"],
      answer.algorithm,      answer.check_failure,     {},
      std::move(answer.json)};
  for (const Finding& finding : answer.findings) {
    if (finding.severity == Finding::Severity::warning)
      prediction.warnings.push_back(finding.message());
  }
  return prediction;
}

}  // namespace collsim
