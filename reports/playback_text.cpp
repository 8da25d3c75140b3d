#include "reports/playback_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "reports/summary.hpp"

namespace collsim {
namespace {

ElementValue played_value(DataType type, const PlayedNumber& number) {
  return element_values(type, std::span{number.bytes}.first(width_of(type))).front();
}

/// Six digits keep the columns narrow.
std::string brief_number_text(DataType type, const PlayedNumber& number) {
  if (is_integer(type)) return played_number_text(type, number);
  return fmt::format("{:g}", std::get<double>(played_value(type, number)));
}

/// A tensor's rows are set apart by '/', and the cells that receive by '|'.
std::string buffer_line(const Collective& collective, const std::vector<std::string>& cells,
                        const std::vector<bool>& changed, std::size_t width) {
  std::string line;
  for (std::int64_t cell = 0; cell < std::ssize(cells); ++cell) {
    if (cell == collective.count) {
      line += " |";
    } else if (collective.shape.size() > 1 && cell > 0 && cell % collective.row_length() == 0) {
      line += " /";
    }
    line += fmt::format(" {:>{}}{}", cells[cell], width, changed[cell] ? '*' : ' ');
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

// Says what a step does from its messages alone, so that it holds for any algorithm.

using Participants = std::set<Participant>;

enum class Freight : std::uint8_t { numbers, partial_results, finished_results };

/// The messages of a step that their receivers treat alike.
struct LikeMessages {
  Participants senders;
  Participants receivers;
  std::map<std::pair<Participant, Participant>, std::int64_t> elements;  // by sender and receiver
  std::set<Freight> freight;
};

bool is_unbroken_row(const Collective& collective, const Participants& some) {
  return std::ranges::adjacent_find(some, [&](Participant one, Participant next) {
           return collective.ranks[one] + 1 != collective.ranks[next];
         }) == some.end();
}

std::string gpus_in_words(const Playback& playback, const Participants& gpus) {
  const Collective& collective = playback.collective;
  if (gpus.size() == 1) return playback.buffers[*gpus.begin()].name;
  if (gpus.size() == collective.rank_count()) return "every GPU";
  std::vector<std::string> names;
  for (const Participant who : gpus) names.push_back(playback.buffers[who].name);
  return gpus.size() > 3 && is_unbroken_row(collective, gpus)
             ? fmt::format("{} through {}", names.front(), names.back())
             : list_in_words(names);
}

std::string participants_in_words(const Playback& playback, const Participants& some) {
  const auto first_switch = some.lower_bound(playback.collective.rank_count());
  std::vector<std::string> names;
  for (auto at = first_switch; at != some.end(); ++at) names.push_back(playback.buffers[*at].name);
  if (first_switch != some.begin()) {
    names.push_back(gpus_in_words(playback, {some.begin(), first_switch}));
  }
  return list_in_words(names);
}

/// Names the receivers by how they stand to their senders; empty where there is no one way.
std::string receivers_by_relation(const Playback& playback, const LikeMessages& like) {
  if (like.senders.size() == 1 || like.receivers.size() == 1) return "";
  const auto all_pairs = [&](const auto& holds) {
    return std::ranges::all_of(
        like.elements, [&](const auto& one) { return holds(one.first.first, one.first.second); });
  };
  const Arrangement& arrangement = playback.arrangement;
  if (arrangement.shape == Arrangement::Shape::tree) {
    const auto up = [&](Participant from, Participant to) {
      return arrangement.parents[from] == to;
    };
    if (all_pairs(up)) return "the level above";
    const auto down = [&](Participant from, Participant to) {
      return arrangement.parents[to] == from;
    };
    return all_pairs(down) ? "the level below" : "";
  }
  if (arrangement.shape != Arrangement::Shape::ring || !arrangement.middle.empty()) return "";
  const std::int64_t size = std::ssize(arrangement.circle);
  if (size > 2 && std::ssize(like.elements) == size * (size - 1)) return "every other";
  const auto ahead = [&](Participant from, Participant to) {
    return (std::ranges::find(arrangement.circle, to) -
            std::ranges::find(arrangement.circle, from) + size) %
           size;
  };
  const auto [first_from, first_to] = like.elements.begin()->first;
  const std::int64_t places = ahead(first_from, first_to);
  if (all_pairs([&](Participant from, Participant to) { return ahead(from, to) == places; })) {
    return places == 1 ? "the next in the ring" : fmt::format("the one {} places ahead", places);
  }
  const bool swap = like.elements.size() == like.senders.size() &&
                    all_pairs([&](Participant from, Participant to) {
                      return like.elements.contains({to, from});
                    });
  return swap ? "a partner" : "";
}

std::string freight_noun(const Collective& collective, const LikeMessages& like) {
  if (like.freight.size() > 1 || like.freight.contains(Freight::numbers)) return "number";
  return fmt::format("{} {}",
                     like.freight.contains(Freight::partial_results) ? "partial" : "finished",
                     collective.reduction == Reduction::sum ? "sum" : "result");
}

std::string freight_in_words(const Collective& collective, const LikeMessages& like) {
  const std::string noun = freight_noun(collective, like);
  const std::int64_t each = like.elements.begin()->second;
  const bool even =
      std::ranges::all_of(like.elements, [&](const auto& one) { return one.second == each; });
  if (!even) return noun + 's';
  return each == 1 ? "a " + noun : counted(each, noun);
}

std::string_view reduction_verb(Reduction reduction) {
  if (reduction == Reduction::prod) return "multiplied";
  return reduction == Reduction::min || reduction == Reduction::max ? "compared" : "added";
}

std::string clause_about(const Playback& playback, const LikeMessages& like, bool reduced) {
  const Collective& collective = playback.collective;
  const std::string senders = participants_in_words(playback, like.senders);
  const std::string purpose =
      reduced ? fmt::format(", to be {} there", reduction_verb(collective.reduction)) : "";
  std::string receivers = receivers_by_relation(playback, like);
  if (receivers.empty()) {
    receivers = participants_in_words(playback, like.receivers);
    if (like.elements.size() < like.senders.size() * like.receivers.size()) {
      return fmt::format("{} between them send {}s to {}{}",
                         senders == "every GPU" ? "the GPUs" : senders,
                         freight_noun(collective, like), receivers, purpose);
    }
  }
  const bool singular = like.senders.size() == 1 || senders == "every GPU";
  return fmt::format("{} {} {} to {}{}", senders, singular ? "sends" : "each send",
                     freight_in_words(collective, like), receivers, purpose);
}

Freight freight_of(const Collective& collective, const PlayedNumber& number) {
  const int sources = std::popcount(number.sources);
  if (sources == 1) return Freight::numbers;
  return std::cmp_equal(sources, collective.rank_count()) ? Freight::finished_results
                                                          : Freight::partial_results;
}

std::string opening_sentence(const Playback& playback) {
  const Collective& collective = playback.collective;
  const std::string numbers = collective.shape.size() > 1
                                  ? fmt::format("a [{}] tensor", fmt::join(collective.shape, ", "))
                                  : counted(collective.count, "number");
  if (joins_blocks(collective.op))
    return fmt::format("Each GPU starts with its own block of the result{}.",
                       collective.shape.size() > 1 ? ", " + numbers : "");
  if (reduces(collective.op) || !has_root(collective.op)) {
    return fmt::format("Each GPU starts with {} of its own.", numbers);
  }
  return fmt::format("{} starts with {}.", playback.buffers[collective.root].name, numbers);
}

}  // namespace

std::string played_number_text(DataType type, const PlayedNumber& number) {
  return std::visit([](auto value) { return fmt::format("{}", value); },
                    played_value(type, number));
}

std::string playback_text(const Playback& playback) {
  const DataType type = playback.collective.type;
  std::size_t width = 1;
  for (const PlayedStep& step : playback.steps) {
    for (const CellChange& change : step.changes) {
      width = std::max(width, brief_number_text(type, change.number).size());
    }
  }
  std::size_t name_width = 0;
  std::vector<std::vector<std::string>> cells;
  for (const PlayedBuffer& buffer : playback.buffers) {
    name_width = std::max(name_width, buffer.name.size());
    cells.emplace_back(buffer.cells, ".");
  }

  std::string text = "\nSteps (* has just changed)\n";
  for (std::size_t step = 0; step < playback.steps.size(); ++step) {
    text += fmt::format("\n{}: {}\n", step == 0 ? "Start" : fmt::format("Step {}", step),
                        step_sentence(playback, step));
    for (Participant who = 0; who < cells.size(); ++who) {
      std::vector<bool> changed(cells[who].size());
      for (const CellChange& change : playback.steps[step].changes) {
        if (change.who != who) continue;
        cells[who][change.cell] = brief_number_text(type, change.number);
        changed[change.cell] = step > 0;
      }
      text += fmt::format("  {:<{}} {}\n", playback.buffers[who].name, name_width,
                          buffer_line(playback.collective, cells[who], changed, width));
    }
  }
  return text;
}

std::string step_sentence(const Playback& playback, std::size_t step) {
  if (step == 0) return opening_sentence(playback);
  std::map<bool, LikeMessages> by_reduced;
  Participants waiting;
  for (const PlayedMessage& message : playback.steps[step].messages) {
    LikeMessages& like = by_reduced[message.reduced];
    like.senders.insert(message.from);
    like.receivers.insert(message.to);
    like.elements[{message.from, message.to}] += std::ssize(message.items);
    for (const auto& item : message.items) {
      like.freight.insert(freight_of(playback.collective, item.number));
    }
    if (message.used.step > message.arrived.step) waiting.insert(message.to);
  }
  std::vector<std::string> clauses;
  clauses.reserve(by_reduced.size() + 1);
  for (const auto& [reduced, like] : by_reduced) {
    clauses.push_back(clause_about(playback, like, reduced));
  }
  if (!waiting.empty()) {
    clauses.push_back(
        fmt::format("some wait their turn at {}", participants_in_words(playback, waiting)));
  }
  std::string sentence = fmt::format("{}.", fmt::join(clauses, "; "));
  if (sentence.starts_with("every ")) sentence.front() = 'E';
  if (sentence.starts_with("the ")) sentence.front() = 'T';
  return sentence;
}

}  // namespace collsim
