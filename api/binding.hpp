#pragma once

#include <variant>

#include "api/command.hpp"
#include "configs/values/field.hpp"

namespace collsim {

/// A flag, and the member of a request that holds its value.
struct Binding {
  Flag flag;
  std::variant<bool*, option::Count*, option::Text*, option::Path*> member;

  /// Empty text for a flag that takes none, and nothing where it is not given.
  [[nodiscard]] option::Text written() const;
};

using Bindings = std::vector<Binding>;

/// A request's value as a field, which the readers of a scenario's values take.
std::optional<Field> field_of(const Flag& flag, const option::Text& value);
std::optional<Field> field_of(const Flag& flag, const option::Count& value);
std::optional<Field> field_of(const Flag& flag, const option::Path& value);

/// Refuses a value that does not suit the flag's kind, for a flag that no member holds.
bool is_given(const Flag& flag, const Arguments& arguments);

std::vector<Flag> flags_of(const Bindings& bindings);
void fill_in(const Bindings& bindings, const Arguments& arguments);

/// The first operand, with each `--set` applied in turn.
Experiment scenario_in(const Arguments& arguments);

/// Gives `command` the flags of a request, and a call that fills one in and does the `work`.
template <class Request, class Work>
Command bound(Command command, Bindings (*bind)(Request&), Work work) {
  Request blank;
  for (const Flag& flag : flags_of(bind(blank))) command.flags.push_back(flag);
  command.call = [bind, work](const Arguments& arguments, Monitor* monitor) {
    return with_public_errors([&]() -> Answer {
      Request request;
      fill_in(bind(request), arguments);
      return work(arguments, request, monitor);
    });
  };
  return command;
}

}  // namespace collsim
