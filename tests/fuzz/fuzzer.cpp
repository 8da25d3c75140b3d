// libFuzzer's entry. COLLSIM_FUZZ names the target.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "tests/fuzz/targets.hpp"

namespace {

const collsim::FuzzTarget& chosen_target() {
  const char* name = std::getenv("COLLSIM_FUZZ");
  const auto all = collsim::fuzz_targets();
  const auto found =
      std::ranges::find(all, name == nullptr ? "" : name, &collsim::FuzzTarget::name);
  if (found == all.end()) throw std::invalid_argument{"COLLSIM_FUZZ names no target"};
  return *found;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const auto& target = chosen_target();
  static_cast<void>(target.accepts({reinterpret_cast<const char*>(bytes), size}));
  return 0;
}
