#include "configs/readers/steps_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "configs/keys/keys.hpp"
#include "configs/readers/collective_reader.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"
#include "sim/workloads/outline.hpp"

namespace collsim {
namespace {

constexpr int most_turns = 1'000'000;
constexpr std::int64_t most_rank_turns = 50'000'000;
constexpr std::size_t most_activities = 4096;

using Groups = std::vector<std::vector<VertexId>>;

/// `size` ranks in each, `stride` apart.
Groups regular_groups(const Section& section, const std::vector<VertexId>& ranks) {
  const auto all = static_cast<int>(ranks.size());
  const int size = read_count(section.need("size", "8"), all);
  int stride = 1;
  section.read("stride", stride, read_count, all);
  if (all % (std::int64_t{size} * stride) != 0) {
    section.refuse(
        fmt::format("{} ranks do not fall into groups of {} that are {} apart", all, size, stride),
        "size times stride must divide the number of ranks");
  }
  Groups groups(all / size);
  for (int at = 0; at < all; ++at)
    groups[at / (size * stride) * stride + at % stride].push_back(ranks[at]);
  return groups;
}

Groups listed_groups(const Field& field, PartNames& names) {
  Groups groups;
  std::vector<bool> taken(names.cluster().gpus());
  for (const Field& item : field.items()) {
    for (const VertexId gpu : groups.emplace_back(names.gpus(item))) {
      if (taken[gpu])
        item.refuse(fmt::format("rank {} is in two groups", gpu),
                    "give each group a step of its own");
      taken[gpu] = true;
    }
    if (groups.back().size() != groups.front().size() || groups.back().empty()) {
      item.refuse("a step's groups must have ranks, and equally many",
                  "give each size a step of its own");
    }
  }
  if (groups.empty()) field.must_be("one or more groups", "for example [0-7, 8-15]");
  return groups;
}

Groups read_groups(const Section& step, PartNames& names) {
  const auto groups = step.find("groups");
  if (groups && groups->is_list()) {
    step.forbid({"ranks"}, "listed groups", "the groups name their ranks");
    return listed_groups(*groups, names);
  }
  const auto listed = step.find("ranks");
  const std::vector<VertexId> ranks = listed ? names.gpus(*listed) : names.all_gpus();
  if (ranks.empty()) listed->must_be("one or more ranks", "for example 0-7");
  return groups ? regular_groups({*groups, keys::group}, ranks) : Groups{ranks};
}

/// A step as written: an activity, or a block of steps, run some number of times.
struct WrittenStep {
  std::string name;
  std::int64_t repeat = 1;
  std::optional<std::vector<Field>> after;
  std::uint32_t activity = 0;
  std::vector<WrittenStep> inner;
  double turns = 1;  // in all
};

class OutlineReader {
 public:
  OutlineReader(PartNames& names, ParseContext& context)
      : names_{names}, context_{context}, outline_{.workers = names.cluster().gpus()} {}

  Program read(const Field& field) && {
    WrittenStep all;
    read_block(field, all);
    const double most = std::min<double>(most_turns, 1.0 * most_rank_turns / outline_.workers);
    if (all.turns > most) {
      field.refuse(fmt::format("these are {:.0f} steps, and on {} ranks the limit is {:.0f}",
                               all.turns, outline_.workers, most),
                   "repeat less, or repeat the whole with 'iterations'");
    }
    if (!unmet_.empty()) refuse_unmet(unmet_.front());
    unroll(all, {});
    return graph_of(outline_);
  }

 private:
  void read_block(const Field& steps, WrittenStep& block) {
    block.turns = 0;
    for (const Field& item : steps.items()) {
      block.turns += block.inner.emplace_back(read_step(item)).turns;
    }
    if (block.inner.empty()) steps.must_be("one or more steps", "for example [{compute: 2 ms}]");
  }

