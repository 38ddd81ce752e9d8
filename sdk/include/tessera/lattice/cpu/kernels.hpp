// A rule's CPU kernels, and the model that they make.
#pragma once

#include "tessera/lattice/cpu/row.hpp"
#include "tessera/lattice/cpu/row_totals.hpp"
#include "tessera/lattice/engine/rule_adapter.hpp"

namespace tessera::lattice {

template <class Rule>
struct CpuKernels {
  using Sizes = TileSizes<Rule>;
  /// A narrow grid's tiles run down its columns.
  static constexpr bool kTurns = OnCells<Rule> && !kOnLine<Rule> && !kVolume<Rule> && !Sizes::kWide;

  static const Rule& rule_of(const Job& job) { return *static_cast<const Rule*>(job.rule); }
  static const CpuQueue& cpu_of(const Queue& queue) { return static_cast<const CpuQueue&>(queue); }

  /// Scalar code gains from fused multiplication and bit counts, but no more from wider vectors.
  template <class Kernel>
  static void run_scalar(const Queue& queue, const Kernel& kernel) {
    const cpu::Isa isa = tessera::min(cpu_of(queue).isa, cpu::Isa::avx2);
    cpu::dispatch(isa, [&]<cpu::Isa kIsa>(cpu::IsaTag<kIsa>) {
      if constexpr (kIsa != cpu::Isa::avx512) kernel();
    });
  }

  /// Runs visit(column, row) on each word.
  template <class Visit>
  static void for_words(Queue& queue, const Pass& pass, RowRange rows, const Visit& visit) {
    cpu_of(queue).gather_rows(pass, rows, [&](RowRange piece, std::uint64_t* /*partial*/) {
      const auto kernel = [&] {
        for (int row = piece.first; row < piece.end; ++row) {
          for (int column = 0; column < pass.geometry.columns; ++column) visit(column, row);
        }
      };
      if constexpr (OnBitPlanes<Rule>) {
        kernel();
      } else {
        run_scalar(queue, kernel);
      }
    });
  }

  static void start(Queue& queue, const Job& job) {
    const Pass& pass = job.pass;
    for_words(queue, pass, pass.written, [&](int column, int row) {
      store_word(pass.geometry,
                 start_word(rule_of(job), pass, static_cast<std::uint32_t>(column), row),
                 pass.target_row(row), column);
    });
  }

  /// Returns the words that have a share in the tally at `busy_word`.
  static Patch measure_patch(const Queue& queue, const Job& job, const Patch& patch,
                             std::uint64_t* partial, int busy_word) {
    Patch busy{{patch.columns.end, 0}, {patch.rows.end, 0}};
    run_scalar(queue, [&] {
      const Rule& rule = rule_of(job);
      const Pass pass = job.pass;
      std::uint64_t* const counts = pass.format.bins > 0 ? partial + pass.format.words : nullptr;
      const int columns_at_once = tessera::min(patch.columns.count(), kMostTermsAtOnce);
      const int rows_at_once = kMostTermsAtOnce / columns_at_once;
      for (int top = patch.rows.first; top < patch.rows.end; top += rows_at_once) {
        for (int left = patch.columns.first; left < patch.columns.end; left += columns_at_once) {
          const Patch piece{patch.columns.within({left, left + columns_at_once}),
                            patch.rows.within({top, top + rows_at_once})};
          const auto measure_all = [&](auto sink) {
            for (int row = piece.rows.first; row < piece.rows.end; ++row) {
              for (int column = piece.columns.first; column < piece.columns.end; ++column) {
                measure_stored(rule, pass, column, row, sink);
                if (is_busy(rule, pass, column, row, busy_word)) busy.take_in(column, row);
              }
            }
          };
          Accumulator<std::uint32_t> totals;
          totals.clear();
          gather_cells(rule, GatherAll{{{totals, true}}, counts}, measure_all);
          flush_totals(rule, totals, true, ToPartial{partial}, true);
        }
      }
    });
    return busy;
  }

  static void measure(Queue& queue, const Job& job) {
    cpu_of(queue).gather_rows(
        job.pass, job.pass.counted, [&](RowRange rows, std::uint64_t* partial) {
          measure_patch(queue, job, {{0, job.pass.geometry.columns}, rows}, partial, kHashWord);
        });
  }

  static void census(Queue& queue, const Job& job, int word, Patch* busy) {
    cpu_of(queue).gather_patches(job, [&](std::size_t index, std::uint64_t* partial) {
      busy[index] = measure_patch(queue, job, job.patches[index], partial, word);
    });
  }

