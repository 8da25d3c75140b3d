#include "configs/values/names.hpp"

#include "configs/keys/keys.hpp"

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

Operation read_operation(const Field& field) {
  return read_choice<Operation>(field, operation_names,
                                {{"bcast", "broadcast"}, {"a2a", "all_to_all"}});
}

Algorithm read_algorithm(const Field& field) {
  return read_choice<Algorithm>(field, algorithm_names,
                                {{"automatic", "auto"},

                                 {"binomial", "binomial_tree"},
                                 {"collnet_direct", "sharp"},
                                 {"collnet", "sharp"},
                                 {"double_binary_tree", "double_tree"},
                                 {"recursive_halving_doubling", "halving_doubling"},
                                 {"rabenseifner", "halving_doubling"}});
}

DataType read_data_type(const Field& field) {
  return read_choice<DataType>(field, data_type_names,
                               {{"float", "fp32"},
                                {"float32", "fp32"},
                                {"f32", "fp32"},
                                {"double", "fp64"},
                                {"float64", "fp64"},
                                {"f64", "fp64"},
                                {"half", "fp16"},
                                {"float16", "fp16"},
                                {"f16", "fp16"},
                                {"bfloat16", "bf16"},
                                {"e4m3", "fp8_e4m3"},
                                {"f8e4m3", "fp8_e4m3"},
                                {"float8_e4m3", "fp8_e4m3"},
                                {"float8_e4m3fn", "fp8_e4m3"},
                                {"e5m2", "fp8_e5m2"},
                                {"f8e5m2", "fp8_e5m2"},
                                {"float8_e5m2", "fp8_e5m2"},
                                {"int", "int32"},
                                {"long", "int64"}});
}

Reduction read_reduction(const Field& field) {
  return read_choice<Reduction>(field, reduction_names,
                                {{"add", "sum"},
                                 {"product", "prod"},
                                 {"minimum", "min"},
                                 {"maximum", "max"},
                                 {"avg", "mean"},
                                 {"average", "mean"}});
}

DataType read_training_type(const Field& field) {
  if (plain_spelling(field.text()) == "fp8") return DataType::fp8_e4m3;
  const auto hint = suggestion(field.text(), training_type_names);
  try {
    const DataType type = read_data_type(field);
    if (is_integer(type) || type == DataType::fp64) field.must_be("a type that trains", hint);
    return type;
  } catch (BadInput& error) {
    error.diagnostic.hint = hint;
    throw;
  }
}

Transport read_transport(const Field& field) {
  return read_choice<Transport>(field, transport_names, {{"ib", "infiniband"}, {"rocev2", "roce"}});
}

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
