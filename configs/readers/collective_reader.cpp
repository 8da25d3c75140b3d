#include "configs/readers/collective_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "configs/document/workload_files.hpp"
#include "configs/importers/msccl/msccl_xml.hpp"
#include "configs/keys/keys.hpp"
#include "configs/readers/data_reader.hpp"
#include "configs/values/field.hpp"
#include "configs/values/names.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"
#include "kernels/element.hpp"
#include "sim/libraries/msccl/lowering.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

constexpr std::int64_t most_iterations = 1'000'000;
/// Each rank's start and end are kept for each iteration.
constexpr std::int64_t most_rank_iterations = 50'000'000;

using TensorShape = std::vector<std::int64_t>;

std::vector<VertexId> read_ranks(const std::optional<Field>& field, PartNames& names,
                                 ParseContext& context) {
  if (!field) return names.all_gpus();
  auto ranks = names.gpus(*field);
  if (field->is_scalar() && all_digits(field->text()) && ranks.front() > 1) {
    context.warn(field->where(),
                 fmt::format("'ranks' is no count, so GPU {} takes part alone", ranks.front()),
                 fmt::format("write 0-{0} for the first {1} GPUs, or [{1}] for that one",
                             ranks.front() - 1, ranks.front()));
  }
  return ranks;
}

