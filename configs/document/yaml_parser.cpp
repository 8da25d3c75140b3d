#include "configs/document/yaml_node.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "configs/document/diagnostic.hpp"

namespace collsim {
namespace {

/// Counting an alias as all that it stands for, which defuses alias bombs.
constexpr std::int64_t most_yaml_values = 2'000'000;

/// Gathers a mapping's entries: its own keys once each, then what `<<` brings that it lacks.
class MappingBuilder {
 public:
  std::vector<YamlEntry> build(const std::vector<YamlTree>& keys_and_values) && {
    for (std::size_t at = 0; at + 1 < keys_and_values.size(); at += 2) {
      add(*keys_and_values[at], keys_and_values[at + 1]);
    }
    for (const auto& source : merges_) merge(*source);
    return std::move(entries_);
  }

 private:
  void add(const YamlNode& key, const YamlTree& value) {
    if (key.kind != YamlNode::Kind::scalar) {
      throw BadInput{key.where, "a key must be a name", "write 'key: value'"};
    }
    const auto [first, fresh] = seen_.emplace(plain_key(key.text), key.where);
    if (!fresh) {
      throw BadInput{key.where, fmt::format("the key {} is given twice", in_quotes(key.text)),
                     fmt::format("keep one; the first is at {}", to_text(first->second))};
    }
    if (key.text != "<<") {
      entries_.push_back({key.text, key.where, value});
    } else {
      merges_ = value->kind == YamlNode::Kind::list ? value->items : std::vector{value};
    }
  }

  void merge(const YamlNode& source) {
    if (source.kind != YamlNode::Kind::mapping) {
      throw BadInput{seen_.at("<<"), "'<<' merges mappings only",
                     "write '<<: *name', where '&name' marks a mapping"};
    }
    for (const auto& entry : source.entries) {
      if (seen_.emplace(plain_key(entry.key), entry.where).second) entries_.push_back(entry);
    }
  }

  std::vector<YamlEntry> entries_;
  std::vector<YamlTree> merges_;
  std::unordered_map<std::string, Location> seen_;
};

/// yaml-cpp's events make the tree: its own nodes take forty times the memory and hide duplicates.
class YamlTreeBuilder final : public YAML::EventHandler {
 public:
  YamlTreeBuilder(Location start, Words lines)
      : start_{std::move(start)}, lines_{std::move(lines)} {}

  [[nodiscard]] YamlTree root() const { return root_ ? root_ : as_tree({.where = start_}); }

  [[nodiscard]] Location place(const YAML::Mark& mark) const {
    return mark.is_null() || start_.line == 0
               ? start_
               : Location{start_.origin, mark.line + 1, mark.column + 1};
  }