  static void advance_plainly(Queue& queue, const Job& job) {
    const Pass& pass = job.pass;
    for_each_index(EachStage<Rule>(), [&](auto stage) {
      constexpr int kStage = decltype(stage)::value;
      for_words(queue, pass, rows_of_stage<Rule, kStage>(pass), [&](int column, int row) {
        std::uint32_t faults = 0;
        step_word<kStage>(Context<Rule>{rule_of(job), pass, faults},
                          GridCells<Rule, kStage>{rule_of(job), pass, column, row}, column, row);
        pass.report(faults);
      });
    });
  }

  static void derive(Queue& queue, const Job& job, const Drawing& drawing) {
    cpu_of(queue).draw(job.pass, drawing, [&](std::uint32_t& faults) {
      return DerivedField<Rule>{{rule_of(job), job.pass, faults}, drawing.field};
    });
  }

  static RowKernels make_row_kernels() {
    RowKernels rows;
    for_each_index(EachStage<Rule>(), [&](auto stage) {
      constexpr int kStage = decltype(stage)::value;
      rows.stages.push_back({kRadius<Rule, kStage>, kCellPlanes<StageInput<Rule, kStage>>,
                             step_row<Rule, kStage>, nullptr, make_ghosts<Rule, kStage>});
      if constexpr (kTurns) rows.stages.back().step_turned = step_turned_row<Rule, kStage>;
    });
    if constexpr (OnCells<Rule> && (kMeasuresResults<Rule> || kMeasuresSources<Rule>)) {
      rows.measure = measure_row<Rule, false>;
      constexpr bool kSeesTheTurn = kTurns && kMeasuresSources<Rule>;
      rows.measure_turned = measure_row<Rule, kSeesTheTurn>;
    }
    describe_rows<Rule>(rows);
    return rows;
  }

  static const RowKernels& row_kernels() {
    static const RowKernels rows = make_row_kernels();
    return rows;
  }

  static Kernels table() {
    Kernels kernels{[](const Setup& setup) -> std::unique_ptr<Queue> {
                      return std::make_unique<CpuQueue>(setup.host);
                    },
                    start, measure, advance_plainly};
    if constexpr (Derives<Rule>) kernels.derive = derive;
    if constexpr (Sizes::kTiled) {
      kernels.depth = [](Queue& /*queue*/, const Job& job) {
        return tessera::min(job.pass.steps, Sizes::kDepth);
      };
      kernels.advance = [](Queue& queue, const Job& job) {
        step_tiles(cpu_of(queue), row_kernels(), job);
      };
      if constexpr (!kVolume<Rule>) kernels.census = census;
      kernels.patch_columns = OnBitPlanes<Rule> ? 30 : tessera::min(128, Sizes::kWidest / 2);
    }
    return kernels;
  }
};

template <class Rule>
Stepping stepping_of() {
  return {kLargestRadius<Rule>,
          kOnLine<Rule> ? 0 : kReach<Rule>,
          MeasuresAround<Rule> || Derives<Rule> ? kRadiusY<Rule> : 0,
          kStages<Rule> == 1 ? 0 : kMostPlanes<Rule>,
          kStaged<Rule>,
          MeasuresAround<Rule>,
          kReadsTotals<Rule>};
}

template <class Rule>
RuleType rule_type() {
  RuleType type;
  if constexpr (sound<Rule>()) {
    const auto description = std::make_shared<Describe<Described<Rule>>>(labels_of(Rule{}));
    Plan& plan = description->plan();
    plan.set_dimensions(features_of<Rule>().dimensions);
    if (kHexagonal<Rule>) plan.lattice = TESSERA_LATTICE_HEXAGONAL;
    plan.radius = kLargestRadius<Rule>;
    plan.gives_beyond = GivesBeyond<Rule, State<Rule>>;
    plan.derives = Derives<Rule>;
    if constexpr (!std::is_same_v<Rule, Described<Rule>>) description->time_step(&Rule::dt);
    Rule::describe(*description);
    plan.complete();
    type.plan = {description, &plan};
    type.prototype = std::make_shared<RuleAdapter<Rule>>(*description);
    type.planes = kPlanes<Rule>;
    type.cells_per_word = OnBitPlanes<Rule> ? 32 : 1;
    type.stepping = stepping_of<Rule>();
    type.has_doubles = kHasDoubles<State<Rule>>;
    type.can_finish = requires { &Rule::finished; };
    if constexpr (requires { typename Rule::Ground; })
      type.ground_bytes = sizeof(typename Rule::Ground);
    type.cpu = CpuKernels<Rule>::table();
  }
  return type;
}

template <class... Rules>
Model define_model(const char* model) {
  return make_model(model, {rule_type<Rules>()...});
}

}  // namespace tessera::lattice
