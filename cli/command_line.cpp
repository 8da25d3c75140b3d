#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <boost/algorithm/string/case_conv.hpp>
#include <utility>

#include "reports/summary.hpp"

namespace collsim {
namespace {

std::string overview() {
  std::string text =
      "collsim simulates collective communication between GPUs.\n\n"
      "Usage: collsim COMMAND [OPTIONS] [FILE...]\n\nCommands:\n";
  for (const auto& command : all_commands()) {
    text += fmt::format("  {:<10}{}\n  {:<10}  {}\n", command.name, command.summary, "",
                        command.example);
  }
  return text +
         "\n'collsim COMMAND --help' lists a command's options. --version prints the version.\n";
}

/// Values stay text: the scenario's readers know units and ranges, and give the better errors.
void declare_flag(CLI::App& app, const Flag& flag) {
  const auto name = flag.short_name.empty() ? std::string{flag.name}
                                            : fmt::format("{},{}", flag.short_name, flag.name);
  const std::string help{flag.help};
  if (flag.value.empty()) {
    app.add_flag(name)->description(help)->disable_flag_override();
    return;
  }
  auto* option = app.add_option(name)->description(help)->type_name(std::string{flag.value});
  if (flag.kind == Flag::Kind::changes) option->take_all();
}

void declare_operand(CLI::App& app, const Operand& operand) {
  auto* option = app.add_option(std::string{operand.name})->description(std::string{operand.help});
  if (operand.count >= Operand::Count::at_least_one) option->allow_extra_args()->take_all();
}

std::vector<std::string> operands_given(const CLI::App& app, const Command& command) {
  std::vector<std::string> words;
  for (const auto& operand : command.operands) {
    const auto& given = app.get_option(std::string{operand.name})->results();
    if (given.empty() &&
        (operand.count == Operand::Count::one || operand.count == Operand::Count::at_least_one)) {
      refuse_call(fmt::format("no {} is given", boost::to_lower_copy(std::string{operand.name})),
                  fmt::format("for example: {}", command.example));
    }
    words.insert(words.end(), given.begin(), given.end());
  }
  return words;
}

void refuse_extra_words(const std::vector<std::string>& extras, const Command& command) {
  for (const auto& word : extras) {
    if (!word.starts_with('-') || word == "--") continue;
    refuse_flag(word.substr(0, word.find('=')), command);
  }
  for (const auto& word : extras) {
    if (word == "--") continue;
    refuse_call(fmt::format("unexpected argument '{}'", word),
                "quote a value with a space, as in --set 'collective.size=1 GiB'");
  }
}

std::variant<Invocation, std::string> parse_arguments(const Command& command,
                                                      std::vector<std::string> last_first) {
  const auto name = fmt::format("collsim {}", command.name);
  CLI::App app{std::string{command.summary}, name};
  app.footer(fmt::format("Example:\n  {}", command.example))->allow_extras();
  for (const auto& operand : command.operands) declare_operand(app, operand);
  for (const auto& flag : command.flags) declare_flag(app, flag);
  try {
    app.parse(std::move(last_first));
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::ParseError& error) {
    refuse_call(error.what(), fmt::format("'{} --help' lists the options", name));
  }
  refuse_extra_words(app.remaining(), command);

  Invocation invocation{&command, {.operands = operands_given(app, command)}};
  for (const auto& flag : command.flags) {
    const auto* option = app.get_option(std::string{flag.name});
    if (option->empty()) continue;
    auto& values = invocation.arguments.flags[std::string{flag.name}];
    if (!flag.value.empty()) values = option->results();
  }
  return invocation;
}

}  // namespace

std::variant<Invocation, std::string> parse_command_line(const std::vector<std::string>& words) {
  if (words.empty()) refuse_call("no command is given", "'collsim --help' lists them");
  const auto& first = words.front();
  if (first == "--version") return fmt::format("collsim {}\n", version());
  if (first == "--help" || first == "-h" || first == "help") {
    if (words.size() == 1) return overview();
    return parse_arguments(find_command(words[1]), {"--help"});
  }
  return parse_arguments(find_command(first), {words.rbegin(), words.rend() - 1});
}

}  // namespace collsim
