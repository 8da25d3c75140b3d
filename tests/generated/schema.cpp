#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "configs/readers/presets.hpp"
#include "tests/generated/generators.hpp"

namespace collsim {
namespace {

using Schema = nlohmann::ordered_json;

Schema schema_of(const ValueType& type) {
  Schema forms = Schema::array();
  if (const Words names = names_of(type); !names.empty()) forms.push_back({{"enum", names}});
  if (!type.json_types.empty()) forms.push_back({{"type", type.json_types}});
  for (const KeyTable* table : type.mappings)
    forms.push_back({{"$ref", fmt::format("#/definitions/{}", table->name())}});
  Schema one{{"anyOf", forms}};
  if (type.has_own_keys) return {{"type", "object"}, {"additionalProperties", one}};
  if (type.repeats) one["anyOf"].push_back({{"type", {"array", "null"}}, {"items", one}});
  return one;
}

Schema schema_of(const KeyTable& table) {
  Schema schema{{"type", "object"}, {"additionalProperties", false}};
  for (const Key& key : table.keys()) {
    // `bench` gives a collective its `op`.
    if (key.fallback == Key::required && &table != &keys::collective)
      schema["required"].push_back(key.name);
    Schema& property = schema["properties"][std::string{key.name}] = schema_of(key.type);
    property["description"] =
        std::regex_replace(std::string{key.help}, std::regex{R"(\[([^\]]*)\]\([^)]*\))"}, "$1");
  }
  return schema;
}

}  // namespace

std::vector<const KeyTable*> all_key_tables() {
  std::vector tables{&keys::scenario};
  for (std::size_t next = 0; next < tables.size(); ++next) {
    for (const Key& key : tables[next]->keys()) {
      for (const KeyTable* inner : key.type.mappings) {
        if (std::ranges::count(tables, inner) == 0) tables.push_back(inner);
      }
    }
  }
  return tables;
}

Words names_of(const ValueType& type) {
  Words names = type.presets.empty() ? Words{} : preset_names(type.presets);
  names.insert(names.end(), type.names.begin(), type.names.end());
  return names;
}

std::string scenario_schema() {
  Schema schema{
      {"$schema", "http://json-schema.org/draft-07/schema#"},
      {"$comment", "Written by ./dev generate, from configs/keys."},
      {"title", "A collsim scenario"},
      {"patternProperties", {{"^x-", {{"description", "Ignored: a place for anchors"}}}}}};
  schema.update(schema_of(keys::scenario));
  for (const KeyTable* table : all_key_tables()) {
    if (table != &keys::scenario)
      schema["definitions"][std::string{table->name()}] = schema_of(*table);
  }
  // A line for each key keeps it short, and its changes easy to read.
  const std::function<std::string(const Schema&, const std::string&)> lay_out =
      [&](const Schema& part, const std::string& indent) {
        if (!part.is_object() || part.contains("description")) return part.dump();
        std::vector<std::string> lines;
        for (const auto& item : part.items())
          lines.push_back(fmt::format("{}  \"{}\": {}", indent, item.key(),
                                      lay_out(item.value(), indent + "  ")));
        return fmt::format("{{\n{}\n{}}}", fmt::join(lines, ",\n"), indent);
      };
  return lay_out(schema, "") + '\n';
}

}  // namespace collsim
