#include "configs/sweeps/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "configs/document/input_files.hpp"
#include "configs/document/yaml_node.hpp"
#include "configs/keys/keys.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/sweeps/single_failures.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

bool same_path(std::string_view one, std::string_view other) {
  return std::ranges::equal(split_at(one, '.'), split_at(other, '.'), {}, plain_key, plain_key);
}

const std::vector<YamlEntry>& swept_entries(const Field& field, const std::string& example) {
  if (field.tree()->entries.empty()) field.must_be("a mapping with a key or more", example);
  return field.tree()->entries;
}

Field field_in(const YamlEntry& entry, const std::string& parent) {
  return {parent.empty() ? entry.key : parent + '.' + entry.key, entry.value, entry.where};
}

/// Empty for a bare number, and for what is no number.
std::string unit_in(const Field& field) {
  const auto quantity = leading_number(field.text());
  return quantity ? std::string{quantity->unit} : std::string{};
}

/// Turns a range's quantities into plain numbers, and back.
class RangeScale {
 public:
  /// The key tells dollars from bytes in "20k".
  RangeScale(std::string_view key, const Field& from, const Field& to)
      : unit_{unit_in(unit_in(from).empty() ? to : from)} {
    const auto unit = lower_case(unit_);
    if (picoseconds_in_unit(unit_)) {
      kind_ = Kind::time;
    } else if (unit.find('/') != std::string::npos || unit.ends_with("ps")) {
      kind_ = Kind::rate;
    } else if (unit.ends_with('w')) {
      kind_ = Kind::power;
    } else if (unit.starts_with(':')) {
      kind_ = Kind::ratio;
    } else if (plain_key(split_at(key, '.').front()) == "prices") {
      kind_ = Kind::dollars;
    } else if (unit.empty() || unit == "%") {
      kind_ = Kind::number;
    }
  }

  [[nodiscard]] WideNumber read(const Field& field) const {
    if (kind_ == Kind::size) return read_size(field).count;
    if (kind_ == Kind::time) return read_time(field).count();
    if (kind_ == Kind::rate) return read_bandwidth(field).bytes_per_second;
    if (kind_ == Kind::power) return read_power(field).count;
    if (kind_ == Kind::ratio) return read_ratio(field);
    if (kind_ == Kind::dollars) return read_dollars(field).count;
    const auto [number, unit] = read_number_with_unit(field, "a number", "2");
    if (unit != unit_ && number != 0) field.must_be("in the unit of 'from'", "use one unit");
    return number;
  }

  [[nodiscard]] std::string write(WideNumber value) const {
    const auto ending_in = [&](std::string_view unit) {
      return fmt::format("{:.15g}{}", static_cast<double>(value), unit);
    };
    if (kind_ == Kind::number) return ending_in(unit_);
    if (kind_ == Kind::ratio) return ending_in(":1");
    if (kind_ == Kind::dollars) return ending_in("");
    if (kind_ != Kind::size) {
      return fmt::format("{:.15g} {}", static_cast<double>(value / read_text("1 " + unit_)), unit_);
    }
    const Bytes size{std::llround(value)};
    const auto rounded = to_text(size);
    return read_text(rounded) == size.count ? rounded : fmt::format("{} B", size.count);
  }

 private:
  enum class Kind : std::uint8_t { number, size, time, rate, power, ratio, dollars };

  [[nodiscard]] WideNumber read_text(const std::string& text) const {
    return read({"range", scalar_tree(text, {}), {}});
  }

  std::string unit_;
  Kind kind_ = Kind::size;
};

}  // namespace

class Grid::Reader {
 public:
  Reader(Grid& grid, std::int64_t most_points) : grid_{grid}, most_points_{most_points} {}

  void read_sweep(const Field& sweep) {
    for (const auto& entry : swept_entries(sweep, "for example, cluster.nodes: [2, 4, 8]")) {
      const auto field = field_in(entry, {});
      if (plain_key(entry.key) == "together") {
        for (const auto& group : field.items()) add(read_together(group));
      } else {
        for (auto& column : read_columns(field)) add({std::move(column)});
      }
    }
  }

  void pin(const Override& change) {
    const Field field{change.key, change.value, change.value->where};
    if (axis_of(change.key) != nullptr) add({{setting(field, change.value)}});
  }

 private:
  [[nodiscard]] Axis* axis_of(std::string_view key) const {
    const auto has_key = [&](const Column& column) { return same_path(column[0].change.key, key); };
    const auto found = std::ranges::find_if(
        grid_.axes_, [&](const Axis& axis) { return std::ranges::any_of(axis, has_key); });
    return found == grid_.axes_.end() ? nullptr : &*found;
  }

