#include "configs/readers/rank_faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "configs/keys/keys.hpp"
#include "configs/values/distributions.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

void read_random_subject(const Field& subject, const Cluster& cluster,
                         const std::vector<bool>& takes_part, RankFault& fault) {
  for (const Node& node : cluster.nodes) {
    std::vector<VertexId> gpus = node.gpus;
    std::erase_if(gpus, [&](VertexId gpu) { return !takes_part[gpu]; });
    if (subject.name() == "node" && !gpus.empty()) fault.candidates.push_back(gpus);
    if (subject.name() == "node") continue;
    for (const VertexId gpu : gpus) fault.candidates.push_back({gpu});
  }
  const auto all = static_cast<int>(fault.candidates.size());
  const Field amount = Section{subject, keys::drawn_subject}.one_of(keys::drawn_subject);
  fault.picks = amount.name() == "count" ? read_count(amount, all)
                                         : std::max(1L, std::lround(read_fraction(amount) * all));
}

/// A distribution of factors, as one of the times that a second's work takes.
Distribution read_factors(const Field& field) {
  const Section section{field, keys::factor};
  YamlNode times = *section.tree();
  const auto put = [&](const char* key, std::string text, const Location& where) {
    times.put({key, where, scalar_tree(std::move(text), where)});
  };
  for (const char* key : {"mean", "stddev", "min", "max"}) {
    if (const auto factor = section.find(key)) {
      put(key, fmt::format("{} s", read_real(*factor, 0, 1e6)), factor->where());
    }
  }
  if (section.has("max") && !section.has("min")) put("min", "1 s", field.where());
  if (!section.has("distribution")) {
    put("distribution", section.has("max") ? "uniform" : "normal", field.where());
  }
  return read_delay({field.name(), as_tree(std::move(times)), field.where()});
}

/// An `every` that is longer than what repeats.
Duration read_period(const Field& every, Duration lasting, std::string_view lasting_key) {
  // Each edge of a window is an event, so a shorter period would all but stop the clock.
  constexpr Duration shortest_period = std::chrono::microseconds{1};
  const Duration period = read_time(every);
  if (period <= lasting) {
    every.must_be(fmt::format("longer than '{}'", lasting_key),
                  "a fault ends before it comes again");
  }
  if (period < shortest_period) every.must_be("at least 1 us", "use 'jitter' for noise");
  return period;
}

Pauses read_pauses(const Section& fault) {
  Pauses pauses;
  fault.read("pause", pauses.length, read_delay);
  if (!fault.has("pause")) {
    fault.forbid({"at_random"}, "a fault without a 'pause'",
                 "it places pauses within their period");
    return pauses;
  }
  fault.read("at_random", pauses.at_random, read_boolean);
  if (fault.has("every") || pauses.at_random) {
    pauses.every = read_period(fault.need("every", "10 s"), pauses.length.mean, "pause");
  }
  return pauses;
}

}  // namespace

RankFault read_rank_fault(const Section& fault, const Field& subject, PartNames& names,
                          const std::vector<bool>& takes_part) {
  fault.forbid(keys::link_fault, "a " + subject.name(),
               "it belongs to a fault on a link, nic or switch");
  RankFault read{.window = read_window(fault), .pauses = read_pauses(fault)};
  keys::rank_fault.fill(fault, read);
  if (subject.tree()->kind == YamlNode::Kind::mapping) {
    read_random_subject(subject, names.cluster(), takes_part, read);
  } else {
    read.gpus = subject.name() == "node" ? names.gpus_of_nodes(subject) : names.gpus(subject);
  }
  if (const auto delay = fault.find("delay")) {
    // A lone value may have been put in its long form.
    const YamlEntry* mean = delay->tree()->find("mean");
    read.never_joins = lower_case((mean ? mean->value : delay->tree())->text) == "never";
    if (!read.never_joins) read.delay = read_delay(*delay);
  }
  if (const auto slowdown = fault.find("slowdown"); slowdown && slowdown->is_scalar()) {
    read.slowdown = read_real(*slowdown, 1, 1e6);
  } else if (slowdown) {
    read.slowdowns = read_factors(*slowdown);
  }
  return read;
}

Window read_window(const Section& fault) {
  Window window;
  keys::fault_window.fill(fault, window);
  // The period of pauses is their own.
  if (const auto every = fault.find("every"); every && !fault.has("pause")) {
    window.every = read_period(*every, read_time(fault.need("duration", "1 ms")), "duration");
  }
  return window;
}

}  // namespace collsim
