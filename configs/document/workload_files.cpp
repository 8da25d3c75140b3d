#include "configs/document/workload_files.hpp"

#include <fmt/format.h>
#include <yaml-cpp/binary.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "configs/importers/hugging_face.hpp"

namespace collsim {
namespace {

constexpr std::size_t largest_workload_files = std::size_t{256} << 20;
constexpr FileLimit algorithm_limit{largest_text_file, "use fewer chunks or instances"};
constexpr FileLimit history_limit{largest_workload_files,
                                  "list a shorter time, or only the columns that are needed"};
constexpr FileLimit tensors_limit{largest_workload_files, "save a part of each tensor"};
constexpr FileLimit chakra_limit{largest_workload_files, "trace fewer steps"};

struct TraceName {
  std::string_view prefix;
  std::uint32_t rank = 0;
};

std::optional<TraceName> split_trace_name(std::string_view name) {
  if (name.ends_with(".gz")) name.remove_suffix(3);
  if (!name.ends_with(".et")) return std::nullopt;
  name.remove_suffix(3);
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return std::nullopt;
  TraceName parts{name.substr(0, dot)};
  const auto [end, error] =
      std::from_chars(name.data() + dot + 1, name.data() + name.size(), parts.rank);
  if (error != std::errc{} || end != name.data() + name.size()) return std::nullopt;
  return parts;
}

/// By rank. A plain file is taken before its gzipped twin.
std::vector<std::filesystem::path> trace_files(const Field& field) {
  const std::filesystem::path prefix = named_file(field);
  std::error_code unreadable;
  if (std::filesystem::is_regular_file(prefix, unreadable)) return {prefix};

  std::map<std::uint32_t, std::filesystem::path> found;
  const std::filesystem::path folder = prefix.parent_path();
  for (const auto& entry :
       std::filesystem::directory_iterator{folder.empty() ? "." : folder, unreadable}) {
    const std::string name = entry.path().filename();
    const auto parts = split_trace_name(name);
    if (!parts || parts->prefix != prefix.filename().string()) continue;
    if (!found.contains(parts->rank) || name.ends_with(".et")) found[parts->rank] = folder / name;
  }
  std::vector<std::filesystem::path> files;
  for (const auto& [rank, file] : found) {
    if (rank == files.size() || found.size() == 1) files.push_back(file);
  }
  if (files.empty() || files.size() < found.size()) {
    field.refuse(fmt::format("there is no {}, gzipped or not",
                             in_quotes(fmt::format("{}.{}.et", prefix.string(), files.size()))),
                 "'chakra' is what comes before .RANK.et, relative to the file that names it; the "
                 "ranks count from 0");
  }
  return files;
}

/// No name of an algorithm has a dot or a slash.
bool is_algorithm_file(const YamlNode& value) {
  return value.kind == YamlNode::Kind::scalar &&
         value.text.find_first_of("./") != std::string::npos;
}

class WorkloadIncluder {
 public:
  explicit WorkloadIncluder(const InputFiles& files) : files_{files} {}

  YamlTree read_in(const YamlTree& tree, std::string_view under = {}) {
    if (tree->items.empty() && tree->entries.empty()) return tree;
    YamlNode node = *tree;
    for (YamlTree& item : node.items) item = read_in(item);
    for (YamlEntry& entry : node.entries) entry.value = value_of(entry, under);
    return as_tree(std::move(node));
  }

 private:
  YamlTree value_of(const YamlEntry& entry, std::string_view under) {
    const std::string key = plain_key(entry.key);
    const Field field{entry.key, entry.value, entry.value_location()};
    if (key == "algorithm" && is_algorithm_file(*entry.value)) {
      return as_tree({.kind = YamlNode::Kind::mapping,
                      .where = field.where(),
                      .entries = {{"msccl", field.where(), algorithm(field)}}});
    }
    if (key == "model" && field.is_scalar() && lower_case(field.text()).ends_with(".json"))
      return model(field);
    if (field.is_scalar()) {
      if (key == "msccl") return algorithm(field);
      if (key == "data" && under == "collective" && field.text().find('.') != std::string::npos)
        return tensors(field);
      if ((under == "fleet" && key == "jobs") || key == "outages") return history(field);
      return key == "chakra" ? trace(field) : entry.value;
    }
    const bool may_name_files = key == "collective" || key == "steps" || key == "jobs" ||
                                key == "training" || key == "algorithm" || key == "fleet" ||
                                key == "campaign";
    return may_name_files ? read_in(entry.value, key) : entry.value;
  }

