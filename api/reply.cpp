#include "api/reply.hpp"

#include <algorithm>
#include <array>

namespace collsim {
namespace {

std::string_view name_of(Finding::Severity severity) {
  return std::array{"error", "warning", "result", "note"}.at(static_cast<std::size_t>(severity));
}

}  // namespace

Finding finding_of(Finding::Severity severity, const Diagnostic& diagnostic) {
  return {severity, to_text(diagnostic.where), diagnostic.problem, diagnostic.hint};
}

std::string Finding::message() const {
  return std::string{trimmed(to_text({Location::whole(where), text, hint}, name_of(severity)))};
}

void Reply::add(Finding::Severity severity, const Diagnostic& diagnostic) {
  const Finding finding = finding_of(severity, diagnostic);
  const auto is_same = [&](const Finding& other) {
    return other.where == finding.where && other.text == finding.text;
  };
  if (std::ranges::any_of(findings_, is_same)) return;
  findings_.insert(std::ranges::upper_bound(findings_, severity, {}, &Finding::severity), finding);
  const bool is_told =
      severity == Finding::Severity::warning || severity == Finding::Severity::note;
  if (is_told && monitor_ != nullptr && monitor_->on_warning) monitor_->on_warning(finding);
}

void Reply::take_warnings(ParseContext& context) {
  for (const Diagnostic& warning : std::exchange(context.warnings, {})) warn(warning);
}

void Reply::write(const OutputFile& file, std::string_view text) {
  try {
    file.write(text);
  } catch (const WriteFailure& failure) {
    fail({{}, failure.what()});
  }
}

void Reply::write(const ReportFile& report, const Page& page) {
  write(report.file, html_page(page, report.provenance, findings_json()));
}

Json Reply::findings_json() const {
  Json::Array all;
  for (const auto& [severity, where, text, hint] : findings_) {
    if (severity == Finding::Severity::note) continue;  // about this call, and not its result
    all.emplace_back(Json::Object{{"severity", name_of(severity)},
                                  {"text", text},
                                  {"where", where == to_text(Location{}) ? Json{} : Json{where}},
                                  {"hint", hint.empty() ? Json{} : Json{hint}}});
  }
  return all;
}

Answer Reply::answer(std::string text) const {
  const bool has_failed = !findings_.empty() && findings_[0].severity == Finding::Severity::error;
  return {has_failed ? Answer::Status::failed : Answer::Status::done, findings_, std::move(text)};
}

Answer Reply::answer(std::string text, Json::Object members) const {
  Answer whole = answer(std::move(text));
  members.emplace_back("findings", findings_json());
  whole.json = json_document(members);
  return whole;
}

}  // namespace collsim
