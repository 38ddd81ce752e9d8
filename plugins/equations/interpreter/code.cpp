#include "interpreter/code.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <tuple>

#include "interpreter/calls.hpp"

namespace tessera::equations {
namespace {

using lattice::MemberKind;

constexpr int kWordsADraw = 4;
/// A taller expression is cut, which bounds the recursion.
constexpr int kTallestExpression = 64;

/// Takes each output's expression depth first, so that most results go straight into the next step.
class Translator {
 public:
  Translator(const Program& program, const Block& block, const CellLayout& reads, RowShape shape)
      : block_(block), reads_(reads), layout_(program), values_(block.code.size()) {
    code_.is_double = program.is_double;
    code_.shape = shape;
    for (Value value = 0; value < static_cast<Value>(values_.size()); ++value) survey(value);
    for (const Value output : block.outputs) ++values_[output].uses;
  }

  Code writing(const CellLayout& writes) && {
    for (Value value = 0; value < static_cast<Value>(values_.size()); ++value) {
      if (values_[value].height == kTallestExpression) settle(value);
    }
    for (std::size_t member = 0; member < block_.outputs.size(); ++member) {
      const Value value = block_.outputs[member];
      const lattice::MemberPlace& place = writes.members[member];
      const int word = place.plane * code_.shape.pitch;
      if (place.kind == MemberKind::whole) {
        const Operand strip = strip_of(value);
        call({store_integers(code_.is_double), {strip}, {}, word});
        release_spread();
      } else {
        bring(value);
        emit(Action::store, {kOutput, word * 4});
      }
      release(value);
    }
    return std::move(code_);
  }

 private:
  struct Known {
    int uses = 0;    ///< that are still to come
    int height = 0;  ///< of its expression
    bool is_number = false;
    bool is_temporary = false;
    std::optional<Operand> home;
  };

  [[nodiscard]] std::span<const Value> operands_of(Value value) const {
    const auto& all = block_.code[value].operands;
    return {all.begin(), std::ranges::find(all, -1)};
  }

  [[nodiscard]] int real_bytes() const { return code_.is_double ? 8 : 4; }

  /// Counts uses, and finds a home for what needs no step.
  void survey(Value value) {
    const Instruction& instruction = block_.code[value];
    Known& known = values_[value];
    bool of_numbers = true;
    for (const Value operand : operands_of(value)) {
      ++values_[operand].uses;
      known.height = std::max(known.height, values_[operand].height % kTallestExpression + 1);
      of_numbers = of_numbers && values_[operand].is_number;
    }
    const int index = instruction.index;
    switch (instruction.op) {
      case Op::constant:
        known.is_number = true;
        known.home = constant(instruction.number, instruction.wide);
        break;
      case Op::coefficient:
        known.is_number = true;
        known.home = {kRule, instruction.wide
                                 ? static_cast<int>(layout_.wide) + index * 8
                                 : static_cast<int>(layout_.narrow) + index * real_bytes()};
        break;
      case Op::load:
        if (const int row = row_of(instruction.offset);
            reads_.members[index].kind != MemberKind::whole) {
          known.home = {row, reads_.members[index].plane * code_.shape.pitch * 4 +
                                 instruction.offset[0] * real_bytes()};
        }
        break;
      case Op::convolve:
      case Op::uniform:
      case Op::normal:
      case Op::input:
        break;
      default:
        if (of_numbers && (instruction.op != Op::position || index > 0)) add_row_value(value);
    }
  }

  Operand constant(double number, bool wide) {
    double& kept = code_.constants.emplace_back(number);
    if (!wide && !code_.is_double) {
      const auto single = static_cast<float>(number);
      std::memcpy(&kept, &single, sizeof single);
    }
    return {kConstants, static_cast<int>(code_.constants.size() - 1) * 8};
  }

  int row_of(const Offset& offset) {
    const Offset row{0, offset[1], offset[2]};
    if (std::ranges::find(code_.rows, row) == code_.rows.end()) code_.rows.push_back(row);
    return kFirstRow + static_cast<int>(std::ranges::find(code_.rows, row) - code_.rows.begin());
  }

