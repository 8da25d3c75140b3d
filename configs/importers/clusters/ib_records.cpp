#include "configs/importers/clusters/ib_records.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <map>
#include <unordered_map>

#include "configs/importers/clusters/formats.hpp"

namespace collsim {
namespace {

/// From "4xNDR". A lane's data rate is what its line code leaves: 8b/10b to QDR, then 64b/66b.
std::optional<Bandwidth> ib_link_rate(std::string_view word) {
  static constexpr auto gigabits =
      std::to_array<std::pair<std::string_view, double>>({{"xsdr", 2},
                                                          {"xddr", 4},
                                                          {"xqdr", 8},
                                                          {"xfdr10", 10},
                                                          {"xfdr", 13.636},
                                                          {"xedr", 25},
                                                          {"xhdr", 50},
                                                          {"xndr", 100},
                                                          {"xxdr", 200}});
  int lanes = 0;
  const auto read = std::from_chars(word.data(), word.data() + word.size(), lanes);
  if (lanes < 1 || lanes > 12) return std::nullopt;
  const auto generation = lower_case(word.substr(read.ptr - word.data()));
  for (const auto& [name, rate] : gigabits) {
    if (generation == name) return Bandwidth{lanes * (rate * 1000) * 125e3};
  }
  return std::nullopt;
}

/// What stands between the next `open` and `close`; `text` goes on after it.
std::optional<std::string_view> take_enclosed(std::string_view& text, char open, char close) {
  const auto begin = text.find(open);
  const auto end = begin == std::string_view::npos ? begin : text.find(close, begin + 1);
  if (end == std::string_view::npos) return std::nullopt;
  const auto inside = text.substr(begin + 1, end - begin - 1);
  text.remove_prefix(end + 1);
  return inside;
}

std::optional<int> take_port_number(std::string_view& text) {
  const auto digits = take_enclosed(text, '[', ']');
  if (!digits || !all_digits(*digits) || digits->size() > 4) return std::nullopt;
  return std::stoi(std::string{*digits});
}

bool is_listed_end(std::span<const std::string_view> words) {
  if (words.size() < 4 || !all_digits(words[2]) || words[2].size() > 4) return false;
  const auto kind = lower_case(words[0]);
  return (kind == "sw" || kind == "ca" || kind == "rt") && lower_case(words[3]).starts_with("0x");
}

class IbParser {
 public:
  void read(std::string_view line, const Location& where) {
    if (opens_ib_record(line)) return read_header(line, where);
    if (line.starts_with('[')) return read_port(line, where);
    if (lists_ib_port(line)) return read_listed_port(line, where);
    const auto key = lower_case(line.substr(0, line.find('=')));
    if (key.ends_with("id") && key.size() < line.size()) return;
    records_.strange_lines.push_back(fmt::format("line {}", where.line));
  }

  IbRecords finish() && { return std::move(records_); }

 private:
  /// `rest` is the line after the id; its first quoted text is the description.
  std::uint32_t device(std::string_view id, std::string_view& rest) {
    const auto [entry, is_new] = by_id_.try_emplace(lower_case(id), records_.devices.size());
    if (is_new) {
      records_.devices.push_back(
          {.id = std::string{id}, .is_switch = !entry->first.starts_with('h')});
    }
    const auto description = take_enclosed(rest, '"', '"');
    auto& known = records_.devices[entry->second];
    if (description && !known.has_record) known.description = trimmed(*description);
    return entry->second;
  }

  void read_header(std::string_view line, const Location& where) {
    const bool is_adapter = lower_case(line.substr(0, 2)) == "ca";
    const auto id = take_enclosed(line, '"', '"');
    if (!id) throw BadInput{where, "this record's id is cut off", "save all of the output again"};
    current_ = device(*id, line);
    records_.devices[*current_].has_record = true;
    records_.devices[*current_].is_switch = !is_adapter;
  }

  void read_port(std::string_view line, const Location& where) {
    const auto own = take_port_number(line);
    const auto id = take_enclosed(line, '"', '"');
    const auto theirs = take_port_number(line);
    if (!current_ || !own || !id || !theirs) {
      throw BadInput{where, current_ ? "this port's line is incomplete" : "this port has no record",
                     R"(after a Switch or Ca line, a port reads [1] "S-guid"[7] # "name" 4xNDR)"};
    }
    ++records_.port_lines;
    IbRecords::Link link{{*current_, *own}, {device(*id, line), *theirs}};
    for (const auto word : blank_parted_words(line.substr(line.rfind('#') + 1))) {
      if (!link.bandwidth) link.bandwidth = ib_link_rate(word);
    }
    add(link, where);
  }

  /// "CA 1 1 0x10 4x HDR - SW 9 1 0x99 ( 'host0 HCA-1' - 'leaf0' )": each end's kind, LID, port
  /// and GUID. A port without a cable has only the first end.
  void read_listed_port(std::string_view line, const Location& where) {
    const Words words = blank_parted_words(line.substr(0, line.find('\'')));
    const auto dash = std::ranges::find(words, "-");
    if (dash == words.end()) return;
    const auto own_name = take_enclosed(line, '\'', '\'');
    const auto their_name = take_enclosed(line, '\'', '\'');
    if (!their_name || !is_listed_end({dash + 1, words.end()})) {
      throw BadInput{where, "this port's line is incomplete", "save all of the output again"};
    }
    const auto port = [&](Words::const_iterator end, std::string_view name) -> IbRecords::Port {
      std::string_view nothing;
      const std::uint32_t index = device(
          fmt::format("{}-{}", lower_case(end[0]) == "ca" ? 'H' : 'S', end[3].substr(2)), nothing);
      records_.devices[index].description = trimmed(name);
      records_.devices[index].has_record = true;
      return {index, std::stoi(std::string{end[2]})};
    };
    ++records_.port_lines;
    add({port(words.begin(), *own_name), port(dash + 1, *their_name),
         ib_link_rate(fmt::format("{}{}", dash[-2], dash[-1]))},
        where);
  }

  void add(const IbRecords::Link& link, const Location& where) {
    const auto [a, a_is_new] = link_at_.try_emplace(link.a, records_.links.size());
    const auto [b, b_is_new] = link_at_.try_emplace(link.b, records_.links.size());
    if (a->second != b->second || link.a == link.b) {
      const auto port = a_is_new ? link.b : link.a;
      throw BadInput{where,
                     fmt::format("port {} of {} has two different cables", port.number,
                                 in_quotes(records_.devices[port.device].id)),
                     "import the output of one run of ibnetdiscover"};
    }
    if (a_is_new) records_.links.push_back(link);
    auto& known = records_.links[a->second].bandwidth;
    if (link.bandwidth) known = std::min(*link.bandwidth, known.value_or(unlimited));
  }

  IbRecords records_;
  std::unordered_map<std::string, std::uint32_t> by_id_;
  std::map<IbRecords::Port, std::size_t> link_at_;
  std::optional<std::uint32_t> current_;
};

}  // namespace

bool opens_ib_record(std::string_view line) {
  const auto words = blank_parted_words(line);
  if (words.size() < 3 || !all_digits(words[1]) || !words[2].starts_with('"')) return false;
  const auto kind = lower_case(words[0]);
  return kind == "switch" || kind == "ca" || kind == "rt";
}

bool lists_ib_port(std::string_view line) { return is_listed_end(blank_parted_words(line)); }

IbRecords parse_ib_records(std::string_view text, const Location& file) {
  IbParser parser;
  each_topology_line(
      text, file, [&](std::string_view line, const Location& where) { parser.read(line, where); });
  return std::move(parser).finish();
}

}  // namespace collsim
