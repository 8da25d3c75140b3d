#include "configs/document/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "configs/document/diagnostic.hpp"
#include "configs/document/workload_files.hpp"
#include "configs/document/yaml_node.hpp"
#include "configs/tables/sample_files.hpp"

namespace collsim {
namespace {

using KeyPath = std::span<const std::string_view>;

std::optional<std::size_t> list_index(std::string_view step) {
  std::size_t index = 0;
  const auto read = std::from_chars(step.data(), step.data() + step.size(), index);
  return all_digits(step) && read.ec == std::errc{} ? std::optional{index} : std::nullopt;
}

YamlTree changed(const YamlTree& tree, std::string_view key, KeyPath path, const YamlTree& value);

bool removes(KeyPath path, const YamlTree& value) {
  return path.size() == 1 && value->kind == YamlNode::Kind::null;
}

void change_item(YamlNode& list, std::string_view key, KeyPath path, const YamlTree& value) {
  const auto count = list.items.size();
  const auto index = list_index(path.front());
  if (!index || *index > count) {
    throw BadInput{value->where,
                   fmt::format("the list {} has no item {}", in_quotes(key), in_quotes(path[0])),
                   fmt::format("items are numbered from 0, and {}.{} adds one", key, count)};
  }
  if (*index == count) list.items.push_back(as_tree({.where = value->where}));
  list.items[*index] = changed(list.items[*index], key, path.subspan(1), value);
  if (removes(path, value)) list.items.erase(list.items.begin() + std::ptrdiff_t(*index));
}

void change_entry(YamlNode& mapping, KeyPath path, const YamlTree& value) {
  const auto* old = mapping.find(path.front());
  if (removes(path, value)) {
    if (old == nullptr) {
      throw BadInput{value->where, fmt::format("there is no {} to remove", in_quotes(path[0])),
                     "null removes a key that the file has"};
    }
    mapping.entries.erase(mapping.entries.begin() + (old - mapping.entries.data()));
    return;
  }
  YamlEntry entry{std::string{path.front()}, value->where, as_tree({.where = value->where})};
  if (old != nullptr && path.size() > 1) entry = *old;
  entry.value = changed(entry.value, path.front(), path.subspan(1), value);
  mapping.put(std::move(entry));
}

/// `tree`, which stands under `key`, with `value` at `path`. Missing parents are made.
YamlTree changed(const YamlTree& tree, std::string_view key, KeyPath path, const YamlTree& value) {
  if (path.empty()) return value;
  YamlNode node = *in_long_form(key, tree);
  if (node.kind == YamlNode::Kind::scalar) {
    throw BadInput{value->where,
                   fmt::format("{} is a single value, with no {} in it", in_quotes(key),
                               in_quotes(path.front())),
                   fmt::format("set {} itself", in_quotes(key))};
  }
  if (node.kind == YamlNode::Kind::null) {
    node.kind = all_digits(path.front()) ? YamlNode::Kind::list : YamlNode::Kind::mapping;
  }
  if (node.kind == YamlNode::Kind::list) {
    change_item(node, key, path, value);
  } else {
    change_entry(node, path, value);
  }
  return as_tree(std::move(node));
}

using Rename = std::function<std::filesystem::path(const std::filesystem::path&)>;

/// A value is a file's name if there is such a file, and either its key takes one or it has a dot.
YamlTree with_files_renamed(const YamlTree& tree, std::string_view key, const Rename& rename,
                            bool is_named = false) {
  if (tree->kind == YamlNode::Kind::scalar) {
    static const Words take_files{"cluster", "prices", "file", "samples", "chakra"};
    const auto file = named_file({{}, tree, tree->where});
    const bool may_be_file =
        file.has_extension() ||
        std::ranges::count(take_files, plain_key(split_at(key, '.').back())) > 0;
    if (!may_be_file || !is_file_or_trace(file)) return tree;
    const auto renamed = rename(file);
    return tree->text.starts_with('/') ? tree : scalar_tree(renamed, tree->where);
  }
  YamlNode node = *tree;
  for (YamlTree& item : node.items) item = with_files_renamed(item, key, rename);
  for (YamlEntry& entry : node.entries) {
    // Under `named`, the keys are only labels.
    const bool is_label = is_named || entry.key == "named";
    entry.value =
        with_files_renamed(entry.value, is_label ? key : entry.key, rename, entry.key == "named");
  }
  return as_tree(std::move(node));
}

/// Renames the files that are read only when they are needed: prices, and a sweep's values.
YamlTree with_later_files(const YamlTree& root, const Rename& rename) {
  YamlNode node = *root;
  for (YamlEntry& entry : node.entries) {
    if (const auto key = plain_key(entry.key); key == "prices" || key == "sweep")
      entry.value = with_files_renamed(entry.value, key, rename);
  }
  return as_tree(std::move(node));
}

}  // namespace

Override Override::parse(std::string_view assignment) {
  const auto where = Location::whole(fmt::format("--set {}", assignment));
  const auto equals = assignment.find('=');
  if (equals == std::string_view::npos || trimmed(assignment.substr(equals + 1)).empty()) {
    throw BadInput{where, "expected key=value",
                   "as in --set cluster.nodes=64; the value null removes a key"};
  }
  return {std::string{trimmed(assignment.substr(0, equals))},
          parse_yaml(trimmed(assignment.substr(equals + 1)), where)};
}

Document Document::load(const std::filesystem::path& file) {
  const InputFiles files;
  Document document = parse(files.text(file), file);
  document.files_.add(files);
  return document;
}

Document Document::parse(std::string_view text, const std::filesystem::path& file) {
  Document document;
  document.root_ = document.read_in(text, file);
  document.include_files(file.parent_path());
  return document;
}

Document Document::with(const Override& change) const {
  const auto path = split_at(change.key, '.');
  if (path.size() > deepest_nesting) refuse_nesting(change.value->where);
  if (std::ranges::any_of(path, &std::string_view::empty)) {
    throw BadInput{change.value->where, fmt::format("{} is not a key", in_quotes(change.key)),
                   "join names with single dots, as in cluster.network.bandwidth"};
  }
  Document document = *this;
  document.root_ =
      with_samples_read_in(changed(root_, {}, path, change.value), {}, document.files_);
  document.include_files({});
  return document;
}

std::string Document::yaml_in(const std::filesystem::path& folder) const {
  return to_yaml(with_later_files(root_, [&](const std::filesystem::path& file) {
    const auto from = std::filesystem::current_path();
    // The file itself may be a link, beside which lie the files that it names.
    const auto way = std::filesystem::relative(from / file.parent_path(), from / folder);
    return (way / file.filename()).lexically_normal();
  }));
}

Location Document::locate(std::string_view key) const {
  const YamlNode* node = root_.get();
  Location where = node->where;
  for (const auto step : split_at(key, '.')) {
    if (const auto* entry = node->find(step)) {
      node = entry->value.get();
      where = entry->value_location();
    } else if (const auto index = list_index(step); index && *index < node->items.size()) {
      node = node->items[*index].get();
      where = node->where;
    } else {
      break;
    }
  }
  return where;
}

BadInput Document::located(const InvalidConfig& invalid) const {
  return {locate(invalid.key), invalid.what(), invalid.hint};
}

void Document::include_files(const std::filesystem::path& directory) {
  root_ = with_workload_files_read_in(root_, files_);
  include_cluster(directory);
  with_later_files(root_, [&](const std::filesystem::path& file) {
    files_.add(file);
    return file;
  });
}

YamlTree Document::read_in(std::string_view text, const std::filesystem::path& file) const {
  auto tree = parse_yaml(text, {Location::whole(file.string()).origin, 1, 1});
  if (tree->kind != YamlNode::Kind::mapping) {
    throw BadInput{tree->where,
                   tree->kind == YamlNode::Kind::null ? "the file is empty"
                                                      : "the file is not a mapping of keys",
                   "a scenario has 'cluster:' and a workload, such as 'collective:'"};
  }
  return with_samples_read_in(tree, file.parent_path(), files_);
}

void Document::include_cluster(std::filesystem::path directory) {
  std::vector<std::filesystem::path> chain;
  for (const auto* entry = root_->find("cluster");
       entry != nullptr && entry->value->kind == YamlNode::Kind::scalar;
       entry = root_->find("cluster")) {
    const auto& where = entry->value->where;
    const auto file = directory / entry->value->text;
    const auto included = read_in(files_.text(file, where), file);
    const auto is_file = [&](const auto& other) {
      return std::filesystem::equivalent(other, file);
    };
    if (std::ranges::any_of(chain, is_file)) {
      throw BadInput{where, fmt::format("{} includes itself", in_quotes(file.string())),
                     "one file in the cycle must describe the cluster"};
    }
    const auto* cluster = included->find("cluster");
    if (cluster == nullptr) {
      throw BadInput{where, fmt::format("{} has no 'cluster:'", in_quotes(file.string())),
                     "a cluster file keeps its keys under a 'cluster:' of its own"};
    }
    chain.push_back(file);
    directory = file.parent_path();
    YamlNode root = *root_;
    root.put(*cluster);
    root_ = as_tree(std::move(root));
  }
}

}  // namespace collsim
