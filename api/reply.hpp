#pragma once

#include "api/outputs.hpp"
#include "collsim/commands.hpp"
#include "configs/readers/parse_context.hpp"
#include "reports/json.hpp"
#include "sim/engine/meter.hpp"

namespace collsim {

Finding finding_of(Finding::Severity severity, const Diagnostic& diagnostic);

/// Gathers a command's findings, once for its terminal, its JSON and its page.
class Reply {
 public:
  explicit Reply(Monitor* monitor) : monitor_{monitor} {}

  [[nodiscard]] Meter meter() const {
    return monitor_ == nullptr ? Meter{} : Meter{monitor_->done, monitor_->stop};
  }

  /// Tells the watcher what is under way. Any thread may call it.
  void turn_to(std::string activity) const {
    if (monitor_ != nullptr)
      monitor_->activity = std::make_shared<const std::string>(std::move(activity));
  }

  /// All that the command reads is opened by these.
  [[nodiscard]] const InputFiles& inputs() const { return inputs_; }

  void fail(const Diagnostic& diagnostic) { add(Finding::Severity::error, diagnostic); }
  void warn(const Diagnostic& diagnostic) { add(Finding::Severity::warning, diagnostic); }
  /// What the result means. The command's text has it too.
  void conclude(const std::string& sentence) { add(Finding::Severity::result, {{}, sentence}); }
  void note(const Diagnostic& diagnostic) { add(Finding::Severity::note, diagnostic); }
  void take_warnings(ParseContext& context);

  /// A write that fails is an error among the findings, so the result is not lost with it.
  void write(const OutputFile& file, std::string_view text);
  void write(const ReportFile& report, const Page& page);

  [[nodiscard]] Answer answer(std::string text) const;
  [[nodiscard]] Answer answer(std::string text, Json::Object members) const;

 private:
  void add(Finding::Severity severity, const Diagnostic& diagnostic);
  [[nodiscard]] Json findings_json() const;

  Monitor* monitor_;
  InputFiles inputs_;
  std::vector<Finding> findings_;  // worst first
};

}  // namespace collsim
