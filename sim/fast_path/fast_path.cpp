#include "sim/fast_path/fast_path.hpp"

#include <algorithm>
#include <utility>

#include "sim/fast_path/shared_links.hpp"

namespace collsim {
namespace {

bool starts_fit(const Folded& folded, std::span<const ConnectionStart> starts) {
  for (ConnectionId id = 0; id < starts.size(); ++id) {
    if (starts[id] != starts[folded.first_member[folded.class_of[id]]]) return false;
  }
  return true;
}

template <class Item>
std::vector<Item> picked(std::span<const Item> items, const std::vector<ConnectionId>& places) {
  std::vector<Item> some;
  some.reserve(places.size());
  for (const ConnectionId place : places) some.push_back(items[place]);
  return some;
}

bool is_mostly_quiet(const RoutedSchedule& routed) {
  ConnectionId noisy = 0;
  for (ConnectionId id = 0; id < routed.size(); ++id) noisy += routed.noise[id].empty() ? 0 : 1;
  return noisy < routed.size() / 16 + 1;
}

}  // namespace

std::optional<std::vector<ConnectionTimes>> FastPath::run(std::span<const ConnectionStart> starts,
                                                          const RunInputs& inputs) {
  if (whole_.is_cut_off()) return std::nullopt;
  if (recurrences_.empty() || (folded_ && !starts_fit(*folded_, starts))) prepare(starts);
  if (!folded_) return time_distinct(starts, inputs);
  const auto by_class = time_distinct(picked(starts, folded_->first_member), inputs);
  if (!by_class) return std::nullopt;
  return picked(std::span{*by_class}, folded_->class_of);
}

void FastPath::prepare(std::span<const ConnectionStart> starts) {
  if (is_mostly_quiet(whole_)) folded_ = fold(whole_, starts);
  components_ = components_of(distinct());
  recurrences_.clear();
  for (const Component& component : components_)
    recurrences_.push_back(Recurrence::of(component.routed));
  if (components_.empty()) recurrences_.push_back(Recurrence::of(distinct()));
}

FastPath::Times FastPath::time_distinct(std::span<const ConnectionStart> starts,
                                        const RunInputs& inputs) {
  const auto time = [&](std::size_t at, const RoutedSchedule& routed,
                        std::span<const ConnectionStart> from) -> Times {
    RunInputs own = inputs;
    own.meter = inputs.meter.part(1.0 / recurrences_.size());
    if (recurrences_[at]) return recurrences_[at]->run(from, own);
    return run_as_events(routed, from, own);
  };
  if (components_.empty()) return time(0, distinct(), starts);
  std::vector<ConnectionTimes> times(starts.size());
  for (std::size_t at = 0; at < components_.size(); ++at) {
    const auto& [routed, members] = components_[at];
    const Times own = time(at, routed, picked(starts, members));
    if (!own) return std::nullopt;
    for (std::size_t member = 0; member < members.size(); ++member)
      times[members[member]] = (*own)[member];
  }
  return times;
}

}  // namespace collsim
