#include "configs/importers/msccl/msccl_xml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <set>
#include <tuple>

#include "configs/values/numbers.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

constexpr std::int64_t most_msccl_gpus = 4096;
constexpr std::int64_t most_msccl_channels = 1024;
/// Both of the chunks in all buffers, and of those that all steps handle.
constexpr std::int64_t most_msccl_chunks = 4'000'000;

// The limits of MSCCL's runtime (msccl_struct.h in RCCL).
constexpr std::size_t most_steps_a_block = 256;
constexpr std::uint32_t most_chunks_a_step = 71;

class MscclParser {
 public:
  MscclParser(std::string_view text, Location file) : text_{text}, file_{std::move(file)} {}

  MscclProgram parse() && {
    pugi::xml_document document;
    const auto parsed =
        document.load_buffer(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed) {
      throw BadInput{
          at_offset(parsed.offset),
          fmt::format("this is not well-formed XML: {}", lower_case(parsed.description())),
          "the file may be cut short; write it again"};
    }
    const Element algo = only_children(document, "algo", 1).front();
    read_header(algo);
    for (const Element gpu : numbered(only_children(algo, "gpu", program_.ranks), "id")) {
      read_gpu(gpu);
    }
    return std::move(program_);
  }

 private:
  using Element = pugi::xml_node;

  [[nodiscard]] Location at_offset(std::ptrdiff_t offset) const {
    const std::string_view before = text_.substr(0, std::max<std::ptrdiff_t>(offset, 0));
    return {file_.origin, 1 + static_cast<int>(std::ranges::count(before, '\n')),
            static_cast<int>(before.size() - (before.rfind('\n') + 1)) + 1};
  }

  [[noreturn]] void refuse(Element element, std::string problem, std::string hint) const {
    throw BadInput{at_offset(element.offset_debug()), std::move(problem), std::move(hint)};
  }

  /// Reads an attribute as the scenario's values are read. Its line is counted only for an error.
  template <class Reader>
  auto read(Element element, const char* name, const Reader& reader) const {
    const auto attribute = element.attribute(name);
    if (attribute.empty()) {
      refuse(element, fmt::format("<{}> has no '{}'", element.name(), name),
             "names are in lower case, as msccl-tools writes them");
    }
    try {
      return reader(Field{name, scalar_tree(attribute.value(), {}), {}});
    } catch (const BadInput& error) {
      refuse(element, error.diagnostic.problem, error.diagnostic.hint);
    }
  }

  [[nodiscard]] std::uint32_t number(Element element, const char* name, std::int64_t least,
                                     std::int64_t most) const {
    return static_cast<std::uint32_t>(
        read(element, name, [&](const Field& field) { return read_integer(field, least, most); }));
  }

  /// Below `count`; or none, written -1 or left out.
  [[nodiscard]] std::optional<std::uint32_t> reference(Element element, const char* name,
                                                       std::int64_t count) const {
    if (element.attribute(name).empty()) return std::nullopt;
    const std::uint32_t index = number(element, name, -1, count - 1);
    return index < count ? std::optional{index} : std::nullopt;
  }

  [[nodiscard]] std::size_t choice(Element element, const char* name,
                                   std::span<const std::string_view> names) const {
    return read(element, name, [&](const Field& field) { return read_position(field, names); });
  }

  [[nodiscard]] std::vector<Element> only_children(Element parent, std::string_view name,
                                                   std::optional<std::size_t> count = {}) const {
    std::vector<Element> children;
    for (const Element child : parent.children()) {
      if (child.type() != pugi::node_element) continue;
      if (child.name() != name) {
        refuse(child, fmt::format("expected <{}>, not {}", name, in_quotes(child.name())),
               "an MSCCL algorithm nests <algo>, <gpu>, <tb> and <step>");
      }
      children.push_back(child);
    }
    if (count && children.size() != *count) {
      refuse(parent, fmt::format("expected {} <{}>, and found {}", *count, name, children.size()),
             "a file has one <algo>, with a <gpu> for each of its 'ngpus'");
    }
    return children;
  }

