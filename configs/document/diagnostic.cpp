#include "configs/document/diagnostic.hpp"

#include <fmt/core.h>

#include <cctype>
#include <utility>

namespace collsim {

Location Location::whole(std::string origin) {
  return {.origin = std::make_shared<const std::string>(std::move(origin))};
}

std::string to_text(const Location& where) {
  if (!where.origin) return "collsim";
  if (where.line == 0) return *where.origin;
  return fmt::format("{}:{}:{}", *where.origin, where.line, where.column);
}

std::string to_text(const Diagnostic& diagnostic, std::string_view severity) {
  auto text = fmt::format("{}: {}: {}\n", to_text(diagnostic.where), severity, diagnostic.problem);
  if (!diagnostic.hint.empty()) text += fmt::format("  hint: {}\n", diagnostic.hint);
  return text;
}

BadInput::BadInput(Location where, std::string problem, std::string hint)
    : std::runtime_error{to_text({where, problem, hint}, "error")},
      diagnostic{std::move(where), std::move(problem), std::move(hint)} {}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string shown = "'";
  for (const char letter : text.substr(0, longest)) {
    shown += std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? '?' : letter;
  }
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace collsim
