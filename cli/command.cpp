#include "cli/command.hpp"

#include <ostream>

#include "cli/progress_line.hpp"
#include "reports/output_file.hpp"
#include "reports/summary.hpp"

namespace collsim {

std::vector<std::string> Arguments::all(const Flag& flag) const {
  const auto found = flags.find(flag.name);
  return found == flags.end() ? std::vector<std::string>{} : found->second;
}

std::optional<Field> Arguments::find(const Flag& flag) const {
  const auto values = all(flag);
  if (values.empty()) return std::nullopt;
  const auto& value = values.back();
  const auto where = Location::whole(std::string{flag.name} + " " + value);
  return Field{std::string{flag.name}, scalar_tree(value, where), where};
}

void Console::print(std::string_view text) const {
  const auto lock = progress ? progress->make_way() : std::unique_lock<std::mutex>{};
  if (!(*out << without_controls(text)).flush())
    throw WriteFailure{"cannot write to standard output"};
}

void Console::report(const Diagnostic& diagnostic, std::string_view severity) const {
  const auto lock = progress ? progress->make_way() : std::unique_lock<std::mutex>{};
  *err << without_controls(to_text(diagnostic, severity));
}

}  // namespace collsim
