// A test goes at the pace of its slowest host. So a slow host is slow in all its tests, and a
// healthy one only beside a slow one. The worst is named, its tests are set aside, and the rest
// judged again.

#include "sim/studies/bench/hosts.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/studies/common/statistics.hpp"

namespace collsim {
namespace {

constexpr double least_suspect_ratio = 1.15;

struct HostTest {
  const std::set<std::string>* hosts = nullptr;
  double ratio = 1;
};

/// Each test's time over the lower quartile of those like it, at its larger sizes.
std::vector<HostTest> compared(std::span<const Bench> benches) {
  std::map<std::tuple<Operation, Rank, std::size_t, Bytes>, std::vector<double>> alike;
  const auto times_like = [&](const Bench& bench, Bytes size) -> auto& {
    const Collective collective = bench.collective();
    return alike[{collective.op, collective.rank_count(), bench.hosts.size(), size}];
  };
  for (const Bench& bench : benches) {
    for (const BenchCase& row : bench.cases)
      times_like(bench, row.size).push_back(row.measured.value().count());
  }
  for (auto& [key, times] : alike) std::ranges::sort(times);
  std::vector<HostTest> tests;
  for (const Bench& bench : benches) {
    std::vector<double> ratios;
    for (const BenchCase& row : std::span{bench.cases}.subspan(bench.cases.size() / 2)) {
      const std::vector<double>& times = times_like(bench, row.size);
      if (times.size() > 1 && times.front() > 0)
        ratios.push_back(row.measured->count() / times[times.size() / 4]);
    }
    if (!ratios.empty()) tests.push_back({&bench.hosts, median_of(ratios)});
  }
  return tests;
}

/// By host: the median of its tests, and of two in the middle the better.
std::map<std::string, double> ratios_in(std::span<const HostTest> tests) {
  std::map<std::string, std::vector<double>> by_host;
  for (const auto& [hosts, ratio] : tests) {
    for (const std::string& host : *hosts) by_host[host].push_back(ratio);
  }
  std::map<std::string, double> ratios;
  for (auto& [host, own] : by_host) {
    std::ranges::sort(own);
    ratios[host] = own[(own.size() - 1) / 2];
  }
  return ratios;
}

}  // namespace

std::vector<JudgedHost> judge_hosts(std::span<const Bench> benches) {
  if (std::ranges::all_of(benches,
                          [&](const Bench& one) { return one.hosts == benches.front().hosts; }))
    return {};
  std::vector<HostTest> tests = compared(benches);
  std::map<std::string, JudgedHost> hosts;
  std::vector<double> all;
  for (const auto& [name, ratio] : ratios_in(tests)) {
    hosts[name] = {name, ratio, std::ranges::count_if(tests, [&name = name](const HostTest& test) {
                     return test.hosts->contains(name);
                   })};
    all.push_back(ratio);
  }
  if (all.empty()) return {};
  std::ranges::sort(all);
  const double usual = all[(all.size() - 1) / 2];
  for (auto ratios = ratios_in(tests); !ratios.empty();) {
    for (const auto& [name, ratio] : ratios) hosts[name].ratio = ratio / usual;
    const std::string worst = std::ranges::max_element(ratios, {}, [&](const auto& one) {
                                return std::pair{one.second, hosts[one.first].tests};
                              })->first;
    if (hosts[worst].ratio < least_suspect_ratio) break;
    std::set<std::string> partners;  // in all its tests
    for (const auto& [name, host] : hosts) {
      const auto is_with_it = [&name = name, &worst](const HostTest& test) {
        return !test.hosts->contains(worst) || test.hosts->contains(name);
      };
      if (std::ranges::all_of(tests, is_with_it)) partners.insert(name);
    }
    for (const std::string& name : partners) {
      hosts[name].is_suspect = true;
      hosts[name].is_alone = partners.size() == 1;
    }
    std::erase_if(tests, [&](const HostTest& test) { return test.hosts->contains(worst); });
    ratios = ratios_in(tests);
  }
  std::vector<JudgedHost> judged;
  judged.reserve(hosts.size());
  for (const auto& [name, host] : hosts) judged.push_back(host);
  std::ranges::stable_sort(judged, std::greater{}, &JudgedHost::ratio);
  return judged;
}

}  // namespace collsim