  WrittenStep read_step(const Field& field) {
    const Section section{field, keys::step};
    WrittenStep step;
    if (const auto name = section.find("name")) step.name = name->text();
    if (const auto after = section.find("after")) step.after = read_after(*after);
    section.read("repeat", step.repeat, read_count, most_turns);
    const Field what = section.one_of({"compute", "collective", "steps"});
    if (what.name() == "steps") {
      section.forbid({"ranks", "groups"}, "a block of steps", "give them to the steps inside");
      const auto outside = std::ssize(unmet_);
      read_block(what, step);
      // In a repeated block, a step may wait for a later one of the round before.
      if (section.has("repeat")) {
        const auto is_known = [&](const Field& name) { return latest_.contains(name.text()); };
        unmet_.erase(std::remove_if(unmet_.begin() + outside, unmet_.end(), is_known),
                     unmet_.end());
      }
    } else {
      read_activity(section, what, step);
    }
    if (!step.name.empty()) latest_.try_emplace(step.name);
    step.turns *= step.repeat;
    return step;
  }

  std::vector<Field> read_after(const Field& field) {
    std::vector<Field> names = field.items();
    for (const Field& name : names) {
      if (!latest_.contains(name.text())) unmet_.push_back(name);
    }
    return names;
  }

  [[noreturn]] void refuse_unmet(const Field& name) const {
    Words known;
    for (const auto& [each, turns] : latest_) known.emplace_back(each);
    name.refuse(fmt::format("no earlier step is called {}", in_quotes(name.text())),
                latest_.contains(name.text())
                    ? "a step waits for itself or a later one only inside a block with 'repeat'"
                    : suggestion(name.text(), known));
  }

  void read_activity(const Section& section, const Field& what, WrittenStep& step) {
    if (outline_.activities.size() == most_activities) {
      section.refuse(fmt::format("at most {} steps can be written out", most_activities),
                     "use 'repeat'");
    }
    Outline::Activity activity{.name = "compute", .groups = read_groups(section, names_)};
    if (what.name() == "compute") {
      activity.work = read_time(what);
    } else {
      activity.collective = read_collective_on(what, activity.groups.front(), context_);
      activity.collective->ranks.clear();
      activity.name = name_of(activity.collective->op);
      step.repeat *= std::exchange(activity.collective->iterations, 1);
    }
    if (step.name.empty()) step.name = activity.name;
    activity.name = step.name;
    step.activity = static_cast<std::uint32_t>(outline_.activities.size());
    outline_.activities.push_back(std::move(activity));
  }

  /// A name means the latest turn of that step, which in a repeated block may be a round ago.
  [[nodiscard]] std::vector<std::uint32_t> turns_named(const std::vector<Field>& names) const {
    std::vector<std::uint32_t> turns;
    for (const Field& name : names) {
      std::ranges::copy(latest_.find(name.text())->second, std::back_inserter(turns));
    }
    return turns;
  }

  /// Returns the turns with which it ends.
  std::vector<std::uint32_t> unroll(const WrittenStep& step, std::vector<std::uint32_t> before) {
    if (step.after) before = turns_named(*step.after);
    for (std::int64_t round = 0; round < step.repeat; ++round) {
      for (const WrittenStep& inner : step.inner) before = unroll(inner, std::move(before));
      if (!step.inner.empty()) continue;
      outline_.turns.push_back({step.activity, std::move(before)});
      before = {static_cast<std::uint32_t>(outline_.turns.size() - 1)};
    }
    if (!step.name.empty()) latest_[step.name] = before;
    return before;
  }

  PartNames& names_;
  ParseContext& context_;
  Outline outline_;
  /// The last turns of each name that has been read; none until it is unrolled.
  std::map<std::string, std::vector<std::uint32_t>, std::less<>> latest_;
  std::vector<Field> unmet_;  // names in an `after` that no step before it has
};

}  // namespace

Program read_steps(const Field& field, PartNames& names, ParseContext& context) {
  return OutlineReader{names, context}.read(field);
}

Program read_collective_as_steps(const Field& field, PartNames& names, ParseContext& context) {
  YamlNode step{.kind = YamlNode::Kind::mapping, .where = field.where()};
  step.put({"collective", field.where(), field.tree()});
  return read_steps({"collective", as_tree(std::move(step)), field.where()}, names, context);
}

}  // namespace collsim