  /// A key from the command line replaces the file's, in its place.
  void add(Axis axis) {
    for (const auto& column : axis) {
      const auto& [change, shown, is_named, is_bisected] = column.front();
      Axis* old = axis_of(change.key);
      if (old == nullptr) continue;
      if (shown->where.line > 0 || old->size() > 1 || axis.size() > 1) {
        throw BadInput{shown->where, fmt::format("{} is swept already", in_quotes(change.key)),
                       "give a key once; one under 'together' cannot change alone"};
      }
      *old = std::move(axis);
      return;
    }
    grid_.axes_.push_back(std::move(axis));
  }

  Axis read_together(const Field& group) {
    Axis axis;
    for (const auto& entry : swept_entries(group, "list the values of each key, as in 'sweep'")) {
      for (auto& column : read_columns(field_in(entry, {}))) {
        if (!axis.empty() && column.size() != axis[0].size()) {
          throw BadInput{
              entry.where,
              fmt::format("{} has {} values, and {} has {}", in_quotes(entry.key), column.size(),
                          in_quotes(axis[0][0].change.key), axis[0].size()),
              "keys that move together need equally many"};
        }
        axis.push_back(std::move(column));
      }
    }
    return axis;
  }

  /// Several, where a mapping holds further keys.
  std::vector<Column> read_columns(const Field& field) {
    const YamlNode& node = *field.tree();
    if (node.entries.empty() || is_range(node) || node.find("named") != nullptr ||
        node.find("each") != nullptr) {
      return {read_column(field)};
    }
    std::vector<Column> columns;
    for (const auto& entry : node.entries) {
      std::ranges::move(read_columns(field_in(entry, field.name())), std::back_inserter(columns));
    }
    return columns;
  }

  Column read_column(const Field& field) {
    const auto top = plain_key(split_at(field.name(), '.').front());
    if (top == "sweep" || top == "plan") {
      field.refuse(fmt::format("'{}' cannot be swept", top), "change it with --set");
    }
    Column column;
    const auto add_value = [&](const YamlTree& value, const YamlTree& shown) {
      column.push_back(setting({field.name(), value, value->where}, shown));
    };
    if (field.tree()->find("named") != nullptr) {
      const auto named = Section{field, keys::named_value}.need("named", "{}");
      for (const auto& entry : swept_entries(named, "for example, {pod: pod.yaml}")) {
        add_value(entry.value, scalar_tree(entry.key, entry.where));
        column.back().is_named = true;
      }
    } else if (field.tree()->find("each") != nullptr && same_path(field.name(), "faults")) {
      column = failures(Section{field, keys::each_failure}.need("each", "[nic, link, switch]"));
    } else if (is_range(*field.tree())) {
      for (const auto& value : read_range(field, most_points_)) add_value(value, value);
      for (Setting& one : column) one.is_bisected = asks_to_be_bisected(field);
    } else if (field.tree()->kind != YamlNode::Kind::mapping) {
      for (const auto& item : field.items()) add_value(item.tree(), item.tree());
    }
    if (column.empty()) {
      field.refuse(fmt::format("{} has no values", in_quotes(field.name())),
                   "list some, or give a range such as {from: 2, to: 64, times: 2}");
    }
    return column;
  }

  /// None, and then each on top of the scenario's own faults.
  Column failures(const Field& kinds) {
    const YamlTree own = descendant(grid_.base_.root(), "faults");
    YamlNode faults{.kind = YamlNode::Kind::list, .where = kinds.where()};
    for (const Field& fault : own ? Field{"faults", own, own->where}.items() : std::vector<Field>{})
      faults.items.push_back(fault.tree());
    Column column{{{"faults", as_tree(faults)}, scalar_tree("none", kinds.where()), true}};
    faults.items.emplace_back();
    ParseContext context;
    for (const auto& [name, fault] : single_failures(kinds, read_scenario(grid_.base_, context))) {
      faults.items.back() = fault;
      column.push_back({{"faults", as_tree(faults)}, scalar_tree(name, kinds.where()), true});
    }
    grid_.tries_failures_ = true;
    return column;
  }

  /// A file is relative to the one that names it. A cluster's is read here, once.
  Setting setting(const Field& value, const YamlTree& shown) {
    if (plain_key(split_at(value.name(), '.').back()) == "samples" && value.is_scalar() &&
        std::filesystem::is_regular_file(named_file(value))) {
      return {{value.name(), scalar_tree(named_file(value), value.where())}, shown};
    }
    if (!value.is_scalar() || !same_path(value.name(), "cluster")) {
      return {{value.name(), value.tree()}, shown};
    }
    const auto included =
        grid_.base_.with({"cluster", scalar_tree(named_file(value), value.where())});
    return {{value.name(), included.root()->find("cluster")->value}, shown};
  }

  Grid& grid_;
  std::int64_t most_points_;
};

