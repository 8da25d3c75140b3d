#include "configs/importers/rules/translation.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "configs/importers/rules/formula.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {

YamlTree Translation::value_of(const std::string& name) {
  read.insert(name);
  if (!settings.contains(name)) return filled(descendant(rules, "defaults." + name));
  const YamlTree value = settings.at(name);
  if (value->text.find('$') == std::string::npos) return value;
  throw BadInput{value->where, in_quotes(value->text) + " is known only when the script runs",
                 "set it plainly in the script, or import the job's log"};
}

YamlTree Translation::filled(const YamlTree& form) {
  if (!form) return nullptr;
  if (!form->text.empty())
    return evaluate(form->text, std::bind_front(&Translation::value_of, this), file);
  YamlNode mapping{.kind = YamlNode::Kind::mapping, .where = file};
  for (const auto& [key, where, part] : form->entries) {
    if (const auto value = key == "pattern" ? filled_pattern(part) : filled(part))
      mapping.put({key, value->where, value});
  }
  return mapping.entries.empty() ? nullptr : as_tree(std::move(mapping));
}

YamlTree Translation::filled_pattern(const YamlTree& layer) {
  std::vector<std::pair<YamlTree, int>> runs;  // of equal layers
  for (int i = 0, end = read_count({"layers", value_of("layers"), file}, 4096); i < end; ++i) {
    settings["i"] = scalar_tree(std::to_string(i), file);
    refuse("refused_layers");
    YamlTree own = filled(layer);
    if (!own) own = parse_yaml("{}", file);
    if (i == 0 || to_yaml_line(own) != to_yaml_line(runs.back().first)) runs.emplace_back(own, 0);
    ++runs.back().second;
  }
  YamlNode pattern{.kind = YamlNode::Kind::list, .where = file};
  for (const auto& [own, count] : runs)
    pattern.items.push_back(overlaid(own, parse_yaml("repeat: " + std::to_string(count), file)));
  return runs.size() > 1 || is_true(runs[0].first) ? as_tree(std::move(pattern)) : nullptr;
}

std::vector<std::string> Translation::notes(std::string_view section) {
  std::vector<std::string> sentences;
  for (const auto& [text, where, formula] : descendant(rules, section)->entries) {
    if (const YamlTree value = filled(formula); is_true(value))
      sentences.push_back(value->text == "true" ? text : text + ": " + to_yaml_line(value));
  }
  return sentences;
}

void Translation::refuse(std::string_view section) {
  for (const auto& problem : notes(section))
    throw BadInput{file, problem, descendant(rules, "hint")->text};
}

std::vector<std::string> Translation::unread(std::string_view section) const {
  std::vector<std::string> names;
  for (const auto& setting : settings) {
    const auto fits = [&](auto& pattern) {
      return fnmatch(pattern->text.c_str(), setting.first.c_str(), 0) == 0;
    };
    if (is_true(setting.second) && !read.contains(setting.first) &&
        std::ranges::any_of(descendant(rules, section)->items, fits) &&
        std::ranges::none_of(descendant(rules, "harmless")->items, fits))
      names.push_back(setting.first);
  }
  return names;
}

}  // namespace collsim
