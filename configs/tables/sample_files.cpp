#include "configs/tables/sample_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "configs/tables/table.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_samples = 1'000'000;
constexpr FileLimit samples_limit{largest_text_file, "keep a random part of the samples"};

/// A lone time is a list of one, and anything else a file's name.
bool names_file(const YamlNode& value) {
  if (value.kind != YamlNode::Kind::scalar) return false;
  const auto time = leading_number(trimmed(value.text));
  return !time || !(time->unit.empty() || picoseconds_in_unit(time->unit));
}

std::string text_under(const YamlNode& mapping, std::string_view key) {
  const auto* entry = mapping.find(key);
  if (entry == nullptr) return {};
  return std::string{Field{entry->key, entry->value, entry->value_location()}.text()};
}

/// The table, and its column of samples.
std::pair<Table, std::size_t> sample_column(std::string_view text, const Location& file,
                                            const std::string& wanted) {
  const auto is_wanted = [&](const std::string& title) {
    const auto parts = ColumnTitle::of(title);
    if (!wanted.empty()) return parts.name == ColumnTitle::of(wanted).name && !title.empty();
    return !parts.time_unit.empty() && !leading_number(title);
  };
  // A separator that is not the file's own leaves the whole header in one cell.
  const auto is_header = [&](std::span<const std::string> cells) {
    const auto is_uncut = [](const auto& cell) { return cell.find_first_of(";,|") != cell.npos; };
    return std::ranges::any_of(cells, is_wanted) && std::ranges::none_of(cells, is_uncut) &&
           std::ranges::none_of(cells, [](const auto& cell) { return bool{leading_number(cell)}; });
  };
  if (auto table = Table::find(text, file, is_header)) {
    const auto& titles = table->header().cells;
    if (std::ranges::count_if(titles, is_wanted) > 1) {
      throw BadInput{table->where(table->header()), "several columns hold times",
                     "name one beside 'samples', with 'column:'"};
    }
    const auto column = std::ranges::find_if(titles, is_wanted) - titles.begin();
    return {std::move(*table), column};
  }
  if (!wanted.empty()) {
    throw BadInput{file, fmt::format("no column is called {}", in_quotes(wanted)),
                   "'column' is a title in the file's header"};
  }
  return {Table::of_lines(text, file, "samples"), 0};
}

/// As a spreadsheet adds below the data.
bool is_summary_row(const Table::Row& row) {
  static const Words labels{"total", "totals",  "subtotal", "grandtotal", "sum",
                            "mean",  "average", "avg",      "median",     "min",
                            "max",   "stddev",  "count"};
  return std::ranges::any_of(row.cells, [&](const std::string& cell) {
    return std::ranges::count(labels, plain_spelling(cell.substr(0, cell.find(':')))) > 0;
  });
}

YamlTree samples_in(const std::filesystem::path& file, const YamlNode& mapping,
                    const InputFiles& files) {
  const auto& named_at = mapping.find("samples")->value->where;
  const auto whole = Location::whole(file.string());
  const auto [table, column] = sample_column(files.text(file, named_at, samples_limit), whole,
                                             text_under(mapping, "column"));
  const auto titled = ColumnTitle::of(table.header().cells[column]).time_unit;
  const auto unit = mapping.find("unit") != nullptr ? text_under(mapping, "unit") : titled;
  if (const auto* given = mapping.find("unit")) {
    const Field field{given->key, given->value, given->value_location()};
    if (!picoseconds_in_unit(unit)) field.must_be("a unit of time", "ps, ns, us, ms or s");
    if (!titled.empty() && picoseconds_in_unit(unit) != picoseconds_in_unit(titled)) {
      field.must_be(fmt::format("the file's own, {}", titled), "leave 'unit' out");
    }
  }
  if (table.rows().size() > most_samples) {
    throw BadInput{whole, fmt::format("there are more samples than the limit of {}", most_samples),
                   std::string{samples_limit.hint}};
  }
  YamlNode list{.kind = YamlNode::Kind::list, .where = named_at};
  for (const auto& row : table.rows()) {
    const auto& cell = row.cells[column];
    const bool is_title = table.header().line == 0 && list.items.empty() && !leading_number(cell);
    if (is_title || Table::is_absent(cell) || is_summary_row(row)) continue;
    const auto nanoseconds =
        static_cast<double>(std::round(table.picoseconds(row, column, unit)) / 1000);
    list.items.push_back(scalar_tree(fmt::format("{} ns", nanoseconds), table.where(row)));
  }
  if (list.items.empty()) throw BadInput{whole, "the file has no samples", "write one time a row"};
  return as_tree(std::move(list));
}

class SampleIncluder {
 public:
  SampleIncluder(const std::filesystem::path& directory, const InputFiles& files)
      : directory_{directory}, files_{files} {}

  /// Null where nothing changes.
  YamlTree changed(const YamlNode& node) {
    if (node.kind == YamlNode::Kind::scalar) return nullptr;
    if (const auto known = done_.find(&node); known != done_.end()) return known->second;
    std::optional<YamlNode> copy;
    const auto own = [&]() -> YamlNode& { return copy ? *copy : copy.emplace(node); };
    for (std::size_t at = 0; at < node.items.size(); ++at) {
      if (auto item = changed(*node.items[at])) own().items[at] = std::move(item);
    }
    for (std::size_t at = 0; at < node.entries.size(); ++at) {
      if (auto value = changed(*node.entries[at].value)) own().entries[at].value = std::move(value);
    }
    if (const auto* entry = node.find("samples"); entry != nullptr && names_file(*entry->value)) {
      own().put(
          {entry->key, entry->where, samples_in(directory_ / entry->value->text, node, files_)});
      std::erase_if(own().entries, [](const YamlEntry& other) {
        return plain_key(other.key) == "unit" || plain_key(other.key) == "column";
      });
    }
    return copy ? done_[&node] = as_tree(std::move(*copy)) : nullptr;
  }

 private:
  const std::filesystem::path& directory_;
  const InputFiles& files_;
  std::map<const YamlNode*, YamlTree> done_;  // an alias reads its file once
};

}  // namespace

YamlTree with_samples_read_in(const YamlTree& tree, const std::filesystem::path& directory,
                              const InputFiles& files) {
  const auto changed = SampleIncluder{directory, files}.changed(*tree);
  return changed ? changed : tree;
}

}  // namespace collsim
