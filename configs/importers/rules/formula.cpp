#include "configs/importers/rules/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

/// Works the value out as it parses.
struct Formula {
  std::string_view text;
  const NameLookup& lookup;
  const Location& where;
  std::string_view rest = text;

  void require(bool holds) const {
    if (!holds) throw BadInput{where, "cannot work out " + in_quotes(text), "write its value"};
  }

  bool take(std::string_view token) {
    rest = trimmed(rest);
    if (!rest.starts_with(token)) return false;
    rest.remove_prefix(token.size());
    return true;
  }

  [[nodiscard]] YamlTree made(auto of) const { return scalar_tree(fmt::format("{}", of), where); }

  static double number(const YamlTree& of) { return read_real({"it", of, of->where}, -1e12, 1e12); }

  YamlTree operation(std::size_t depth, std::size_t level = 0) {
    static const std::vector<Words> loosest_first{
        {"else "},  {"if "},        {"or "}, {"and "}, {"==", "!=", "<", ">", "in "},
        {"+", "-"}, {"*", "/", "%"}};
    if (level == loosest_first.size()) return operand(depth + 1);
    const Words& signs = loosest_first[level];
    for (YamlTree left = operation(depth, level + 1);;) {
      const auto sign = std::ranges::find_if(signs, [&](auto one) { return take(one); });
      if (sign == signs.end()) return left;
      left = apply(*sign, left, operation(depth, level + 1));
    }
  }

  YamlTree operand(std::size_t depth) {
    require(depth < deepest_nesting);
    if (take("not ")) return made(!is_true(operand(depth + 1)));
    if (take("len(")) return length(bracketed(")", depth));
    if (take("(")) return bracketed(")", depth);
    if (take("[")) return bracketed("]", depth);
    const bool is_text = take("'");
    const std::string word{rest.substr(0, rest.find_first_of(is_text ? "'" : " ()[],=!<>+-*/%"))};
    require(!word.empty() && take(word) && (!is_text || take("'")));
    if (is_text || leading_number(word) || word == "true" || word == "false") return made(word);
    YamlTree value = lookup ? lookup(word) : nullptr;
    for (; take("["); require(take("]"))) value = part(value, operation(depth));
    return value && value->kind != YamlNode::Kind::null ? value : nullptr;
  }

  YamlTree bracketed(std::string_view close, std::size_t depth) {
    std::vector<YamlTree> items{operation(depth)};
    while (take(",")) items.push_back(operation(depth));
    require(take(close));
    if (close == ")" && items.size() == 1) return items.front();
    if (std::ranges::any_of(items, [](auto& one) { return !one || one->text.empty(); })) return {};
    return as_tree({.kind = YamlNode::Kind::list, .where = where, .items = items});
  }

  [[nodiscard]] YamlTree length(const YamlTree& of) const {
    return of && !all_digits(of->text) ? made(of->items.size() + of->text.size()) : nullptr;
  }

  [[nodiscard]] YamlTree part(const YamlTree& whole, const YamlTree& key) const {
    if (!length(whole) || !key) return nullptr;
    if (whole->kind == YamlNode::Kind::mapping) return descendant(whole, key->text);
    if (!all_digits(key->text) || number(key) >= number(length(whole))) return nullptr;
    const auto at = static_cast<std::size_t>(number(key));
    return whole->items.empty() ? made(whole->text[at]) : whole->items[at];
  }

  [[nodiscard]] YamlTree apply(std::string_view sign, const YamlTree& a, const YamlTree& b) const {
    if (sign == "else ") return a ? a : b;
    if (sign == "if ") return is_true(b) ? a : nullptr;
    if (sign == "or ") return made(is_true(a) || is_true(b));
    if (sign == "and ") return made(is_true(a) && is_true(b));
    if (sign.ends_with('=')) return made((a && b && a->text == b->text) == (sign == "=="));
    if (!a || !b) return nullptr;
    if (sign == "in ")
      return made(b->text.find(a->text) != std::string::npos ||
                  std::ranges::count(b->items, a->text, &YamlNode::text) > 0);
    if (a->kind == YamlNode::Kind::list) return joined(*a, b, sign == "*");
    return b->kind == YamlNode::Kind::scalar ? calculate(sign, number(a), number(b)) : nullptr;
  }

  [[nodiscard]] YamlTree calculate(std::string_view sign, double x, double y) const {
    if (sign == "<" || sign == ">") return made(sign == "<" ? x < y : x > y);
    if (sign == "+" || sign == "-") return made(sign == "+" ? x + y : x - y);
    if (sign == "*") return made(x * y);
    return y == 0 ? nullptr : made(sign == "/" ? std::floor(x / y) : std::fmod(x, y));
  }

  /// `list + other`, or `list * other`.
  [[nodiscard]] YamlTree joined(YamlNode list, const YamlTree& other, bool repeats) const {
    const auto more = repeats ? std::exchange(list.items, {}) : other->items;
    const double times = repeats ? number(other) : 1;
    require(times * (1 + more.size()) + list.items.size() < 1 << 16);
    for (int time = 0; time < times; ++time) std::ranges::copy(more, back_inserter(list.items));
    return as_tree(std::move(list));
  }
};

}  // namespace

YamlTree evaluate(std::string_view formula, const NameLookup& lookup, const Location& where) {
  Formula parser{formula, lookup, where};
  const YamlTree value = parser.operation(0);
  parser.require(trimmed(parser.rest).empty());
  return value;
}

bool is_true(const YamlTree& value) {
  if (!value || value->text.empty())
    return value && value->items.size() + value->entries.size() > 0;
  return lower_case(value->text) != "false" &&
         value->text.find_first_not_of("0.") != std::string::npos;
}

}  // namespace collsim