Grid::Grid(const Document& document, const std::vector<Override>& pins, std::int64_t most_points)
    : base_{document} {
  const auto* entry = document.root()->find("sweep");
  if (entry == nullptr) return;
  base_ = document.with({"sweep", as_tree({})});
  const Field sweep{"sweep", entry->value, entry->value_location()};
  Reader reader{*this, most_points};
  reader.read_sweep(sweep);
  for (const auto& change : pins) reader.pin(change);

  double points = 1;
  for (const auto& axis : axes_) points *= axis.front().size();
  if (points > most_points) refuse_points(sweep, points, most_points);
}

std::int64_t Grid::size() const {
  std::int64_t points = 1;
  for (const auto& axis : axes_) points *= std::ssize(axis.front());
  return points;
}

std::vector<Setting> Grid::settings(std::int64_t point) const {
  std::vector<Setting> all;
  std::int64_t stride = size();
  for (const auto& axis : axes_) {
    const auto values = std::ssize(axis.front());
    stride /= values;
    for (const auto& column : axis) all.push_back(column[point / stride % values]);
  }
  return all;
}

std::vector<std::vector<std::int64_t>> Grid::searched_ranges() const {
  std::int64_t stride = size();
  for (const Axis& axis : axes_) {
    const auto values = std::ssize(axis.front());
    stride /= values;
    if (std::ranges::none_of(axis, [](const Column& column) { return column.front().is_bisected; }))
      continue;
    std::vector<std::vector<std::int64_t>> runs(size() / values);
    for (std::int64_t point = 0; point < size(); ++point)
      runs[point / (stride * values) * stride + point % stride].push_back(point);
    return runs;
  }
  return {};
}

Document Grid::document(std::int64_t point) const {
  auto all = settings(point);
  // A whole cluster goes in before the keys within it.
  std::ranges::stable_sort(
      all, {}, [](const Setting& one) { return std::ranges::count(one.change.key, '.'); });
  Document document = base_;
  for (const auto& [change, shown, is_named, is_bisected] : all) {
    // Null means "without it", also where the scenario has no such key to remove.
    if (change.value->kind == YamlNode::Kind::null) {
      document = document.with({change.key, as_tree({YamlNode::Kind::mapping, shown->where})});
    }
    document = document.with(change);
  }
  return document;
}

std::string resolved_scenario(const Document& document) {
  YamlNode root = *document.root();
  std::erase_if(root.entries, [](const YamlEntry& entry) {
    const auto key = plain_key(entry.key);
    return key == "sweep" || key == "plan" || key == "prices" || entry.key.starts_with("x-");
  });
  return to_yaml(as_tree(std::move(root)));
}

bool is_range(const YamlNode& node) {
  return std::ranges::any_of(Words{keys::range},
                             [&](auto key) { return node.find(key) != nullptr; });
}

std::vector<YamlTree> read_range(const Field& field, std::int64_t most) {
  const Section range{field, keys::range};
  const auto from = range.need("from", "2 KiB");
  const auto to = range.need("to", "1 GiB");
  const bool is_bare = !range.has("step") && !range.has("times");
  const auto stride = is_bare ? Field{"step", scalar_tree("1", field.where()), field.where()}
                              : range.one_of({"step", "times"});
  const RangeScale scale{field.name(), from, to};
  const auto first = scale.read(from);
  const auto last = scale.read(to);
  if (last < first) to.must_be("no less than 'from'", "a range goes up; a list may go any way");

  const bool geometric = stride.name() == "times";
  const WideNumber by = geometric ? read_real(stride, 0, 1e18) : scale.read(stride);
  if (by <= (geometric ? 1 : 0)) {
    stride.must_be(geometric ? "above 1" : "above zero", "the range would never end");
  }
  if (geometric && first <= 0) from.must_be("above zero", "'times' would never move it");

  const auto strides = geometric ? std::log(last / first) / std::log(by) : (last - first) / by;
  const auto count = std::floor(strides + 1e-9) + 1;
  if (count > most) refuse_points(field, static_cast<double>(count), most);
  std::vector<YamlTree> values;
  for (std::int64_t at = 0; at < count; ++at) {
    const auto value = geometric ? first * std::pow(by, at) : first + by * at;
    values.push_back(scalar_tree(scale.write(value), field.where()));
  }
  return values;
}

std::optional<double> amount_in(const Field& field) {
  if (!field.is_scalar() || !leading_number(field.text())) return std::nullopt;
  try {
    return static_cast<double>(RangeScale{field.name(), field, field}.read(field));
  } catch (const BadInput&) {
    return std::nullopt;
  }
}

void refuse_points(const Field& field, double points, std::int64_t most) {
  field.refuse(fmt::format("{:.12g} points are past the limit of {}", points, most),
               "--max-points lifts the limit");
}

bool asks_to_be_bisected(const Field& range) {
  const Section section{range, keys::range};
  bool bisects = range.name().ends_with("nodes") && !section.has("step") && !section.has("times");
  section.read("bisect", bisects, read_boolean);
  return bisects;
}

}  // namespace collsim
