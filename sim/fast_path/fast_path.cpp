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

bool is_mostly_quiet(const RoutedSchedule& routed) {
  ConnectionId noisy = 0;
  for (ConnectionId id = 0; id < routed.size(); ++id) noisy += routed.noise[id].empty() ? 0 : 1;
  return noisy < routed.size() / 16 + 1;
}

}  // namespace

std::optional<std::vector<ConnectionTimes>> FastPath::run(std::span<const ConnectionStart> starts,
                                                          const RunInputs& inputs) {
  if (std::ranges::count(whole_.connections, Bandwidth{}, &RoutedConnection::top_rate) > 0) {
    return std::nullopt;
  }
  if (!std::exchange(is_prepared_, true) || (folded_ && !starts_fit(*folded_, starts))) {
    if (is_mostly_quiet(whole_)) folded_ = fold(whole_, starts);
    recurrence_ = Recurrence::of(folded_ ? folded_->routed : whole_);
  }
  const auto time = [&](const RoutedSchedule& routed, std::span<const ConnectionStart> from) {
    return recurrence_ ? recurrence_->run(from, inputs) : run_as_events(routed, from, inputs);
  };
  if (!folded_) return time(whole_, starts);

  std::vector<ConnectionStart> folded_starts;
  folded_starts.reserve(folded_->first_member.size());
  for (const ConnectionId id : folded_->first_member) folded_starts.push_back(starts[id]);
  const auto by_class = time(folded_->routed, folded_starts);
  if (!by_class) return std::nullopt;
  std::vector<ConnectionTimes> times;
  times.reserve(starts.size());
  for (const ConnectionId of_class : folded_->class_of) times.push_back((*by_class)[of_class]);
  return times;
}

}  // namespace collsim
