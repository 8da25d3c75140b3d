#include "api/commands/import_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/summary.hpp"
#include "reports/topology_report.hpp"

namespace collsim {
namespace {

Json import_notes_json(const std::vector<ImportNote>& notes) {
  Json::Array all;
  for (const auto& [text, names] : notes) {
    all.emplace_back(
        Json::Object{{"text", text}, {"names", Json::Array(names.begin(), names.end())}});
  }
  return all;
}

}  // namespace

std::string import_text(const ImportedCluster& imported) {
  auto text = fmt::format("{}, from the {} format\n\n", cluster_in_brief(imported.cluster),
                          imported.format);
  std::string_view label = "in the file";
  for (auto [what, count] : imported.wiring.found) {
    if (count == 0) continue;
    std::ranges::replace(what, '_', ' ');
    text += summary_line(std::exchange(label, ""), fmt::format("{}: {}", what, with_commas(count)));
  }
  const auto add_notes = [&](std::string_view title, const std::vector<ImportNote>& notes) {
    constexpr std::size_t room = 60;
    for (const auto& note : notes)
      text += summary_line(std::exchange(title, ""), note_text(note, room));
  };
  add_notes("assumed", imported.wiring.assumed);
  add_notes("left out", imported.wiring.left_out);
  return text + irregularities_text(imported.cluster);
}

Json::Object import_json(const ImportedCluster& imported) {
  const auto& found = imported.wiring.found;
  return {{"format", imported.format},
          {"found", Json::Object(found.begin(), found.end())},
          {"gpus", imported.cluster.gpus()},
          {"nodes", imported.cluster.nodes.size()},
          {"assumed", import_notes_json(imported.wiring.assumed)},
          {"left_out", import_notes_json(imported.wiring.left_out)},
          {"irregularities", irregularities_json(imported.cluster)}};
}

}  // namespace collsim
