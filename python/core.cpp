#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <future>

#include "api/command.hpp"
#include "reports/summary.hpp"

namespace collsim {
namespace {

namespace py = pybind11;

/// The work goes to another thread, so that this one can hear Ctrl-C.
Answer call_command(const std::string& name, Arguments arguments) {
  const Command& command = find_command(name);
  for (auto& [keyword, values] : std::exchange(arguments.flags, {})) {
    // Only the flags of nccl-tests have underscores.
    std::string flag = keyword;
    if (std::ranges::count(command.flags, flag, &Flag::name) == 0)
      std::ranges::replace(flag, '_', '-');
    if (std::ranges::count(command.flags, flag, &Flag::name) == 0) refuse_flag(flag, command);
    arguments.flags[flag] = std::move(values);
  }
  Monitor monitor;
  auto answer = std::async(std::launch::async, command.call, std::cref(arguments), &monitor);
  const auto is_ready = [&] {
    const py::gil_scoped_release released;
    return answer.wait_for(std::chrono::milliseconds{50}) == std::future_status::ready;
  };
  while (!is_ready()) monitor.stop = monitor.stop || PyErr_CheckSignals() != 0;
  if (monitor.stop) throw py::error_already_set{};
  return answer.get();
}

py::tuple call_from_python(const std::string& name, std::vector<std::string> operands,
                           const std::map<std::string, std::vector<std::string>>& flags,
                           bool scenario_is_text) {
  const Answer answer =
      call_command(name, {std::move(operands), {flags.begin(), flags.end()}, scenario_is_text});
  py::list warnings;
  for (const Finding& finding : answer.findings) {
    if (finding.severity <= Finding::Severity::warning)
      warnings.append(py::bytes{finding.message()});
  }
  return py::make_tuple(
      answer.json, py::bytes{answer.json.empty() ? answer.text : answer.beside_json}, warnings);
}

}  // namespace
}  // namespace collsim

PYBIND11_MODULE(_core, module) {
  module.attr("version") = std::string{collsim::version()};
  module.def("call", collsim::call_from_python);
  pybind11::register_exception<collsim::InvalidScenario>(module, "InvalidScenario",
                                                         PyExc_ValueError);
  pybind11::register_exception<collsim::CannotFinish>(module, "CannotFinish", PyExc_RuntimeError);
}