  /// In the order of an attribute that counts them from 0.
  [[nodiscard]] std::vector<Element> numbered(const std::vector<Element>& elements,
                                              const char* name) const {
    std::vector<Element> sorted(elements.size());
    for (const Element element : elements) {
      const std::uint32_t index = number(element, name, 0, std::ssize(elements) - 1);
      if (!sorted[index].empty()) {
        refuse(element, fmt::format("a second <{}> has {} {}", element.name(), name, index),
               "number them from 0, each once");
      }
      sorted[index] = element;
    }
    return sorted;
  }

  void count_chunks(Element element, std::int64_t& total, std::int64_t more) const {
    total += more;
    if (total <= most_msccl_chunks) return;
    refuse(element, fmt::format("the algorithm is past the limit of {} chunks", most_msccl_chunks),
           "use fewer chunks or instances");
  }

  void note_beyond_runtime(Element element, std::string_view what) {
    if (!program_.beyond_runtime.empty()) return;
    program_.beyond_runtime = fmt::format("{}: MSCCL's runtime refuses {}",
                                          to_text(at_offset(element.offset_debug())), what);
  }

  void read_header(Element algo) {
    static constexpr std::array ops{Operation::all_reduce, Operation::all_gather,
                                    Operation::reduce_scatter, Operation::all_to_all};
    program_.name = algo.attribute("name").value();
    program_.op =
        ops.at(choice(algo, "coll", Words{"allreduce", "allgather", "reduce_scatter", "alltoall"}));
    program_.protocol = static_cast<Protocol>(choice(algo, "proto", protocol_names));
    program_.ranks = number(algo, "ngpus", 1, most_msccl_gpus);
    program_.channels = number(algo, "nchannels", 1, most_msccl_channels);
    program_.chunks = number(algo, "nchunksperloop", 1, most_msccl_chunks);
    program_.in_place = number(algo, "inplace", 0, 1) == 1;
    count_chunks(algo, chunks_held_, 2 * std::int64_t{program_.chunks} * program_.ranks);
    if (program_.op != Operation::all_reduce && program_.chunks % program_.ranks != 0) {
      refuse(algo,
             fmt::format("{} chunks do not divide among {} GPUs", program_.chunks, program_.ranks),
             "'nchunksperloop' counts those of the larger of a GPU's input and output");
    }
  }

  void read_gpu(Element gpu) {
    const auto rank = static_cast<Rank>(program_.scratch_chunks.size());
    program_.scratch_chunks.push_back(number(gpu, "s_chunks", 0, most_msccl_chunks));
    count_chunks(gpu, chunks_held_, program_.scratch_chunks.back());

    // A step may wait for one in a later block, so all are counted before any is read.
    const std::size_t first_block = program_.blocks.size();
    std::vector<std::vector<Element>> steps;
    auto next_step = static_cast<MscclStepId>(program_.steps.size());
    for (const Element block : numbered(only_children(gpu, "tb"), "id")) {
      read_block(
          block,
          {.rank = rank, .id = static_cast<std::uint32_t>(steps.size()), .first_step = next_step});
      next_step += steps.emplace_back(numbered(only_children(block, "step"), "s")).size();
      if (steps.back().size() > most_steps_a_block) {
        note_beyond_runtime(block, fmt::format("a block of {} steps, as its limit is {}",
                                               steps.back().size(), most_steps_a_block));
      }
    }
    for (std::size_t block = 0; block < steps.size(); ++block) {
      for (const Element element : steps[block]) {
        MscclStep step = read_step(element, static_cast<std::uint32_t>(first_block + block));
        if (const auto other = reference(element, "depid", std::ssize(steps))) {
          step.after = program_.blocks[first_block + *other].first_step +
                       number(element, "deps", 0, std::ssize(steps[*other]) - 1);
        }
        program_.steps.push_back(step);
      }
    }
  }

