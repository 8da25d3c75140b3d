#include "cli/sweeps/worker_pool.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <utility>

#include "cli/sweeps/model_version.hpp"
#include "configs/document/diagnostic.hpp"
#include "sim/studies/common/parallel.hpp"

namespace collsim {
namespace {

/// A rank's last message comes from here, and those of its threads from the boxes above.
constexpr int farewell_box = 0;

/// `srun --pty` counts its tasks too, but gives only the first a shell. An srun started from that
/// shell inherits the port, and its tasks have no terminal.
bool is_in_slurm_shell() {
  const auto has = [](const char* name) { return std::getenv(name) != nullptr; };
  return has("SLURM_PTY_PORT") &&
         (!(has("PMIX_RANK") || has("PMI_RANK")) || std::ifstream{"/dev/tty"}.is_open());
}

/// As Open MPI's mpirun, Slurm's srun or another launcher tells it.
int launched_processes() {
  const auto count_in = [](const char* name) {
    const char* count = std::getenv(name);
    return count == nullptr ? 0 : static_cast<int>(std::strtol(count, nullptr, 10));
  };
  if (const int count = count_in("OMPI_COMM_WORLD_SIZE")) return count;
  if (is_in_slurm_shell()) return 1;
  const int tasks = count_in("SLURM_STEP_NUM_TASKS");
  return tasks > 0 ? tasks : count_in("PMI_SIZE");
}

/// Beside the program where it was built, or else where it is installed.
std::filesystem::path mpi_module() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string name = "collsim_mpi.so";
  return std::filesystem::exists(folder / name) ? folder / name
                                                : folder / COLLSIM_MODULE_FOLDER / name;
}

std::unique_ptr<Communicator> open_communicator(int processes) {
  const auto module = mpi_module();
  // Global, so that Open MPI's own plug-ins find it.
  void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* open = library == nullptr ? nullptr : dlsym(library, "collsim_open_communicator");
  if (open == nullptr) {
    throw BadInput{
        {},
        fmt::format("{} processes cannot share a sweep without MPI: {}", processes, dlerror()),
        "build collsim with Open MPI, or start one"};
  }
  std::unique_ptr<Communicator> communicator{
      reinterpret_cast<decltype(&collsim_open_communicator)>(open)()};
  if (communicator->ranks() != processes) {
    throw BadInput{{},
                   fmt::format("MPI joined {} of {} processes", communicator->ranks(), processes),
                   "use Open MPI's own mpirun, or srun --mpi=pmix"};
  }
  return communicator;
}

}  // namespace

WorkerPool::WorkerPool() {
  if (const int processes = launched_processes(); processes > 1) {
    communicator_ = open_communicator(processes);
    serving_ = processes - 1;
  }
}

WorkerPool::~WorkerPool() {
  if (!leads()) {
    communicator_->send({0, farewell_box}, {});
    return;
  }
  while (serving_ > 0) {
    const auto sender = communicator_->receive({Communicator::any, Communicator::any}).sender;
    if (sender.box == farewell_box) {
      --serving_;
    } else {
      communicator_->send(sender, {});
    }
  }
}

void WorkerPool::hand_out(const NextTask& next, const TakeAnswer& take) {
  std::map<std::pair<int, int>, std::int64_t> working_on;
  while (serving_ > 0) {
    const auto [sender, text] = communicator_->receive({Communicator::any, Communicator::any});
    if (sender.box == farewell_box) {
      --serving_;
      continue;
    }
    Task task;
    try {
      if (const auto done = working_on.extract({sender.rank, sender.box})) {
        take(done.mapped(), text);
      } else if (text != model_version()) {
        throw BadInput{{},
                       fmt::format("rank {} runs another version of collsim", sender.rank),
                       "put the same build on every machine"};
      }
      task = next().value_or(Task{});
    } catch (...) {
      communicator_->send(sender, {});
      throw;
    }
    if (!task.text.empty()) working_on[{sender.rank, sender.box}] = task.number;
    communicator_->send(sender, task.text);
  }
}

void WorkerPool::serve(int threads, const std::function<std::string(const std::string&)>& answer) {
  for_each_in_parallel(threads, threads, [&] {
    return [&](std::int64_t thread) {
      const Communicator::Address leader{0, farewell_box + 1 + static_cast<int>(thread)};
      communicator_->send(leader, model_version());
      for (std::string task; !(task = communicator_->receive(leader).text).empty();) {
        communicator_->send(leader, answer(task));
      }
    };
  });
}

}  // namespace collsim
