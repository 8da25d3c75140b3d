#include <fmt/core.h>

#include <filesystem>

#include "api/common_options.hpp"
#include "configs/document/input_files.hpp"
#include "configs/examples.hpp"

namespace collsim {
namespace {

constexpr Operand example_operand{"NAME", "An example; without one, they are listed",
                                  Operand::Count::at_most_one};
constexpr Flag example_flag{"--output", "OUT.yaml", "Write it here, with the files that it names",
                            "-o"};

std::string example_list() {
  std::string text;
  for (const Example& example : examples()) {
    text += fmt::format("{:<21}{}\n", example.name, example.summary);
  }
  return text;
}

Example find_example(const std::string& word) {
  const auto all = examples();
  Words names;
  for (const Example& example : all) names.push_back(example.name);
  const auto name = word.ends_with(".yaml") ? word.substr(0, word.rfind('.')) : word;
  return all[read_position({"example", scalar_tree(name, {}), {}}, names)];
}

/// An example is there to be edited, so a file that differs from it is never replaced.
OutputFile open_copy(const std::filesystem::path& path, std::string_view text, const Field& flag) {
  std::error_code absent;
  if (std::filesystem::is_regular_file(path, absent) &&
      InputFiles{}.text(path, flag.where()) != text) {
    flag.refuse(fmt::format("{} is there already", in_quotes(path.string())),
                "remove it, or choose another path");
  }
  return refusing_bad_paths(flag.where(), [&] { return OutputFile{path}; });
}

void write_example(const Example& example, const Field& flag) {
  const std::filesystem::path path = flag.tree()->text;
  std::vector copies{std::pair{open_copy(path, example.text, flag), example.text}};
  for (const auto& [name, text] : example.companions) {
    if (path.filename() == name) {
      flag.refuse(fmt::format("this example needs another file called {}", in_quotes(name)),
                  "choose another name");
    }
    copies.emplace_back(open_copy(path.parent_path() / name, text, flag), text);
  }
  for (const auto& [file, text] : copies) file.write(text);
}

Bindings bind_example(OutputRequest& request) { return {{example_flag, &request.output}}; }

Answer show_examples(const option::Text& name, const OutputRequest& request, Reply reply) {
  const auto output = field_of(example_flag, request.output);
  if (!name) {
    if (output) output->refuse("no example is named", "'collsim example' lists them");
    return reply.answer(example_list());
  }
  const Example example = find_example(*name);
  if (output) {
    write_example(example, *output);
    return reply.answer("");
  }
  for (const auto& companion : example.companions)
    reply.note({{}, fmt::format("this example also needs {}", companion.name), "-o writes both"});
  return reply.answer(std::string{example.text});
}

}  // namespace

Answer example(const option::Text& name, const OutputRequest& request, Monitor* monitor) {
  return with_public_errors([&] { return show_examples(name, request, Reply{monitor}); });
}

Command example_command() {
  return bound({.name = "example",
                .summary = "List the examples, or write one out to start from",
                .example = "collsim example superpod -o pod.yaml",
                .operands = {example_operand},
                .flags = {}},
               bind_example,
               [](const Arguments& arguments, const OutputRequest& request, Monitor* monitor) {
                 const auto& names = arguments.operands;
                 return example(names.empty() ? option::Text{} : names.front(), request, monitor);
               });
}

}  // namespace collsim
