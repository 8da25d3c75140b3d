#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "reports/sweeps/result_store.hpp"
#include "tests/cli/sweep_support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

class SweepStore : public testing::Test {
 protected:
  ProgramOutcome sweep(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"sweep", scenario, "--json", "-o", results});
    return call_program(flags);
  }

  /// Runs `command` in the folder, with its output in "out" and "err".
  [[nodiscard]] pid_t start(const std::string& command) const {
    const auto line = "cd " + folder.path("") + " && exec " + command + " >out 2>err";
    const pid_t child = fork();
    if (child != 0) return child;
    // Open MPI is not meant to be run by root.
    constexpr uid_t nobody = 65534;
    if (command.starts_with("env") && geteuid() == 0 && setuid(nobody) != 0) _exit(126);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(127);
  }

  static int exit_status(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

  void install(const std::string& name) const {
    std::filesystem::permissions(folder.path(""), std::filesystem::perms::all);
    std::filesystem::copy(std::filesystem::path{COLLSIM_PROGRAM}.replace_filename(name),
                          folder.path(name));
  }

  /// Three local ranks, over shared memory and loopback only.
  [[nodiscard]] int launch(const std::string& words) const {
    return exit_status(
        start("env HOME=. ASAN_OPTIONS=detect_leaks=0 " COLLSIM_LAUNCHER
              " -n 3 --oversubscribe --mca plm isolated --mca pml ob1 --mca btl self,vader"
              " --mca oob_tcp_if_include lo ./collsim " +
              words));
  }

  ScratchFolder folder;
  std::string scenario = folder.write("s.yaml", jittery_sweep);
  std::string results = folder.path("r.sqlite");
};

TEST_F(SweepStore, ResumesAKilledSweepToTheSameBytes) {
  // The seventh write never ends, so the kill comes halfway, and within a transaction.
  {
    const ResultStore empty{results, "any"};
  }
  query(results, R"(CREATE TRIGGER hang AFTER INSERT ON results
    WHEN (SELECT count(*) FROM results) = 7 BEGIN
      SELECT (WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i FROM n) SELECT count(*) FROM n);
    END)");
  const pid_t child = start(COLLSIM_PROGRAM " sweep s.yaml -o r.sqlite");
  while (query(results, "SELECT count(*) FROM results") != "6" ||
         !std::filesystem::exists(results + "-journal")) {
    ASSERT_EQ(waitpid(child, nullptr, WNOHANG), 0) << folder.read("err");
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
  kill(child, SIGKILL);
  ASSERT_EQ(exit_status(child), -SIGKILL);
  query(results, "DROP TRIGGER hang");

  const auto resumed = sweep({"--csv", folder.path("resumed.csv")});
  const auto whole = call_program({"sweep", scenario, "--json", "--csv", folder.path("whole.csv")});
  EXPECT_THAT(resumed.err, HasSubstr("6 of 12 points were done before"));
  EXPECT_EQ(resumed.out, whole.out);
  EXPECT_EQ(folder.read("resumed.csv"), folder.read("whole.csv"));
  EXPECT_EQ(query(results, "SELECT count(*) FROM results"), "12");
}

TEST_F(SweepStore, ServesOnlyTheSameScenarioAndModel) {
  const auto fresh = sweep();
  query(results, "UPDATE results SET figures = json_set(figures, '$.time_s', 99)");
  const auto stale = [&](const std::vector<std::string>& flags) {
    return std::ranges::count(column_of(sweep(flags), "/time_s").get<std::vector<double>>(), 99);
  };
  EXPECT_EQ(stale({}), 12);
  EXPECT_EQ(stale({"--set", "prices.cable=1", "--set", "sweep.cluster.nodes=[4, 2]"}), 3);
  EXPECT_EQ(stale({"--set", "seed=2"}), 0);
  EXPECT_EQ(stale({"--exact"}), 0);
  query(results, "UPDATE results SET model = 'older'");
  EXPECT_EQ(sweep().out, fresh.out);
}

TEST_F(SweepStore, RecordsARefusalAndTriesAgain) {
  sweep({"--max-gpus", "5"});
  EXPECT_EQ(query(results, "SELECT count(*) FROM results WHERE figures LIKE '%--max-gpus%'"), "3");
  EXPECT_EQ(sweep().out, call_program({"sweep", scenario, "--json"}).out);
}

TEST_F(SweepStore, LeavesOtherFilesAlone) {
  const auto is_refused = [&](const std::string& complaint) {
    const auto before = folder.read("r.sqlite");
    const auto outcome = sweep();
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
    EXPECT_EQ(folder.read("r.sqlite"), before);
    std::filesystem::remove(results);
  };
  folder.write("r.sqlite", "notes");
  is_refused("something other");
  query(results, "CREATE TABLE results (mine)");
  is_refused("something other");
  sweep();
  EXPECT_EQ(sweep({"--csv", results}).status, 2);
  query(results, "PRAGMA user_version = 2");
  is_refused("its format is 2");
}

TEST_F(SweepStore, GivesTheSameOnSeveralRanks) {
  if (std::string_view{COLLSIM_LAUNCHER}.empty()) GTEST_SKIP() << "built without MPI";
  install("collsim");
  install("collsim_mpi.so");
  const std::string more = "sweep.seed={from: 1, to: 8, step: 1}";
  EXPECT_EQ(launch("sweep s.yaml --json -o r.sqlite --threads 2 --set '" + more + "'"), 0)
      << folder.read("err");
  EXPECT_EQ(folder.read("out"), call_program({"sweep", scenario, "--json", "--set", more}).out);
  EXPECT_EQ(query(results, "SELECT count(*) FROM results"), "96");
  EXPECT_EQ(launch("sweep missing.yaml"), 2);
}

TEST_F(SweepStore, NeedsMpiOnlyUnderALauncher) {
  install("collsim");
  EXPECT_EQ(exit_status(start("env ./collsim sweep s.yaml")), 0);
  EXPECT_EQ(exit_status(start("env SLURM_STEP_NUM_TASKS=2 ./collsim sweep s.yaml")), 2);
  EXPECT_THAT(folder.read("err"), HasSubstr("without MPI"));
}

}  // namespace
}  // namespace collsim
