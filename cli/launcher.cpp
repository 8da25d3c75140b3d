#include "cli/launcher.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "api/command.hpp"

namespace collsim {
namespace {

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
    refuse_call(
        fmt::format("{} processes cannot share a sweep without MPI: {}", processes, dlerror()),
        "build collsim with Open MPI, or start one");
  }
  std::unique_ptr<Communicator> communicator{
      reinterpret_cast<decltype(&collsim_open_communicator)>(open)()};
  if (communicator->ranks() != processes) {
    refuse_call(fmt::format("MPI joined {} of {} processes", communicator->ranks(), processes),
                "use Open MPI's own mpirun, or srun --mpi=pmix");
  }
  if (!communicator->allows_threads()) {
    refuse_call("this MPI lets only one thread call it, and a sweep calls it from several",
                "use an MPI that gives MPI_THREAD_SERIALIZED, or start one process");
  }
  return communicator;
}

}  // namespace

std::unique_ptr<Communicator> join_launched_processes() {
  const int processes = launched_processes();
  return processes > 1 ? open_communicator(processes) : nullptr;
}

}  // namespace collsim
