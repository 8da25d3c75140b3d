#include "configs/importers/clusters/wiring.hpp"

#include <fmt/core.h>

#include <cmath>
#include <unordered_map>

#include "configs/document/yaml_node.hpp"
#include "configs/values/name_ranges.hpp"

namespace collsim {

void Wiring::leave_out(std::string_view what, std::vector<std::string> names) {
  if (names.empty()) return;
  auto text = fmt::format("{}: {}", what, names.size());
  left_out.push_back({std::move(text), std::move(names)});
}

Bandwidth assume_bandwidth(const ImportOptions& options, std::string_view of, Wiring& wiring) {
  const Bandwidth rate = options.bandwidth.value_or(50_GBps);
  wiring.assume(fmt::format("{} for {} (--bandwidth)", exact_text(rate), of));
  return rate;
}

Duration assume_latency(const ImportOptions& options, Wiring& wiring) {
  const Duration time = options.latency.value_or(std::chrono::nanoseconds{500});
  wiring.assume(fmt::format("{} for each cable (--latency)", exact_text(time)));
  return time;
}

void assume_node(const ImportOptions& options, Wiring& wiring) {
  wiring.node = options.node;
  wiring.assume(options.node ? fmt::format("each host is {} (--node)", to_yaml_line(options.node))
                             : "each host is one plain GPU; name a machine, as in --node dgx-h100");
}

std::optional<std::vector<bool>> chosen_hosts(const ImportOptions& options,
                                              const std::vector<std::string>& names) {
  if (!options.hosts) return std::nullopt;
  const Field& field = *options.hosts;
  std::vector<bool> chosen(names.size(), lower_case(field.text()) == "all");
  if (lower_case(field.text()) == "all") return chosen;
  std::unordered_map<std::string, std::size_t> index;
  for (std::size_t at = 0; at < names.size(); ++at) index.emplace(lower_case(names[at]), at);
  const auto wanted = expand_names(field, options.limits.gpus);
  if (!wanted) field.refuse("this names more hosts than a cluster may have", "check the range");
  for (const auto& name : *wanted) {
    const auto host = index.find(lower_case(name));
    if (host == index.end()) {
      field.refuse(fmt::format("the file has no host {}", in_quotes(name)),
                   suggestion(name, Words{names.begin(), names.end()}));
    }
    chosen[host->second] = true;
  }
  return chosen;
}

void check_import_limit(double count, std::string_view things, const ImportOptions& options,
                        const Location& where) {
  const bool links = things == "links";
  const auto limit = links ? options.limits.cables : options.limits.gpus;
  if (count <= limit) return;
  throw BadInput{where, fmt::format("{:.0f} {} are past the limit of {}", count, things, limit),
                 fmt::format("{} lifts the limit", links ? "--max-links" : "--max-gpus")};
}

std::string exact_text(Bandwidth rate) {
  const double megabits = rate.bytes_per_second / 125e3;
  if (megabits == std::round(megabits)) return fmt::format("{} Gb/s", megabits / 1000);
  return fmt::format("{} GiB/s", rate.bytes_per_second / (1_GiB).count);
}

std::string exact_text(Duration time) {
  const auto picoseconds = static_cast<double>(time.count());
  return picoseconds < 1e6 ? fmt::format("{} ns", picoseconds / 1e3)
                           : fmt::format("{} us", picoseconds / 1e6);
}

}  // namespace collsim