  void add_row_value(Value value) {
    const Instruction& instruction = block_.code[value];
    Call call{function_of(instruction.op, instruction.wide || code_.is_double)};
    std::ranges::transform(operands_of(value), call.operands.begin(),
                           [this](Value operand) { return home_of(operand); });
    call.results[0] = {kScratch, code_.scratch_bytes};
    code_.scratch_bytes += 8;
    code_.row_values.push_back({instruction, call});
    values_[value].is_number = true;
    values_[value].home = call.results[0];
  }

  [[nodiscard]] Operand home_of(Value value) const {
    return values_[value].home.value_or(Operand{});
  }

  Operand take_temporary() {
    if (free_.empty()) {
      free_.push_back({kScratch, round_up(code_.scratch_bytes, 64)});
      code_.scratch_bytes = free_.back().offset + kStripBytes;
    }
    const Operand taken = free_.back();
    free_.pop_back();
    return taken;
  }

  Operand give_temporary_home(Value value) {
    values_[value].is_temporary = true;
    return values_[value].home.emplace(take_temporary());
  }

  void release(Value value) {
    if (--values_[value].uses == 0 && values_[value].is_temporary) free_.push_back(home_of(value));
  }

  void emit(Action action, Operand a = {}) { code_.steps.push_back({form_of(action), a}); }

  void emit_on(Action action, Value a, Value b = -1) {
    code_.steps.push_back({form_of(action, values_[a].is_number, b >= 0 && values_[b].is_number),
                           home_of(a), b >= 0 ? home_of(b) : Operand{}});
  }

  void call(const Call& call) {
    code_.steps.push_back(
        {form_of(Action::call), {}, {kScratch, static_cast<int>(code_.calls.size())}});
    code_.calls.push_back(call);
    held_ = -1;
  }

  /// Into the accumulator.
  void bring(Value value) {
    if (!values_[value].home && held_ != value) compute(value);
    if (held_ != value) emit_on(Action::load, value);
    held_ = value;
  }

  /// Into memory.
  void settle(Value value) {
    if (!values_[value].home && held_ != value) compute(value);
    if (!values_[value].home) emit(Action::store, give_temporary_home(value));
  }

  /// A call takes strips only. That of a number lasts until `release_spread`.
  Operand strip_of(Value value) {
    settle(value);
    if (!values_[value].is_number) return home_of(value);
    bring(value);
    emit(Action::store, spread_.emplace_back(take_temporary()));
    return spread_.back();
  }

  void release_spread() {
    free_.insert(free_.end(), spread_.begin(), spread_.end());
    spread_.clear();
  }

  /// Leaves it in the accumulator, or at home, or both.
  void compute(Value value) {
    switch (const Instruction& instruction = block_.code[value]; instruction.op) {
      case Op::add:
        return accumulate(value, {Action::add, Action::add});
      case Op::subtract:
        return accumulate(value, {Action::subtract, Action::subtract_from});
      case Op::multiply:
        return accumulate(value, {Action::multiply, Action::multiply});
      case Op::divide:
        return accumulate(value, {Action::divide, Action::divide_into});
      case Op::fma:
        return accumulate(value,
                          {Action::scale_and_add, Action::scale_and_add, Action::add_product});
      case Op::negate:
        return accumulate(value, {Action::negate});
      case Op::convolve:
        return convolve(value);
      case Op::uniform:
      case Op::normal:
        return draw(value);
      case Op::load:
        return call({load_integers(code_.is_double),
                     {},
                     {give_temporary_home(value)},
                     reads_.members[instruction.index].plane * code_.shape.pitch,
                     instruction.offset});
      default:
        return call_function(value);
    }
  }

  /// The places of these operands, with the best one for the accumulator last. Working out the
  /// tallest first needs the fewest temporaries.
  [[nodiscard]] std::vector<int> in_order_of_work(std::span<const Value> operands) const {
    std::vector<int> places;
    for (int place = 0; place < static_cast<int>(operands.size()); ++place) places.push_back(place);
    const auto urgency = [&](int place) {
      const Known& known = values_[operands[place]];
      return std::tuple(!known.home, known.home ? 0 : -known.height, operands[place] == held_,
                        !known.is_number);
    };
    std::ranges::stable_sort(places, {}, urgency);
    return places;
  }

