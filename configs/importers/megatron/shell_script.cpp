#include "configs/importers/megatron/shell_script.hpp"

#include <algorithm>
#include <map>
#include <regex>
#include <set>
#include <utility>

#include "configs/importers/rules/formula.hpp"

namespace collsim {
namespace {

std::string leading_name(std::string_view text) {
  const auto in_name = [](unsigned char one) { return std::isalnum(one) != 0 || one == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, in_name)};
}

struct Shell {
  std::string_view rest;
  Location file;
  std::map<std::string, std::string> variables;
  int open_blocks = 0;  // conditions, loops and functions, which may or may not run

  char next() { return rest.empty() ? '\n' : std::exchange(rest, rest.substr(1)).front(); }

  [[nodiscard]] bool at(std::string_view letters) const {
    return rest.empty() || letters.find(rest.front()) != std::string_view::npos;
  }

  [[nodiscard]] std::string value_of(const std::string& name) const {
    return variables.contains(name) ? variables.at(name) : '$' + name;
  }

  /// Variables expand in single quotes too, since a launcher's inner shell expands them.
  std::string text_until(std::string_view ends, std::size_t depth) {
    std::string text;
    for (char quote = 0, letter = ' '; !rest.empty() && (quote != 0 || !at(ends));) {
      if (depth > deepest_nesting || text.size() > 1 << 16)
        throw BadInput{file, "a word of this script has no end", "check its quotes and brackets"};
      const char before = std::exchange(letter, next());
      if (quote == 0 && letter == '#' && std::isspace(before, std::locale{}) && ends != "}") {
        rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
      } else if (quote == 0 && letter == '(') {
        text += '(' + text_until(")", depth + 1);
        text += next();
      } else if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
        quote = quote == 0 ? letter : '\0';
      } else if (letter == '\\' && at("\n")) {
        next();
        letter = before;
      } else if (std::string_view{"$`"}.find(letter) != std::string_view::npos) {
        text += expansion(depth + 1);
      } else {
        text += letter == '\\' ? next() : letter;
      }
    }
    return text;
  }

  /// Of what follows a "$".
  std::string expansion(std::size_t depth) {
    if (!at("({")) {
      const std::string name = rest.starts_with('@') ? "@" : leading_name(rest);
      rest.remove_prefix(name.size());
      return value_of(name);
    }
    const std::string inner = text_until(next() == '(' ? ")" : "}", depth);
    const std::string name = leading_name(inner);
    if (next() == ')') return inner.starts_with('(') ? arithmetic(inner) : "$(" + name + ")";
    const std::string form = inner.substr(name.size());
    const bool has_default = form.starts_with(":-") || form.starts_with(":=");
    if (has_default && (!variables.contains(name) || value_of(name).empty())) {
      if (form[1] == '-') return form.substr(2);
      assign(name, form.substr(2), false, open_blocks > 0);
    }
    return value_of(form == "[@]" || form == "[*]" || has_default ? name : inner);
  }

  [[nodiscard]] std::string arithmetic(const std::string& sum) const try {
    const auto value =
        evaluate(sum, [&](auto& name) { return scalar_tree(value_of(name), {}); }, {});
    return value ? value->text : '$' + sum;
  } catch (const BadInput&) {
    return '$' + sum;
  }

  /// Flags that may be added keep their names, so that only those which matter are refused.
  void assign(const std::string& name, std::string value, bool appends, bool may_not_run) {
    static const std::regex flag{R"((--[\w-]{1,80})([= ][^-\s]\S{0,200})?)"};
    if (value.starts_with('(')) value = ' ' + value.substr(1, value.size() - 2);
    std::string& variable = variables[name];
    if (appends) value.insert(0, variable);
    const std::string added = value.starts_with(variable) ? value.substr(variable.size()) : "";
    if (!may_not_run || !trimmed(added).starts_with("--"))
      variable = may_not_run ? '$' + name : value;
    else
      variable += std::regex_replace(added, flag, "$1 $${" + name + "}");
  }

  void skip_redirection() {
    rest.remove_prefix(std::min(rest.find_first_not_of(">& "), rest.size()));
    text_until(" \t;&|\n", 0);
  }

  std::string command(bool follows_test) {
    static const std::map<std::string, int> blocks{
        {"if", 1},    {"case", 1},  {"for", 1}, {"while", 1}, {"until", 1}, {"fi", -1},
        {"esac", -1}, {"done", -1}, {"}", -1},  {"then", 0},  {"else", 0},  {"do", 0}};
    static const std::set<std::string> before_assignments{
        "", "export ", "declare ", "declare -a ", "local ", "readonly "};
    std::string text;
    while (!at(";&|\n")) {
      const std::string name = leading_name(rest);
      const bool appends = rest.substr(name.size()).starts_with("+=");
      const bool assigns = !name.empty() && (appends || rest.substr(name.size()).starts_with('='));
      const std::string word = text_until(" \t;&|>\n", 0);
      if (word == "for") variables.erase(leading_name(trimmed(rest)));
      if (assigns && before_assignments.contains(text)) {
        assign(name, word.substr(word.find('=') + 1), appends, follows_test || open_blocks > 0);
      } else if (text.empty() && blocks.contains(word)) {
        open_blocks = std::max(open_blocks + blocks.at(word), 0);
      } else if (word.ends_with('{') ||
                 (word.ends_with(')') && word.find('(') == std::string::npos)) {
        open_blocks +=
            word.ends_with('{') ? 1 : 0;  // a function's body, or else a branch of a case
        text.clear();
      } else if (word.size() > (rest.starts_with('>') ? 1 : 0)) {
        text += word + ' ';
      }
      if (rest.starts_with('>')) skip_redirection();
      if (at(" \t")) next();
    }
    return text;
  }
};

}  // namespace

std::vector<std::string> shell_commands(std::string_view script, const Location& file,
                                        const std::string& slurm_nodes) {
  Shell shell{script, file, {{"@", ""}}};
  if (!slurm_nodes.empty())
    shell.variables["SLURM_NNODES"] = shell.variables["SLURM_JOB_NUM_NODES"] = slurm_nodes;
  std::vector<std::string> commands(1);
  for (char before = '\n'; !shell.rest.empty(); before = shell.next()) {
    const std::string command = shell.command(before == '&' || before == '|');
    // A pasted command may have lost its backslashes.
    if (!command.empty() && !command.starts_with("--")) commands.emplace_back();
    commands.back() += command;
  }
  return commands;
}

}  // namespace collsim
