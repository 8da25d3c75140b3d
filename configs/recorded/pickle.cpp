// The opcodes are those that Python's pickletools module describes, for protocols 2 to 5.

#include "configs/recorded/pickle.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <nlohmann/json.hpp>

namespace collsim {
namespace {

/// Values are kept apart and named by their positions, as the memo shares them.
class Unpickler {
 public:
  Unpickler(std::string_view bytes, const Location& file) : bytes_{bytes}, file_{file} {}

  std::string json() && {
    while (step(take(1).front())) {
    }
    write(top(), 0);
    return std::move(text_);
  }

 private:
  struct Value {
    std::string text;  // as JSON, or else "[" or "{"
    std::vector<std::size_t> items;
  };

  [[noreturn]] void refuse(const std::string& problem) const {
    throw BadInput{file_, fmt::format("at byte {}, this pickle {}", at_, problem),
                   "a flight recorder's dump holds only dicts, lists, strings and numbers"};
  }

  std::string_view take(std::uint64_t count) {
    if (count > bytes_.size() - at_) refuse("is cut short");
    at_ += count;
    return bytes_.substr(at_ - count, count);
  }

  std::uint64_t number(std::size_t width) {
    if (width > 8) refuse("has a number past 64 bits");
    std::uint64_t value = 0;
    for (int shift = 0; const unsigned char byte : take(width))
      value |= std::uint64_t{byte} << std::exchange(shift, shift + 8);
    return value;
  }

  void push(std::string text, std::vector<std::size_t> items = {}) {
    stack_.push_back(values_.size());
    values_.push_back({std::move(text), std::move(items)});
  }

  void push_signed(std::size_t width) {
    const std::uint64_t bits = number(width);
    const std::size_t unused = (64 - 8 * width) % 64;
    push(std::to_string(static_cast<std::int64_t>(bits << unused) >> unused));
  }

  void push_text(std::size_t width) {
    push(nlohmann::json(take(number(width)))
             .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  [[nodiscard]] std::size_t top() const {
    if (stack_.empty()) refuse("is damaged");
    return stack_.back();
  }

  std::vector<std::size_t> popped(std::size_t count) {
    if (count > stack_.size()) refuse("is damaged");
    std::vector<std::size_t> items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<std::size_t> since_mark() {
    if (marks_.empty()) refuse("is damaged");
    const std::size_t mark = marks_.back();
    marks_.pop_back();
    return popped(stack_.size() - mark);
  }

  void append(const std::vector<std::size_t>& items) {
    std::vector<std::size_t>& own = values_[top()].items;
    own.insert(own.end(), items.begin(), items.end());
  }

  void recall(std::uint64_t key) {
    if (!memo_.contains(key)) refuse("is damaged");
    stack_.push_back(memo_[key]);
  }

  /// False at the end.
  bool step(unsigned char opcode) {
    switch (opcode) {
      case '.': return false;                            // STOP
      case 0x80: take(1); break;                         // PROTO
      case 0x95: take(8); break;                         // FRAME
      case '(': marks_.push_back(stack_.size()); break;  // MARK
      case 'N': push("null"); break;                     // NONE
      case 0x88: push("true"); break;                    // NEWTRUE
      case 0x89: push("false"); break;                   // NEWFALSE
      case 'K': push(std::to_string(number(1))); break;  // BININT1
      case 'M': push(std::to_string(number(2))); break;  // BININT2
      case 'J': push_signed(4); break;                   // BININT
      case 0x8a: push_signed(number(1)); break;          // LONG1
      case 'G':
        push(nlohmann::json(std::bit_cast<double>(__builtin_bswap64(number(8)))).dump());
        break;                                   // BINFLOAT
      case 0x8c: push_text(1); break;            // SHORT_BINUNICODE
      case 'X': push_text(4); break;             // BINUNICODE
      case '}': push("{"); break;                // EMPTY_DICT
      case ']':                                  // EMPTY_LIST
      case ')': push("["); break;                // EMPTY_TUPLE
      case 't': push("[", since_mark()); break;  // TUPLE
      case 0x85:                                 // TUPLE1 to TUPLE3
      case 0x86:
      case 0x87: push("[", popped(opcode - 0x84)); break;
      case 'a': append(popped(1)); break;                        // APPEND
      case 's': append(popped(2)); break;                        // SETITEM
      case 'e':                                                  // APPENDS
      case 'u': append(since_mark()); break;                     // SETITEMS
      case 'q': memo_[number(1)] = top(); break;                 // BINPUT
      case 'r': memo_[number(4)] = top(); break;                 // LONG_BINPUT
      case 0x94: memo_.try_emplace(memo_.size(), top()); break;  // MEMOIZE
      case 'h': recall(number(1)); break;                        // BINGET
      case 'j': recall(number(4)); break;                        // LONG_BINGET
      default: refuse(fmt::format("has the opcode {:#04x}, which is not plain data", opcode));
    }
    return true;
  }

  /// Shared values are written out each time, so a small file could make a huge text.
  void write(std::size_t value, int depth) {
    if (depth > 32 || text_.size() > 200 * bytes_.size()) refuse("is nested too deeply");
    const auto& [text, items] = values_[value];
    text_ += text;
    if (text != "[" && text != "{") return;
    for (std::size_t at = 0; at < items.size(); ++at) {
      const bool is_key = text == "{" && at % 2 == 0;
      if (at > 0) text_ += text == "{" && !is_key ? ':' : ',';
      const char* quote = is_key && !values_[items[at]].text.starts_with('"') ? "\"" : "";
      text_ += quote;
      write(items[at], depth + 1);
      text_ += quote;
    }
    text_ += text == "{" ? '}' : ']';
  }

  std::string_view bytes_;
  const Location& file_;
  std::size_t at_ = 0;
  std::vector<Value> values_;
  std::vector<std::size_t> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, std::size_t> memo_;
  std::string text_;
};

}  // namespace

std::string pickle_as_json(std::string_view bytes, const Location& file) {
  return Unpickler{bytes, file}.json();
}

}  // namespace collsim
