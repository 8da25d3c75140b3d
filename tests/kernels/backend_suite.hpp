#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <ostream>
#include <string>

#include "kernels/backend.hpp"

namespace collsim {

struct BackendUnderTest {
  std::string name;
  std::function<std::unique_ptr<Backend>()> make;  // throws BackendUnavailable to skip
};

inline std::ostream& operator<<(std::ostream& out, const BackendUnderTest& backend) {
  return out << backend.name;
}

/// What every backend must do.
class BackendSuite : public testing::TestWithParam<BackendUnderTest> {
 protected:
  void SetUp() override {
    try {
      backend_ = GetParam().make();
    } catch (const BackendUnavailable& reason) {
      GTEST_SKIP() << reason.what();
    }
  }

  Backend& backend() { return *backend_; }

 private:
  std::unique_ptr<Backend> backend_;
};

}  // namespace collsim