  /// The parser reports an open bracket or quote where it gives up, which may be far from the slip.
  [[noreturn]] void refuse(const YAML::Exception& error) const {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      throw BadInput{place(last_quote_before(error.mark)), "this quote is never closed",
                     "close it"};
    if (error.msg == YAML::ErrorMsg::FLOW_END)
      throw BadInput{place(error.mark), "a bracket before this one is never closed",
                     "'[' ends with ']', and '{' with '}'"};
    const bool is_in_list = error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW;
    if (!is_in_list && error.msg != YAML::ErrorMsg::END_OF_MAP_FLOW) {
      throw BadInput{
          place(error.mark), "this is not valid YAML: " + error.msg,
          "check the indentation, commas, brackets and quotes here and on the line before"};
    }
    if (letter_at(error.mark) == '[') {
      throw BadInput{place(error.mark), "a range inside brackets or braces needs quotes",
                     "write it as [\"g[0-7]\"]"};
    }
    throw BadInput{open_.empty() ? place(error.mark) : open_.back().node.where,
                   fmt::format("this '{}' is never closed", is_in_list ? '[' : '{'),
                   fmt::format("add the '{}', or a missing comma", is_in_list ? ']' : '}')};
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // After a stray comma the parser finds empty documents without end.
    if (mark.pos == last_document_at_) {
      throw BadInput{place(mark), "this is not valid YAML", "look for a stray comma"};
    }
    last_document_at_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add_leaf(as_tree({.where = place(mark)}), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    add_leaf(scalar_tree(text, place(mark)), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw BadInput{place(mark), "this alias is inside the value that it stands for",
                     "a value cannot contain itself"};
    }
    if (open_.size() + found->second.depth > deepest_nesting) refuse_nesting(place(mark));
    count(found->second.values, place(mark));
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    begin(YamlNode::Kind::list, mark, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    begin(YamlNode::Kind::mapping, mark, anchor, style);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  struct Finished {
    YamlTree tree;
    std::int64_t values = 1;
    std::size_t depth = 0;
  };

  /// A mapping's keys and values wait in `node.items` until it ends.
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::int64_t values_before = 0;
    std::size_t depth = 1;
  };

  [[nodiscard]] char letter_at(const YAML::Mark& mark) const {
    if (mark.line < 0 || mark.line >= std::ssize(lines_)) return 0;
    return mark.column < std::ssize(lines_[mark.line]) ? lines_[mark.line][mark.column] : char{};
  }

  /// The last that opens a value, on a line with an odd number of them.
  [[nodiscard]] YAML::Mark last_quote_before(YAML::Mark mark) const {
    for (int line = std::min<int>(mark.line, std::ssize(lines_) - 1); line >= 0; --line) {
      for (const char quote : {'"', '\''}) {
        if (std::ranges::count(lines_[line], quote) % 2 == 0 ||
            trimmed(lines_[line]).starts_with('#'))
          continue;
        mark.line = line;
        mark.column = static_cast<int>(lines_[line].rfind(quote));
        return mark;
      }
    }
    return mark;
  }

  void check_indentation(YAML::Mark mark) {
    mark.column = 0;
    const char blank = letter_at(mark);
    if ((blank != ' ' && blank != '\t') ||
        std::exchange(indents_with_, blank) + blank != ' ' + '\t')
      return;
    throw BadInput{place(mark), "some lines are indented with tabs and some with spaces",
                   "a tab's width is unknown, so indent with spaces throughout"};
  }

  void count(std::int64_t values, const Location& where) {
    values_ += values;
    if (values_ <= most_yaml_values) return;
    throw BadInput{where, fmt::format("more values than the limit of {}", most_yaml_values),
                   "an alias counts as all that it stands for"};
  }

  void begin(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor,
             YAML::EmitterStyle::value style) {
    if (style == YAML::EmitterStyle::Block) check_indentation(mark);
    if (open_.size() == deepest_nesting) refuse_nesting(place(mark));
    open_.push_back({{.kind = kind, .where = place(mark)}, anchor, values_});
    count(1, place(mark));
  }

  void end() {
    auto [node, anchor, values_before, depth] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == YamlNode::Kind::mapping) {
      node.entries = MappingBuilder{}.build(std::exchange(node.items, {}));
    }
    add({as_tree(std::move(node)), values_ - values_before, depth}, anchor);
  }

  void add_leaf(YamlTree leaf, YAML::anchor_t anchor) {
    count(1, leaf->where);
    add({std::move(leaf)}, anchor);
  }

  void add(const Finished& value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = value;
    if (open_.empty()) {
      add_document(value.tree);
      return;
    }
    open_.back().node.items.push_back(value.tree);
    open_.back().depth = std::max(open_.back().depth, value.depth + 1);
  }

  void add_document(const YamlTree& document) {
    if (document->kind == YamlNode::Kind::null) return;
    if (root_) {
      throw BadInput{document->where, "a second document begins here",
                     "a file holds one: remove the '---' above, or check the indentation"};
    }
    root_ = document;
  }

  Location start_;
  Words lines_;
  char indents_with_ = 0;
  YamlTree root_;
  std::vector<Open> open_;
  std::unordered_map<YAML::anchor_t, Finished> anchors_;
  std::int64_t values_ = 0;
  int last_document_at_ = -1;
};

/// With spaces for the tabs that indent.
std::string parsable(const Words& lines, const Location& start) {
  // The parser reads all of a bracket's contents before it reports any, and so would fill memory.
  constexpr std::int64_t most_open_brackets = 10'000;
  std::int64_t open_brackets = 0;
  std::string text;
  Location too_deep = start;
  for (int number = 1; const std::string_view line : lines) {
    for (int column = 1; const char letter : line) {
      if (letter == ']' || letter == '}') --open_brackets;
      if ((letter == '[' || letter == '{') && open_brackets++ == deepest_nesting && start.line > 0)
        too_deep = {start.origin, number, column};
      if (open_brackets > most_open_brackets) refuse_nesting(too_deep);
      ++column;
    }
    ++number;
    // A tab is two columns, the width of the "- " that it may have to line up with.
    const std::size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
    text.append(indent + std::ranges::count(line.substr(0, indent), '\t'), ' ');
    text.append(line.substr(indent)).push_back('\n');
  }
  // It notices an open quote only where no line end follows.
  return text.erase(text.find_last_not_of(" \n") + 1);
}

}  // namespace

void refuse_nesting(const Location& where) {
  throw BadInput{where, fmt::format("values nest deeper than the limit of {}", deepest_nesting),
                 "look for brackets that are never closed"};
}

YamlTree parse_yaml(std::string_view text, const Location& start) {
  const Words lines = split_at(text, '\n');
  std::istringstream stream{parsable(lines, start)};
  YamlTreeBuilder builder{start, lines};
  try {
    YAML::Parser parser{stream};
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    builder.refuse(error);
  }
  return builder.root();
}

}  // namespace collsim
