#include "api/binding.hpp"

#include <array>

#include "api/experiment.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

option::Text as_written(bool truth) { return truth ? option::Text{""} : std::nullopt; }
option::Text as_written(const option::Text& text) { return text; }
option::Text as_written(const option::Path& path) { return path; }
option::Text as_written(const option::Count& count) {
  return count ? option::Text{std::to_string(*count)} : std::nullopt;
}

void assign(bool& member, const Field& field) {
  member = field.tree()->text.empty() || read_boolean(field);
}
void assign(option::Text& member, const Field& field) { member = field.tree()->text; }
void assign(option::Path& member, const Field& field) { member = field.tree()->text; }
void assign(option::Count& member, const Field& field) {
  member = read_integer(field, -std::numeric_limits<std::int64_t>::max(),
                        std::numeric_limits<std::int64_t>::max());
}

}  // namespace

option::Text Binding::written() const {
  return std::visit([](const auto* value) { return as_written(*value); }, member);
}

std::optional<Field> field_of(const Flag& flag, const option::Text& value) {
  if (!value) return std::nullopt;
  const auto where = Location::whole(std::string{flag.name} + " " + *value);
  return Field{std::string{flag.name}, scalar_tree(*value, where), where};
}

std::optional<Field> field_of(const Flag& flag, const option::Count& value) {
  return field_of(flag, as_written(value));
}

std::optional<Field> field_of(const Flag& flag, const option::Path& value) {
  return field_of(flag, as_written(value));
}

std::vector<Flag> flags_of(const Bindings& bindings) {
  std::vector<Flag> flags;
  for (const auto& [flag, member] : bindings) {
    using enum Flag::Kind;
    flags.emplace_back(flag).kind = std::array{truth, count, text, path}.at(member.index());
  }
  return flags;
}

void fill_in(const Bindings& bindings, const Arguments& arguments) {
  for (const auto& [flag, member] : bindings) {
    const auto given = arguments.flags.find(flag.name);
    if (given == arguments.flags.end()) continue;
    const Field field =
        *field_of(flag, option::Text{given->second.empty() ? "" : given->second.back()});
    std::visit([&](auto* value) { assign(*value, field); }, member);
  }
}

bool is_given(const Flag& flag, const Arguments& arguments) {
  option::Count count;
  if (flag.kind == Flag::Kind::count) fill_in({{flag, &count}}, arguments);
  return arguments.flags.contains(flag.name);
}

Experiment scenario_in(const Arguments& arguments) {
  const std::string& first = arguments.operands.front();
  Experiment scenario =
      arguments.scenario_is_text ? Experiment::from_yaml(first) : Experiment::from_file(first);
  const auto changes = arguments.flags.find(set_flag.name);
  if (changes == arguments.flags.end()) return scenario;
  for (const std::string& change : changes->second) {
    const std::size_t sign = change.find('=');
    scenario = scenario.with(change.substr(0, sign),
                             sign == std::string::npos ? "" : change.substr(sign + 1));
  }
  return scenario;
}

}  // namespace collsim