  /// `actions` has the one to take with each of its operands in the accumulator.
  void accumulate(Value value, std::array<Action, 3> actions) {
    const std::span<const Value> operands = operands_of(value);
    const int last = in_order_of_work(operands).back();
    std::vector<Value> others(operands.begin(), operands.end());
    others.erase(others.begin() + last);
    for (const int place : in_order_of_work(others)) settle(others[place]);
    bring(operands[last]);
    if (others.empty()) {
      emit(actions[last]);
    } else {
      emit_on(actions[last], others[0], others.size() > 1 ? others[1] : -1);
    }
    for (const Value operand : operands) release(operand);
    now_holds(value);
  }

  void now_holds(Value value) {
    held_ = value;
    if (values_[value].uses > 1) emit(Action::store, give_temporary_home(value));
  }

  void call_function(Value value) {
    const Instruction& instruction = block_.code[value];
    const std::span<const Value> operands = operands_of(value);
    for (const int place : in_order_of_work(operands)) settle(operands[place]);
    Call made{function_of(instruction.op, code_.is_double),
              {},
              {},
              instruction.index,
              instruction.offset};
    std::ranges::transform(operands, made.operands.begin(),
                           [this](Value operand) { return strip_of(operand); });
    made.results[0] = give_temporary_home(value);
    call(made);
    release_spread();
    for (const Value operand : operands) release(operand);
  }

  void convolve(Value value) {
    const Instruction& instruction = block_.code[value];
    const auto number = static_cast<int>(code_.convolutions.size());
    code_.convolutions.push_back({instruction, reads_.members[instruction.index].plane});
    emit(Action::load, {kConvolved, number * code_.shape.pitch * real_bytes()});
    // As in Cells::convolve, which so turns -0 into 0.
    code_.steps.push_back({form_of(Action::add, true), constant(0, false)});
    now_holds(value);
  }

  /// Four words come at the cost of one, so they are kept for other draws.
  Operand random_word(const Offset& offset, int word) {
    const auto [drawn, is_new] = drawn_.try_emplace({offset, word / kWordsADraw});
    if (is_new) {
      for (Operand& each : drawn->second) each = take_temporary();
      call({draw_words, {}, drawn->second, word / kWordsADraw, offset});
    }
    return drawn->second[word % kWordsADraw];
  }

  void draw(Value value) {
    const Instruction& instruction = block_.code[value];
    Call made{function_of(instruction.op, code_.is_double)};
    for (int word = 0; word < (instruction.op == Op::normal ? 2 : 1); ++word)
      made.operands[word] = random_word(instruction.offset, instruction.index + word);
    made.results[0] = give_temporary_home(value);
    call(made);
  }

  const Block& block_;
  const CellLayout& reads_;
  const RuleLayout layout_;
  std::vector<Known> values_;
  Code code_;
  Value held_ = -1;
  std::vector<Operand> free_;
  std::vector<Operand> spread_;
  std::map<std::pair<Offset, int>, std::array<Operand, kWordsADraw>> drawn_;
};

}  // namespace

CellLayout::CellLayout(const Program& program, std::size_t reals)
    : CellLayout(program, std::vector<Field>(reals)) {}

CellLayout::CellLayout(const Program& program, std::span<const Field> fields) {
  const MemberKind real = program.is_double ? MemberKind::twice : MemberKind::single;
  for (const Field& field : fields) {
    members.push_back({.kind = field.is_integer ? MemberKind::whole : real, .plane = planes});
    planes += members.back().kind == MemberKind::twice ? 2 : 1;
  }
}

Code translate(const Program& program, const Block& block, const CellLayout& reads,
               const CellLayout& writes, RowShape shape) {
  return Translator(program, block, reads, shape).writing(writes);
}

}  // namespace tessera::equations
