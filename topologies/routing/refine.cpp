#include "topologies/routing/refine.hpp"

#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

constexpr std::uint32_t unassigned = std::numeric_limits<std::uint32_t>::max();

/// Each round splits the classes whose members saw different changes. A vertex's signature is a
/// sum of hashes of what it saw, so only the observers of a vertex that moved are visited.
class ColourRefinement {
 public:
  ColourRefinement(std::vector<std::uint64_t> colours, const Jagged<Observer>& observers)
      : observers_{observers},
        signature_{std::move(colours)},
        class_of_(signature_.size(), 0),
        touched_(signature_.size()),
        classes_{{.size = static_cast<std::uint32_t>(signature_.size())}} {
    std::iota(touched_.begin(), touched_.end(), 0);
    for (std::uint64_t& signature : signature_) signature = hash_of(signature) | 1U;
    for (const Observer& seen : observers.items()) signature_[seen.vertex] += sight(seen, 0);
  }

  Partition run() {
    while (!touched_.empty()) {
      gather_splinters();
      move_splinters();
    }
    return numbered();
  }

 private:
  struct Class {
    std::uint32_t size = 0;
    std::uint32_t touched = 0;
    std::uint32_t largest = unassigned;  // of its splinters in this round
  };

  /// The members of one class that saw the same changes.
  struct Splinter {
    std::uint64_t key = 0;
    std::uint32_t from = 0;
    std::uint32_t size = 0;
    std::uint32_t to = 0;
  };

  // Even, so that a signature stays odd, and never zero, once its vertex is touched.
  static std::uint64_t sight(const Observer& observer, std::uint32_t seen_class) {
    return mix((std::uint64_t{observer.label} << 32U | seen_class) + golden_step) << 1U;
  }

  void gather_splinters() {
    splinters_.clear();
    splinter_of_.clear();
    table_.assign(std::bit_ceil(2 * touched_.size()), unassigned);
    for (const std::uint32_t vertex : touched_) {
      const std::uint32_t from = class_of_[vertex];
      const std::uint32_t id = splinter(hash_of(from, std::exchange(signature_[vertex], 0)), from);
      Class& whole = classes_[from];
      ++whole.touched;
      ++splinters_[id].size;
      if (whole.largest == unassigned || splinters_[id].size > splinters_[whole.largest].size) {
        whole.largest = id;
      }
      splinter_of_.push_back(id);
    }
  }

  std::uint32_t splinter(std::uint64_t key, std::uint32_t from) {
    for (std::uint64_t probe = key;; ++probe) {
      std::uint32_t& id = table_[probe & (table_.size() - 1)];
      if (id == unassigned) {
        id = static_cast<std::uint32_t>(splinters_.size());
        splinters_.push_back({.key = key, .from = from});
      }
      if (splinters_[id].key == key) return id;
    }
  }

  // The untouched members keep the class, or else its largest splinter, so that few vertices move.
  void move_splinters() {
    for (std::uint32_t id = 0; id < splinters_.size(); ++id) {
      Splinter& part = splinters_[id];
      const Class whole = classes_[part.from];
      const bool stays = whole.touched == whole.size && whole.largest == id;
      part.to = stays ? part.from : static_cast<std::uint32_t>(classes_.size());
      if (!stays) classes_.push_back({.size = part.size});
    }
    for (const Splinter& part : splinters_) {
      classes_[part.from] = {classes_[part.from].size - (part.to == part.from ? 0 : part.size)};
    }
    std::swap(touched_, moving_);
    touched_.clear();
    for (std::size_t index = 0; index < moving_.size(); ++index) {
      const Splinter& part = splinters_[splinter_of_[index]];
      if (part.to != part.from) move(moving_[index], part.to);
    }
  }

  void move(std::uint32_t vertex, std::uint32_t to) {
    class_of_[vertex] = to;
    for (const Observer& observer : observers_[vertex]) {
      std::uint64_t& signature = signature_[observer.vertex];
      if (signature == 0) touched_.push_back(observer.vertex);
      signature = (signature | 1U) + sight(observer, to);
    }
  }

  Partition numbered() {
    Partition partition{.class_of = std::move(class_of_)};
    std::vector<std::uint32_t> number(classes_.size(), unassigned);
    for (std::uint32_t vertex = 0; vertex < partition.class_of.size(); ++vertex) {
      std::uint32_t& id = number[partition.class_of[vertex]];
      if (id == unassigned) {
        id = static_cast<std::uint32_t>(partition.first_member.size());
        partition.first_member.push_back(vertex);
      }
      partition.class_of[vertex] = id;
    }
    return partition;
  }

  const Jagged<Observer>& observers_;
  std::vector<std::uint64_t> signature_;
  std::vector<std::uint32_t> class_of_;
  std::vector<std::uint32_t> touched_;
  std::vector<std::uint32_t> moving_;
  std::vector<Class> classes_;
  std::vector<Splinter> splinters_;
  std::vector<std::uint32_t> splinter_of_;  // by position in `touched_`
  std::vector<std::uint32_t> table_;
};

}  // namespace

Partition refine(std::vector<std::uint64_t> colours, const Jagged<Observer>& observers) {
  return ColourRefinement{std::move(colours), observers}.run();
}

}  // namespace collsim
