#include "sim/studies/replay/recorded_job.hpp"

#include <algorithm>
#include <cctype>

namespace collsim {

OpKind OpKind::named(std::string name) {
  std::string plain;
  for (const unsigned char letter : name) {
    if (std::isalpha(letter) != 0) plain += static_cast<char>(std::tolower(letter));
  }
  const auto says = [&](auto... words) {
    return ((plain.find(words) != std::string::npos) || ...);
  };
  OpKind kind{std::move(name)};
  if (says("forward", "fwd")) kind.direction = Direction::forward;
  if (says("backward", "bwd")) kind.direction = Direction::backward;
  if (says("send")) {
    kind.scope = Scope::send;
  } else if (says("recv", "receive")) {
    kind.scope = Scope::receive;
  } else if (says("clip", "barrier")) {
    kind.scope = Scope::all;
  } else if (says("reduce", "gather", "scatter", "alltoall", "broadcast", "sync")) {
    kind.scope = Scope::replicas;
    if (says("layernorm", "expert", "context")) kind.scope = Scope::worker;
    if (says("tensor")) kind.scope = Scope::tensor;
    if (says("embedding")) kind.scope = Scope::ends;
  }
  return kind;
}

std::uint32_t RecordedJob::kind(std::string_view name) {
  const auto number = std::ranges::find(kinds, name, &OpKind::name) - kinds.begin();
  if (number == std::ssize(kinds)) kinds.push_back(OpKind::named(std::string{name}));
  return static_cast<std::uint32_t>(number);
}

}  // namespace collsim