  void read_block(Element element, MscclBlock block) {
    block.channel = number(element, "chan", 0, program_.channels - 1);
    const auto peer = [&](const char* name) {
      const auto other = reference(element, name, program_.ranks);
      if (other == block.rank) {
        refuse(element, fmt::format("'{}' names this GPU itself", name), "copy with 'cpy'");
      }
      if (other && !connections_.emplace(name, block.rank, *other, block.channel).second) {
        refuse(element,
               fmt::format("a second block has {} {} on channel {}", name, *other, block.channel),
               "their messages would have no order; give each block a channel of its own");
      }
      return other;
    };
    block.to = peer("send");
    block.from = peer("recv");
    program_.blocks.push_back(block);
  }

  MscclStep read_step(Element element, std::uint32_t block_index) {
    static const Words types = [] {
      Words names;
      for (const MscclAction& action : msccl_actions) names.push_back(action.name);
      return names;
    }();
    const MscclBlock& block = program_.blocks[block_index];
    const MscclAction& action = msccl_actions.at(choice(element, "type", types));
    MscclStep step{.action = &action, .block = block_index};
    if (!element.attribute("hasdep").empty()) step.signals = number(element, "hasdep", 0, 1) == 1;
    if (const std::string_view type = element.attribute("type").value();
        type != action.name || type == "ra") {
      note_beyond_runtime(element,
                          fmt::format("the step type {}, which it does not know", in_quotes(type)));
    }
    if (!action.sends && !action.stores) return step;

    const bool lacks_receiver = action.sends && !block.to;
    if (lacks_receiver || (action.receives && !block.from)) {
      refuse(element,
             fmt::format("a step of type '{}' needs a peer in its block's '{}'", action.name,
                         lacks_receiver ? "send" : "recv"),
             "name one in the <tb>, or change the type");
    }
    step.chunks = number(element, "cnt", 1, most_msccl_chunks);
    count_chunks(element, chunks_handled_, step.chunks);
    if (step.chunks > most_chunks_a_step) {
      note_beyond_runtime(
          element, fmt::format("a cnt of {}, as its limit is {}", step.chunks, most_chunks_a_step));
    }
    if (action.reads_source) step.source = place(element, "srcbuf", "srcoff", block.rank, step);
    if (action.stores) step.target = place(element, "dstbuf", "dstoff", block.rank, step);
    return step;
  }

  [[nodiscard]] MscclPlace place(Element element, const char* buffer_name, const char* offset_name,
                                 Rank rank, const MscclStep& step) const {
    const std::size_t buffer = choice(element, buffer_name, msccl_buffer_names);
    const MscclPlace first{static_cast<MscclBuffer>(buffer),
                           number(element, offset_name, 0, most_msccl_chunks)};
    const std::uint32_t length = program_.chunks_in(first.buffer, rank);
    if (first.chunk + step.chunks > length) {
      refuse(element,
             fmt::format("rank {} uses chunk {} of buffer {}, which has {}", rank,
                         first.chunk + step.chunks - 1, msccl_buffer_names.at(buffer), length),
             fmt::format("'{}' counts chunks from 0", offset_name));
    }
    return first;
  }

  std::string_view text_;
  Location file_;
  MscclProgram program_;
  std::set<std::tuple<std::string_view, Rank, Rank, std::uint32_t>> connections_;
  std::int64_t chunks_held_ = 0;
  std::int64_t chunks_handled_ = 0;
};

}  // namespace

MscclAlgorithm parse_msccl(std::string_view text, const Location& file) {
  try {
    return follow_chunks(MscclParser{text, file}.parse());
  } catch (const InvalidConfig& invalid) {
    throw BadInput{file, invalid.what(), invalid.hint};
  }
}

}  // namespace collsim
