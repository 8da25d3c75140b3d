#include "configs/readers/part_names.hpp"

#include <fmt/core.h>

#include <charconv>
#include <numeric>
#include <utility>

#include "configs/values/name_ranges.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

/// A job's ranks stand in a cluster of their own, whose GPUs have no names.
bool stands_for_a_job(const Cluster& cluster) {
  return !cluster.vertices.empty() && cluster.vertices.front().name.empty();
}

std::string_view owner_of_parts(const Cluster& cluster) {
  return stands_for_a_job(cluster) ? "job" : "cluster";
}

std::string span_of_numbers(const Cluster& cluster, std::string_view what, std::size_t count) {
  return fmt::format("this {}'s {}s run from 0 to {}", owner_of_parts(cluster), what, count - 1);
}

std::size_t numbered_part(const Field& field, const Cluster& cluster, std::string_view what,
                          WideNumber number, std::size_t count) {
  const bool exists = number >= 0 && number < count && number == std::size_t(number);
  if (!exists) {
    field.refuse(fmt::format("there is no {} {}", what, number),
                 span_of_numbers(cluster, what, count));
  }
  return static_cast<std::size_t>(number);
}

}  // namespace

std::vector<VertexId> PartNames::vertices(const Field& field) {
  std::vector<VertexId> found;
  for (const auto& name : names_in(field)) found.push_back(vertex_named(field, name));
  return found;
}

std::vector<VertexId> PartNames::all_gpus() const {
  std::vector<VertexId> all(cluster_->gpus());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<VertexId> PartNames::gpus(const Field& field) {
  return distinct_gpus(field, Numbered::gpus);
}

std::vector<VertexId> PartNames::gpus_of_nodes(const Field& field) {
  return distinct_gpus(field, Numbered::nodes);
}

VertexId PartNames::one_vertex(const Field& field) {
  const auto found = vertices(field);
  if (found.size() != 1) field.must_be("one GPU or switch", "write an entry for each");
  return found.front();
}

VertexId PartNames::one_gpu(const Field& field) {
  const auto names = names_in(field);
  const auto found = gpus_named(field, names.front(), Numbered::gpus);
  if (names.size() * found.size() != 1) field.must_be("one GPU", "write an entry for each");
  return found.front();
}

std::optional<CableId> PartNames::find_nic(std::string_view name) {
  constexpr std::string_view joint = ".nic";
  build_index();
  const auto lower = lower_case(name);
  const auto at = lower.rfind(joint);
  if (at == std::string::npos) return std::nullopt;
  const auto node = nodes_.find(lower.substr(0, at));
  std::size_t rail = 0;
  const char* end = lower.data() + lower.size();
  const auto read = std::from_chars(lower.data() + at + joint.size(), end, rail);
  if (node == nodes_.end() || read.ec != std::errc{} || read.ptr != end) return std::nullopt;
  const auto& nics = node->second->nics;
  return rail < nics.size() ? std::optional{nics[rail].cable} : std::nullopt;
}

void PartNames::build_index() {
  if (!vertices_.empty()) return;
  vertices_.reserve(cluster_->vertices.size());
  for (VertexId vertex = 0; vertex < cluster_->vertices.size(); ++vertex) {
    vertices_.emplace(lower_case(cluster_->name(vertex)), vertex);
  }
  for (const auto& node : cluster_->nodes) nodes_.emplace(lower_case(node.name), &node);
}

std::vector<std::string> PartNames::names_in(const Field& field) const {
  // The slack lets a range that overshoots be told which name is the first to be missing.
  const auto most = 2 * std::ssize(cluster_->vertices) + 1024;
  auto names = expand_names(field, most);
  if (!names) {
    field.refuse(fmt::format("{} names more parts than the {} has", in_quotes(field.text()),
                             owner_of_parts(*cluster_)),
                 fmt::format("it has {} GPUs", cluster_->gpus()));
  }
  return *std::move(names);
}

VertexId PartNames::vertex_named(const Field& field, const std::string& name) {
  build_index();
  if (const auto found = vertices_.find(lower_case(name)); found != vertices_.end()) {
    return found->second;
  }
  Words known;
  for (const auto& vertex : cluster_->vertices) known.emplace_back(vertex.name);
  field.refuse(fmt::format("no GPU or switch is called {}", in_quotes(name)),
               suggestion(name, known));
}

std::vector<VertexId> PartNames::gpus_named(const Field& field, const std::string& name,
                                            Numbered numbered) {
  if (const auto read = leading_number(name); read && read->unit.empty()) {
    if (numbered == Numbered::nodes) {
      const auto& nodes = cluster_->nodes;
      return nodes[numbered_part(field, *cluster_, "node", read->number, nodes.size())].gpus;
    }
    return {static_cast<VertexId>(
        numbered_part(field, *cluster_, "rank", read->number, cluster_->gpus()))};
  }
  if (stands_for_a_job(*cluster_)) {
    field.refuse(fmt::format("within a job, a rank is a number, not {}", in_quotes(name)),
                 span_of_numbers(*cluster_, "rank", cluster_->gpus()));
  }
  build_index();
  if (const auto node = nodes_.find(lower_case(name)); node != nodes_.end()) {
    return node->second->gpus;
  }
  if (numbered == Numbered::nodes) {
    field.refuse(fmt::format("no node is called {}", in_quotes(name)),
                 fmt::format("the nodes run from {} to {}", cluster_->nodes.front().name,
                             cluster_->nodes.back().name));
  }
  const auto vertex = vertex_named(field, name);
  if (!cluster_->is_gpu(vertex)) {
    field.refuse(fmt::format("{} is not a GPU", in_quotes(name)),
                 fmt::format("'{}' takes a GPU's name or number", field.name()));
  }
  return {vertex};
}

std::vector<VertexId> PartNames::distinct_gpus(const Field& field, Numbered numbered) {
  if (field.is_scalar() && lower_case(field.text()) == "all") return all_gpus();
  std::vector<VertexId> found;
  std::vector<bool> taken(cluster_->gpus());
  for (const auto& item : field.items()) {
    for (const auto& name : names_in(item)) {
      for (const auto gpu : gpus_named(item, name, numbered)) {
        if (taken[gpu]) {
          const auto called = stands_for_a_job(*cluster_) ? "" : " (" + cluster_->name(gpu) + ")";
          item.refuse(fmt::format("rank {}{} is listed twice", gpu, called), "name each GPU once");
        }
        taken[gpu] = true;
        found.push_back(gpu);
      }
    }
  }
  if (found.empty()) field.must_be("one or more GPUs", "for example 3, g3 or \"[0-7]\"");
  return found;
}

}  // namespace collsim
