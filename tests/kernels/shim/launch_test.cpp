#include <cuda_runtime.h>

#include "kernels/selfcheck/trial.hpp"
#include "tests/kernels/backend_suite.hpp"

namespace collsim {
namespace {

std::unique_ptr<Backend> force_cuda() { return make_backend(BackendChoice::cuda); }

INSTANTIATE_TEST_SUITE_P(Shim, BackendSuite, testing::Values(BackendUnderTest{"cuda", force_cuda}),
                         testing::PrintToStringParamName());

template <class Error, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

class ShimDevice : public testing::Test {
 protected:
  void SetUp() override { shim::device = {}; }
  void TearDown() override { shim::device = {}; }
};

TEST_F(ShimDevice, IsChosenUnlessTheCpuIsForced) {
  EXPECT_EQ(make_backend(BackendChoice::automatic)->name(), "cuda");
  EXPECT_EQ(make_backend(BackendChoice::cpu)->name(), "cpu");
}

TEST_F(ShimDevice, IsUnavailableWithoutADriver) {
  shim::device.driver = cudaErrorInsufficientDriver;
  EXPECT_EQ(make_backend(BackendChoice::automatic)->name(), "cpu");
  EXPECT_EQ(message_of<BackendUnavailable>(force_cuda),
            "no CUDA device or driver was found (old driver)");
}

TEST_F(ShimDevice, IsUnavailableWhenTooOldForTheKernels) {
  shim::device.kernel_image = cudaErrorNoKernelImageForDevice;
  EXPECT_EQ(make_backend(BackendChoice::automatic)->name(), "cpu");
  EXPECT_EQ(message_of<BackendUnavailable>(force_cuda),
            "the CUDA device cannot run this build's kernels (no kernel image)");
}

TEST_F(ShimDevice, SaysHowMuchMemoryItCouldNotGet) {
  shim::device.largest_allocation = 1000;
  EXPECT_EQ(message_of<BackendUnavailable>([] { force_cuda()->reserve(1001); }),
            "CUDA could not allocate 1001 bytes: out of memory");
}

TEST_F(ShimDevice, StridesOverManySmallJobs) {
  const KernelTrial trial = long_trial(DataType::int32, 40, 10'000);
  EXPECT_EQ(run_trial(trial, *force_cuda()), run_trial(trial, *make_backend(BackendChoice::cpu)));
  EXPECT_LT(gridDim.x * blockDim.x, trial.jobs.size());
}

TEST_F(ShimDevice, RunsABatchInOneLaunchAndKeepsTheData) {
  const KernelTrial trial = random_trial(DataType::fp64, Operator::sum, 0);
  const auto backend = force_cuda();
  run_trial(trial, *backend);
  shim::device = {};
  backend->run({.type = trial.type, .jobs = trial.jobs, .operands = trial.operands});
  EXPECT_EQ(shim::device.launches, 1);
  EXPECT_EQ(shim::device.allocations, 0);
  EXPECT_EQ(shim::device.bytes_downloaded, 0U);
  const std::size_t tables =
      (2 * std::span(trial.jobs).size_bytes()) + std::span(trial.operands).size_bytes();
  EXPECT_LE(shim::device.bytes_uploaded, tables);
}

}  // namespace
}  // namespace collsim
