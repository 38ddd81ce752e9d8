#include "interpreter/interpreter.hpp"

#include "interpreter/machine.hpp"
#include "interpreter/segments.hpp"
#include "interpreter/totals.hpp"
#include "model/instance.hpp"

namespace tessera::equations {
namespace {

using lattice::CpuQueue;
using lattice::GhostJob;
using lattice::Job;
using lattice::Pass;
using lattice::RowJob;
using lattice::RowRange;

void copy_cells(const CellLayout& cell, int pitch, const GhostJob& run) {
  for (const lattice::MemberPlace& member : cell.members) {
    const int words = member.kind == lattice::MemberKind::twice ? 2 : 1;
    const std::uint32_t* const from = run.from_row + member.plane * pitch + run.from_word * words;
    std::uint32_t* const to = run.to_row + member.plane * pitch + run.to_word * words;
    for (int word = 0; word < run.count * words; ++word) to[word] = from[word];
  }
}

/// The cells of a derived field, for `pixel_value`, which goes along a row.
class DerivedCells {
 public:
  DerivedCells(Segments segments, const lattice::FieldLayout& layout)
      : field(layout), segments_(std::move(segments)) {}

  [[nodiscard]] std::uint64_t read(int x, int row) const {
    if (row != row_ || !columns_.holds(x)) {
      row_ = row;
      columns_ = segments_.from_column(x);
      segments_.run(row_, columns_);
    }
    return segments_.result(field, x);
  }

  [[nodiscard]] bool finds_top(RowRange columns, int row) const {
    while (columns.count() > 0 && read(columns.first, row) != field.top_value) ++columns.first;
    return columns.count() > 0;
  }

  const lattice::FieldLayout& field;

