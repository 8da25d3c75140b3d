#include "configs/values/names.hpp"

namespace collsim {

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

}  // namespace collsim