  YamlTree algorithm(const Field& field) {
    const std::filesystem::path file = named_file(field);
    return embedded(file, files_.text(file, field.where(), algorithm_limit), field);
  }

  YamlTree history(const Field& field) {
    const std::filesystem::path file = named_file(field);
    return embedded(file, files_.text(file, field.where(), history_limit), field);
  }

  /// "grads.npy", "grads.{rank}.npy" or "grads.safetensors#NAME"
  YamlTree tensors(const Field& field) {
    constexpr std::string_view each = "{rank}";
    constexpr std::string_view before_name = ".safetensors#";
    std::string path = named_file(field).string();
    YamlNode node{.kind = YamlNode::Kind::mapping, .where = field.where()};
    if (const std::size_t at = path.rfind(before_name); at != std::string::npos) {
      node.put({"name", field.where(),
                scalar_tree(path.substr(at + before_name.size()), field.where())});
      path.resize(at + before_name.size() - 1);
    }
    const auto read = [&](const std::string& file) {
      return embedded(file, files_.bytes(file, field.where(), tensors_limit), field);
    };
    const std::size_t at = path.find(each);
    YamlNode list{.kind = YamlNode::Kind::list, .where = field.where()};
    while (at != std::string::npos) {
      const std::string file =
          std::string{path}.replace(at, each.size(), std::to_string(list.items.size()));
      if (std::error_code absent; !list.items.empty() && !std::filesystem::exists(file, absent))
        break;
      list.items.push_back(read(file));
    }
    node.put({"tensors", field.where(),
              at == std::string::npos ? read(path) : as_tree(std::move(list))});
    return as_tree(std::move(node));
  }

  YamlTree model(const Field& field) {
    const std::filesystem::path file = named_file(field);
    return model_from_hugging_face(files_.text(file, field.where()), file);
  }

  YamlTree trace(const Field& field) {
    YamlNode list{.kind = YamlNode::Kind::list, .where = field.where()};
    for (const auto& file : trace_files(field)) {
      list.items.push_back(embedded(file, files_.bytes(file, field.where(), chakra_limit), field));
    }
    return as_tree(std::move(list));
  }

  YamlTree embedded(const std::filesystem::path& file, const std::string& bytes,
                    const Field& field) {
    total_ += bytes.size();
    if (total_ > largest_workload_files) {
      field.refuse(fmt::format("the workload's files are larger than the limit of {} MiB in all",
                               largest_workload_files >> 20),
                   "use smaller tensors or fewer steps, or replay one rank's trace on all ranks");
    }
    const Location& where = field.where();
    std::string text =
        YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    return as_tree({.kind = YamlNode::Kind::mapping,
                    .where = where,
                    .entries = {{"file", where, scalar_tree(file.string(), where)},
                                {"base64", where, scalar_tree(std::move(text), where)}}});
  }

  const InputFiles& files_;
  std::size_t total_ = 0;
};

}  // namespace

YamlTree with_workload_files_read_in(const YamlTree& root, const InputFiles& files) {
  return WorkloadIncluder{files}.read_in(root);
}

EmbeddedFile read_embedded_file(const Field& field) {
  if (field.tree()->find("base64") == nullptr) field.must_be("one file's name", "write it alone");
  const Section section{field, {"file", "base64"}};
  const auto bytes = YAML::DecodeBase64(section.tree()->find("base64")->value->text);
  return {Location::whole(std::string{section.need("file", "ring.xml").text()}),
          {bytes.begin(), bytes.end()}};
}

bool is_file_or_trace(const std::filesystem::path& path) {
  return std::ranges::any_of(std::array{"", ".0.et", ".0.et.gz"}, [&](const char* ending) {
    std::error_code absent;
    return std::filesystem::is_regular_file(path.string() + ending, absent);
  });
}

std::optional<std::uint32_t> rank_in_trace_name(std::string_view name) {
  const auto parts = split_trace_name(name);
  return parts ? std::optional{parts->rank} : std::nullopt;
}

}  // namespace collsim