 private:
  mutable Segments segments_;
  mutable int row_ = 0;
  mutable RowRange columns_;
};

}  // namespace

void StageCode::make_ghosts(const RowJob& job, const GhostJob& ghosts) const {
  const int pitch = update.shape.pitch;
  if (job.pass->geometry.sides.of(ghosts.side) != Boundary::given)
    return copy_cells(reads, pitch, ghosts);

  // The machine takes whole strips, and the cells may be fewer.
  thread_local std::vector<std::uint32_t> rows;
  const int row_words = reads.planes * pitch;
  rows.resize(max<std::size_t>(rows.size(), 2 * row_words + pitch));
  std::uint32_t* const inside = rows.data();
  std::uint32_t* const outside = inside + row_words;
  std::uint32_t* const places = outside + row_words;
  GhostJob in = ghosts;
  in.to_row = inside;
  in.to_word = 0;
  copy_cells(reads, pitch, in);
  std::copy_n(job.places + ghosts.from_word, ghosts.count, places);

  RowJob wall = job;
  wall.span = round_up(ghosts.count, kShortStrip);
  wall.places = places;
  wall.rows = &inside;
  wall.out = outside;
  wall.place = ghosts.from_place.y;
  wall.z = ghosts.from_place.z;
  run_code(beyond[static_cast<int>(ghosts.side)], wall, ghosts.depth);

  GhostJob out = ghosts;
  out.from_row = outside;
  out.from_word = 0;
  copy_cells(reads, pitch, out);
}

Interpreter::Interpreter(const Program& program)
    : program_(program),
      labels_(labels_of(program)),
      cell_(program, program.fields),
      derived_(program, program.derived) {
  std::vector<CellLayout> cells{cell_};
  stepping_ = {.row_reach = 0,
               .staged = true,
               .measures_around = measures_around(program),
               .reads_totals = program.reads_totals};
  for (const Stage& stage : program.stages) {
    const bool is_last = &stage == &program.stages.back();
    cells.push_back(is_last ? cell_ : CellLayout(program, stage.update.outputs.size()));
    stepping_.radius = max(stepping_.radius, stage.radius);
    stepping_.row_reach += stage.radius;
    if (!is_last) stepping_.between_planes = max(stepping_.between_planes, cells.back().planes);
  }
  if (stepping_.measures_around || !program.derived.empty())
    stepping_.margin = program.stages[0].radius;
  choose_tiles();
  if (program.dimensions == 1) stepping_.row_reach = stepping_.margin = 0;

  const RowShape shape{tiles_.pitch, 2 * stepping_.radius + 1};
  const auto code = [&](const Block& block, const CellLayout& reads, const CellLayout& writes) {
    return translate(program, block, reads, writes, shape);
  };
  for (std::size_t index = 0; index < program.stages.size(); ++index) {
    const Stage& stage = program.stages[index];
    const CellLayout& reads = cells[index];
    StageCode& made = stages_.emplace_back(
        StageCode{stage.radius, reads, code(stage.update, reads, cells[index + 1])});
    std::ranges::transform(stage.beyond, made.beyond.begin(),
                           [&](const Block& wall) { return code(wall, reads, reads); });
  }
  start_ = code(program.start, cell_, cell_);
  measure_ = code(program.measure, cell_, CellLayout(program, program.measure.outputs.size()));
  derive_ = code(program.derive, cell_, derived_);
  lattice::for_each_index(std::make_index_sequence<lattice::kMostStages>(),
                          [this](auto stage) { offer_stage_to_tiles<stage>(); });
}

void Interpreter::choose_tiles() {
  const int reach = stepping_.row_reach;
  const int planes = max(cell_.planes, stepping_.between_planes);
  depth_ = max(1, (program_.dimensions == 3 ? 2 : 8) / reach);
  // Whole long strips, and wide enough that a row's set-up and its halos count for little.
  constexpr int kLongestStrip = kStripBytes / sizeof(float);
  tiles_.widest = round_up(max(planes <= 4 ? 1024 : 512, 4 * reach), kLongestStrip);
  tiles_.pitch = tiles_.widest +
                 (divide_up(2 * stepping_.radius, lattice::kTileGrain) | 1) * lattice::kTileGrain;
  tiles_.grain = program_.kernels.empty() ? kShortStrip : lattice::kConvolvedGrain;
  tiles_.members = cell_.members;
  tiles_.on_line = program_.dimensions == 1;
  tiles_.measures_sources = stepping_.measures_around && !stepping_.reads_totals;
  if (stepping_.measures_around && stepping_.reads_totals) return;
  tiles_.measure = [](const RowJob& job, std::uint64_t* partial) {
    instance_of(job.rule).interpreter.measure_row(job, partial);
  };
}

template <std::size_t kStage>
void Interpreter::offer_stage_to_tiles() {
  if (kStage >= stages_.size()) return;
  tiles_.stages.push_back(
      {.radius = stages_[kStage].radius,
       .planes = stages_[kStage].reads.planes,
       .step =
           [](const RowJob& job) {
             run_code(instance_of(job.rule).interpreter.stages_[kStage].update, job);
           },
       .make_ghosts =
           [](const RowJob& job, const GhostJob& ghosts) {
             instance_of(job.rule).interpreter.stages_[kStage].make_ghosts(job, ghosts);
           }});
}

void Interpreter::measure_row(RowJob job, std::uint64_t* partial) const {
  thread_local std::vector<double> terms;
  terms.resize(max(terms.size(), program_.measure.outputs.size() * tiles_.pitch));
  job.out = reinterpret_cast<std::uint32_t*>(terms.data());
  run_code(measure_, job);
  add_totals(program_, labels_, job, tiles_.pitch, partial);
}

void Interpreter::start(const CpuQueue& queue, const Job& job) const {
  Job starting = job;
  starting.pass.step = kStartStep;
  const SegmentWork work{starting, queue.isa, tiles_, start_, stages_[0], nullptr, cell_};
  for_segments(queue, work, job.pass.written,
               [&](Segments& segments, int row, RowRange columns, auto*) {
                 segments.run(row, columns);
                 segments.store(job.pass.target_row(row));
               });
}

void Interpreter::measure(const CpuQueue& queue, const Job& job) const {
  const SegmentWork work{job, queue.isa, tiles_, measure_, stages_[0], job.pass.source, cell_};
  for_segments(queue, work, job.pass.counted,
               [&](Segments& segments, int row, RowRange columns, std::uint64_t* partial) {
                 measure_row(segments.fetch(row, columns), partial);
               });
}

void Interpreter::advance_plainly(const CpuQueue& queue, const Job& job) const {
  const Pass& pass = job.pass;
  int reach_left = stepping_.row_reach;
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    const StageCode& stage = stages_[index];
    const bool is_last = index + 1 == stages_.size();
    const CellLayout& writes = is_last ? cell_ : stages_[index + 1].reads;
    const std::uint32_t* const source = index == 0 ? pass.source : pass.between[index % 2];
    std::uint32_t* const target = is_last ? pass.target : pass.between[(index + 1) % 2];
    reach_left = max(reach_left - stage.radius, 0);
    const SegmentWork work{job, queue.isa, tiles_, stage.update, stage, source, writes};
    for_segments(queue, work, pass.around(pass.written, reach_left),
                 [&](Segments& segments, int row, RowRange columns, auto*) {
                   segments.run(row, columns);
                   const bool is_finite = segments.store(
                       target + pass.held_index(row) * pass.geometry.pitch * writes.planes);
                   if (is_last && !is_finite) pass.report(lattice::kNanFault);
                 });
  }
}

void Interpreter::advance(const CpuQueue& queue, const Job& job) const {
  step_tiles(queue, tiles_, job);
}

void Interpreter::derive(const CpuQueue& queue, const Job& job,
                         const lattice::Drawing& drawing) const {
  const SegmentWork work{job, queue.isa, tiles_, derive_, stages_[0], job.pass.source, derived_};
  queue.draw(job.pass, drawing, [&](std::uint32_t& /*faults*/) {
    return DerivedCells(Segments(work), drawing.field);
  });
}

}  // namespace tessera::equations