std::int64_t elements_in(std::span<const std::int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

/// The larger of a rank's input and output, in inputs.
std::int64_t inputs_in_size(const Collective& collective) {
  return joins_blocks(collective.op) ? collective.rank_count() : 1;
}

TensorShape read_tensor_shape(const Field& field, const Collective& collective) {
  TensorShape shape;
  WideNumber bytes = inputs_in_size(collective) * width_of(collective.type);
  for (const auto& item : field.items()) {
    bytes *=
        std::max<std::int64_t>(1, shape.emplace_back(read_integer(item, 0, largest_size.count)));
    if (bytes > largest_size.count) {
      field.refuse("this shape makes a buffer past the limit of 1 PiB", "use a smaller tensor");
    }
  }
  if (shape.empty()) field.must_be("one or more dimensions", "for example [32, 128]");
  return shape;
}

/// Finds the rows before `dim`, which counts from the end when negative.
void read_dim(const Section& section, const Field& tensor, const TensorShape& shape,
              Collective& collective) {
  std::int64_t dim = 0;
  section.read("dim", dim, read_integer, -std::ssize(shape), std::ssize(shape) - 1);
  if (dim < 0) dim += std::ssize(shape);
  if (splits_input(collective.op) && shape[dim] % collective.rank_count() != 0) {
    section.find("dim").value_or(tensor).refuse(
        fmt::format("dim {} has length {}, which does not divide among {} ranks", dim, shape[dim],
                    collective.rank_count()),
        "split along another dim, or give a 'size', which need not divide");
  }
  collective.shape = shape;
  collective.shape[dim] *= inputs_in_size(collective);
  if (collective.count > 0 && (splits_input(collective.op) || joins_blocks(collective.op))) {
    collective.rows = elements_in(std::span{shape}.first(dim));
  }
}

/// The count, from `shape`, listed `data` or both. False where there is neither.
bool read_tensor(const Section& section, Collective& collective) {
  const auto data = section.find("data");
  const auto written = section.find("shape");
  const auto listed = data ? read_data(*data, section.has("dtype"), collective) : std::nullopt;
  if (!written && !listed) return false;

  const auto shape = written ? read_tensor_shape(*written, collective) : *listed;
  if (listed && elements_in(*listed) != elements_in(shape)) {
    data->refuse(fmt::format("each rank lists {} values, but 'shape' holds {}",
                             elements_in(*listed), elements_in(shape)),
                 "'shape' is that of one rank's input");
  }
  collective.count = elements_in(shape) * inputs_in_size(collective);
  // A flat list is like a size, and need not divide.
  if (written || shape.size() > 1 || section.has("dim")) {
    read_dim(section, written ? *written : *data, shape, collective);
  }
  return true;
}

void read_extent(const Section& section, Collective& collective, ParseContext& context) {
  if (read_tensor(section, collective)) {
    if (const auto size = section.find("size"); size && read_size(*size) != collective.size()) {
      size->refuse(fmt::format("'size' disagrees with the shape or data, which make {} bytes",
                               collective.size().count),
                   "leave 'size' out");
    }
    return;
  }
  const auto field = section.need("size", "1 GiB");
  section.forbid({"dim"}, "a size", "give the tensor's 'shape' instead of 'size'");
  const auto size = read_size(field);
  collective.count = size.count / width_of(collective.type);
  if (collective.size() != size) {
    context.warn(
        field.where(),
        fmt::format("{} bytes is not a whole number of {} elements, so the size is {} bytes",
                    size.count, name_of(collective.type), collective.size().count),
        fmt::format("use a multiple of {} bytes", width_of(collective.type)));
  }
}

Bytes read_chunk_size(const Field& field, DataType type) {
  const auto size = read_size(field);
  if (size.count < width_of(type)) {
    field.must_be("at least one element",
                  fmt::format("an element of {} takes {} bytes", name_of(type), width_of(type)));
  }
  return size;
}

void read_algorithm_or_file(const Section& section, Collective& collective) {
  const auto field = section.find("algorithm");
  if (!field) return;
  if (field->tree()->kind != YamlNode::Kind::mapping) {
    if (!is_selection(*field)) {
      collective.algorithm = read_algorithm(*field);
    } else if (const auto allowed =
                   read_algorithms(*field).by_operation.at(std::size_t(collective.op))) {
      collective.ruled_out = ~*allowed;
    }
    return;
  }
  section.forbid({"chunk_size"}, "an MSCCL algorithm", "its file says how the buffer is cut");
  const auto file =
      read_embedded_file(Section{*field, keys::algorithm_file}.need("msccl", "ring.xml"));
  collective.algorithm = Algorithm::msccl;
  collective.msccl = std::make_shared<const MscclAlgorithm>(parse_msccl(file.bytes, file.where));
  try {
    require_msccl_to_fit(collective);
  } catch (const InvalidConfig& invalid) {
    field->refuse(invalid.what(), invalid.hint);
  }
}

Section collective_section(const Field& field) { return {field, keys::collective}; }

Collective read_keys(const Section& section, std::vector<VertexId> gpus, ParseContext& context) {
  Collective collective{.op = read_operation(section.need("op", "all_reduce")),
                        .ranks = std::move(gpus)};
  const std::int64_t ranks = collective.rank_count();
  read_algorithm_or_file(section, collective);
  keys::collective.fill(section, collective);
  if (const auto field = section.find("accumulator"))
    collective.accumulator = read_choice<Accumulator>(*field, keys::accumulator_names);
  section.read("root", collective.root, read_integer, 0, ranks - 1);
  section.read("chunk_size", collective.chunk_size, read_chunk_size, collective.type);
  section.read("iterations", collective.iterations, read_iterations, ranks);
  read_extent(section, collective, context);
  const std::string on_op = fmt::format("on {}", name_of(collective.op));
  if (!has_root(collective.op)) context.warn_unused(section, "root", on_op);
  if (!reduces(collective.op)) context.warn_unused(section, "reduction", on_op);
  if (!splits_input(collective.op) && !joins_blocks(collective.op))
    context.warn_unused(section, "dim", on_op);
  return collective;
}

}  // namespace

std::int64_t read_iterations(const Field& field, std::int64_t ranks) {
  return read_integer(field, 1,
                      std::clamp<std::int64_t>(most_rank_iterations / ranks, 1, most_iterations));
}

Collective read_collective(const Field& field, PartNames& names, ParseContext& context) {
  const Section section = collective_section(field);
  return read_keys(section, read_ranks(section.find("ranks"), names, context), context);
}

Collective read_collective_on(const Field& field, std::vector<VertexId> ranks,
                              ParseContext& context) {
  const Section section = collective_section(field);
  section.forbid({"ranks"}, "this collective",
                 "give 'ranks' beside 'collective', and not inside it");
  return read_keys(section, std::move(ranks), context);
}

}  // namespace collsim
