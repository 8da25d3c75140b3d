#include "reports/hosts_report.hpp"

#include <fmt/format.h>

#include "reports/summary.hpp"

namespace collsim {

std::string hosts_verdict(std::span<const JudgedHost> hosts) {
  std::vector<std::string> suspects;
  bool has_ties = false;
  for (const JudgedHost& host : hosts) {
    if (host.is_suspect)
      suspects.push_back(fmt::format("the tests of {} take {:.2f} times as long as their peers'",
                                     host.name, host.ratio));
    has_ties = has_ties || !host.is_alone;
  }
  if (suspects.empty())
    return fmt::format("None of the {} is slower than its peers.",
                       counted(std::ssize(hosts), "host"));
  return fmt::format(
      "Of {}, {}.{}", counted(std::ssize(hosts), "host"), fmt::join(suspects, "; "),
      has_ties ? " Some were only tested together: test each with a healthy host." : "");
}

std::string hosts_text(std::span<const JudgedHost> hosts) {
  std::string text = summary_line("host", "time over its peers'");
  for (const JudgedHost& host : hosts)
    text += summary_line(host.name,
                         fmt::format("{:.2f}, in {}{}", host.ratio, counted(host.tests, "test"),
                                     host.is_suspect ? ": SUSPECT" : ""));
  return text;
}

Json hosts_json(std::span<const JudgedHost> hosts) {
  Json::Array all;
  for (const JudgedHost& host : hosts)
    all.emplace_back(Json::Object{{"name", host.name},
                                  {"ratio", host.ratio},
                                  {"suspect", host.is_suspect},
                                  {"tests", host.tests}});
  return all;
}

}  // namespace collsim
