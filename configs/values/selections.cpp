#include "configs/values/selections.hpp"

#include "configs/keys/keys.hpp"
#include "configs/values/names.hpp"

namespace collsim {
namespace {

/// A name's values: several for `auto`, and none for what is known but not modelled.
using NameReader = EnumSet (*)(const Field&);

Field part_of(const Field& whole, std::string_view text) {
  return {whole.name(), scalar_tree(std::string{text}, whole.where()), whole.where()};
}

EnumSet read_names(const Field& field, std::string_view text, NameReader read_name) {
  const bool excludes = text.starts_with('^');
  EnumSet named;
  for (const auto name : split_at(text.substr(excludes ? 1 : 0), ','))
    named |= read_name(part_of(field, name));
  return excludes ? ~named : named;
}

Selection read_selection(const Field& field, NameReader read_name) {
  std::string text;
  for (const Field& item : field.items()) text.append(text.empty() ? "" : ",").append(item.text());
  Selection selection;
  if (plain_spelling(text) == "auto") return selection;
  for (const auto clause : split_at(text, ';')) {
    if (trimmed(clause).empty()) continue;
    const auto colon = clause.find(':');
    const EnumSet allowed = read_names(field, trimmed(clause.substr(colon + 1)), read_name);
    if (colon == std::string_view::npos) {
      selection.by_operation.fill(allowed);
    } else {
      const Operation op = read_operation(part_of(field, clause.substr(0, colon)));
      selection.by_operation.at(std::size_t(op)) = allowed;
    }
  }
  return selection;
}

}  // namespace

bool is_selection(const Field& field) {
  return field.is_list() || field.text().find_first_of("^,;:") != std::string_view::npos;
}

Selection read_algorithms(const Field& field) {
  return read_selection(field, [](const Field& name) {
    if (plain_spelling(name.text()) == "collnetchain") return EnumSet{};
    const Algorithm algorithm = read_algorithm(name);
    return algorithm == Algorithm::automatic ? ~EnumSet{} : EnumSet{}.set(std::size_t(algorithm));
  });
}

Selection read_protocols(const Field& field) {
  const Selection selection = read_selection(field, [](const Field& name) {
    const auto position = read_position(name, keys::protocol_choices);
    return position == 0 ? ~EnumSet{} : EnumSet{}.set(position - 1);
  });
  for (const auto& allowed : selection.by_operation) {
    if (allowed && (*allowed & EnumSet{(1U << all_protocols.size()) - 1}).none())
      field.refuse("this leaves no protocol", "allow one of LL, LL128 and Simple");
  }
  return selection;
}

}  // namespace collsim
