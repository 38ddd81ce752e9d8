#include "src/lattice/grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tessera/cpu/buffer.hpp"

namespace tessera::lattice {
namespace {

constexpr std::size_t kStopWords = sizeof(Stop) / sizeof(std::uint64_t);

Stop stop_in(const std::uint64_t* words) { return {words[0], words[1]}; }

bool has_diverged(const FieldPlan& field, const Pass& pass) {
  if (field.layer || field.derived || field.layout.kind > FieldLayout::Kind::double_real)
    return false;
  const StoredField cells{pass, field.layout};
  for (int row = pass.held.first; row < pass.held.end; ++row) {
    for (int x = 0; x < pass.geometry.width; ++x) {
      if (!std::isfinite(field.layout.number(cells.read(x, row)))) return true;
    }
  }
  return false;
}

}  // namespace

void check_faults(std::uint64_t faults, const Stepping& stepping, std::uint64_t step,
                  const std::string& field) {
  const std::string when = step > 0 ? text("at step ", step, " ") : "";
  if (const int excess = std::popcount(faults & kReachFaults); excess > 0) {
    const char* const or_more = excess == kReachFaultBits ? " or more" : "";
    if (stepping.staged || stepping.row_reach == 0) {
      throw failed(when, "the rule reads a cell ", excess, or_more, " beyond its radius",
                   stepping.row_reach == 0 ? ", or off its line" : "", "; declare a larger one");
    }
    throw failed(when, "the rule reads a cell ", stepping.radius + excess, or_more,
                 " away; add `static constexpr int radius = ", stepping.radius + excess,
                 ";` (or more) to it");
  }
  if ((faults & kUnknownTotalFault) != 0)
    throw failed(when, "update() reads a total that measure() does not take");
  if ((faults & kNanFault) != 0) {
    throw failed("a cell became infinite or NaN at step ", step, ": the run has diverged",
                 field.empty() ? "" : ", first in the field '" + field + "'");
  }
}

Grid::Grid(std::unique_ptr<Queue> queue, const Kernels& kernels, const Pass& pattern,
           const RuleType& type, bool plain)
    : queue_(std::move(queue)),
      kernels_(kernels),
      type_(&type),
      plain_(plain || kernels.advance == nullptr),
      pass_(pattern) {}

void Grid::hold(RowRange rows) {
  const double bytes = static_cast<double>(pass_.geometry.row_bytes()) * rows.count();
  if (bytes > static_cast<double>(capacity_)) {
    capacity_ = 0;
    for (auto& buffer : buffers_) buffer.reset();
    queue_->require_memory(2 * bytes);
    for (auto& buffer : buffers_) {
      buffer = queue_->allocate(static_cast<std::size_t>(bytes));
      queue_->zero(buffer.get(), static_cast<std::size_t>(bytes));
    }
    capacity_ = static_cast<std::size_t>(bytes);
  }
  pass_.source = static_cast<std::uint32_t*>(buffers_[0].get());
  pass_.target = static_cast<std::uint32_t*>(buffers_[1].get());
  pass_.held = pass_.written = pass_.counted = rows;
}

Pass Grid::writing() const {
  Pass pass = pass_;
  pass.target = pass.source;
  return pass;
}

std::uint32_t* Grid::row(int index) const { return writing().target_row(index); }

void Grid::visit(RowRange rows, Access access, const std::function<void(const Pass&)>& visitor) {
  constexpr std::size_t kPieceBytes = 16U << 20;
  const std::size_t row_bytes = pass_.geometry.row_bytes();
  const int piece_rows = min(rows.count(), static_cast<int>(divide_up(kPieceBytes, row_bytes)));
  const bool staged = !queue_->on_host();
  const cpu::Buffer<std::uint32_t> staging(staged ? piece_rows * pass_.geometry.row_words() : 0);
  for (int first = rows.first; first < rows.end; first += piece_rows) {
    Pass piece = pass_;
    piece.held = piece.written = rows.within({first, first + piece_rows});
    piece.source = piece.target = staged ? staging.data() : row(first);
    const std::size_t bytes = piece.held.count() * row_bytes;
    if (staged && access != Access::write) queue_->copy(piece.target, row(first), bytes);
    queue_->wait();
    visitor(piece);
    if (staged && access != Access::read) queue_->copy(row(first), piece.target, bytes);
    queue_->wait();
  }
}

void Grid::start(const void* rule) { kernels_.start(*queue_, {rule, writing()}); }

std::uint64_t* Grid::fresh_words(std::size_t count) {
  if (count > words_capacity_) {
    words_ = queue_->allocate(count * sizeof(std::uint64_t));
    words_capacity_ = count;
  }
  queue_->zero(words_.get(), count * sizeof(std::uint64_t));
  return static_cast<std::uint64_t*>(words_.get());
}

const std::uint64_t* Grid::fetch_words(std::size_t count) {
  if (queue_->on_host()) return static_cast<const std::uint64_t*>(words_.get());
  fetched_.resize(count);
  queue_->wait();  // a copy to pageable memory that had to wait would hold up other threads' calls
  queue_->copy(fetched_.data(), words_.get(), count * sizeof(std::uint64_t));
  queue_->wait();
  return fetched_.data();
}

Job Grid::job_for(const Trip& trip) const {
  Job job{trip.rule, pass_, trip.patches};
  job.pass.step = trip.first_step;
  job.pass.clock = trip.clock;
  job.pass.steps = trip.steps;
  job.pass.record = trip.record || type_->stepping.reads_totals;
  return job;
}

void Grid::bring_patches(const Trip& trip, Job& job) {
  const std::size_t count = trip.patches.size();
  if (count == 0) return;
  if (count > patches_capacity_) {
    patches_capacity_ = std::bit_ceil(count);
    patches_ = queue_->allocate(patches_capacity_ * sizeof(Patch));
  }
  queue_->copy(patches_.get(), trip.patches.data(), trip.patches.size_bytes());
  job.patches = {static_cast<const Patch*>(patches_.get()), count};
}

const std::uint64_t* Grid::measure(const Trip& now, bool totals, bool hash) {
  Job job = job_for(now);
  const PartialFormat& format = job.pass.format = type_->plan->format;
  job.pass.partials = fresh_words(format.words + format.bins);
  if (totals) kernels_.measure(*queue_, job);
  if (hash) queue_->hash(job.pass);
  return fetch_words(format.words + format.bins);
}

Grid::Census Grid::take_census(const Trip& now, int word) {
  Job job = job_for(now);
  job.pass.steps = 0;
  bring_patches(now, job);
  const std::size_t words = pass_.format.words;
  const std::size_t all_words = words + now.patches.size_bytes() / sizeof(std::uint64_t);
  job.pass.partials = fresh_words(all_words);
  kernels_.census(*queue_, job, word, reinterpret_cast<Patch*>(job.pass.partials + words));
  const std::uint64_t* const fetched = fetch_words(all_words);
  Census census{{fetched, fetched + words}, std::vector<Patch>(now.patches.size())};
  std::memcpy(static_cast<void*>(census.busy.data()), fetched + words, now.patches.size_bytes());
  std::erase_if(census.busy, std::mem_fn(&Patch::empty));
  return census;
}

int Grid::depth_of(const Job& job) { return plain_ ? 0 : kernels_.depth(*queue_, job); }

bool Grid::is_fast(const Trip& trip) { return depth_of(job_for(trip)) > 0; }

void Grid::take_pass(Job& job, bool fast) {
  const Stepping& stepping = type_->stepping;
  Pass& pass = job.pass;
  if ((!fast || kernels_.advances_by_stages) && stepping.between_planes > 0) {
    const std::size_t bytes = pass.geometry.row_bytes() / pass.geometry.planes *
                              stepping.between_planes * pass.held.count();
    if (bytes > between_capacity_) {
      queue_->require_memory(2.0 * static_cast<double>(bytes));
      for (auto& buffer : between_) {
        buffer = queue_->allocate(bytes);
        queue_->zero(buffer.get(), bytes);
      }
      between_capacity_ = bytes;
    }
    for (int which : {0, 1})
      pass.between[which] = static_cast<std::uint32_t*>(between_[which].get());
  }
  (fast ? kernels_.advance : kernels_.advance_plainly)(*queue_, job);
}

void Grid::measure_result(Job job) {
  job.pass.skip(1, job.pass.steps);
  job.pass.partials -= job.pass.format.words;
  job.pass.steps = 0;
  kernels_.measure(*queue_, job);
}

// The words are a Stop, the totals that `update` reads, and the partial sums from the one before.
Partials Grid::advance(const Trip& trip, RowRange own) {
  const Stepping& stepping = type_->stepping;
  Job job = job_for(trip);
  bring_patches(trip, job);
  Pass& pass = job.pass;
  const std::size_t words = pass.format.words;
  const std::size_t first_partial = kStopWords + kMostTotals + words;
  const std::size_t all_words = first_partial + trip.steps * words;
  std::uint64_t* const sums = fresh_words(all_words);
  auto* const totals = reinterpret_cast<double*>(sums + kStopWords);
  pass.stop = reinterpret_cast<Stop*>(sums);
  pass.totals = totals;
  pass.partials = sums + first_partial;
  pass.counted = own;
  if (stepping.reads_totals)
    queue_->copy(pass.partials - words, trip.before, words * sizeof(std::uint64_t));

  std::vector<Pass> passes;
  for (int left = trip.steps; left > 0 && !(queue_->on_host() && pass.stop->faults != 0);) {
    pass.steps = stepping.reads_totals ? 1 : left;
    pass.written = pass.around(own, (left - 1) * stepping.row_reach + stepping.margin);
    const int depth = depth_of(job);
    pass.steps = max(depth, 1);
    left -= pass.steps;
    pass.written = pass.around(own, left * stepping.row_reach + stepping.margin);
    if (stepping.reads_totals) queue_->settle(pass, type_->plan->totals, totals);
    take_pass(job, depth > 0);
    const bool unmeasured = depth == 0 || kernels_.advances_by_stages ||
                            (stepping.measures_around && (left == 0 || stepping.reads_totals));
    if (pass.measures() && unmeasured) measure_result(job);
    if (!stepping.reads_totals) passes.push_back(pass);
    pass.skip(1, pass.steps);
  }

  const std::uint64_t* const fetched = fetch_words(pass.measures() ? all_words : kStopWords);
  if (const Stop stop = stop_in(fetched); stop.faults != 0) {
    for (const Pass& taken : passes) {
      if (taken.step == stop.pass_step) explain(stop, {trip.rule, taken});
    }
    pass.skip(static_cast<int>(pass.step - stop.pass_step), 0);
    pass.step = stop.pass_step;
    pass.written = own;
    check_step(stop.faults, pass);
  }
  pass_.source = pass.source;
  pass_.target = pass.target;
  return {pass.measures() ? fetched + first_partial : nullptr, words};
}

void Grid::advance_together(std::span<Grid* const> grids, std::span<const Trip> trips,
                            const std::function<void(std::size_t, const Partials*)>& done) {
  Grid& leader = *grids[0];
  const int steps = trips[0].steps;
  const std::size_t words = leader.pass_.format.words;
  std::vector<Job> jobs;
  std::vector<std::size_t> first_partials;
  std::size_t all_words = grids.size() * kStopWords;
  for (std::size_t index = 0; index < grids.size(); ++index) {
    jobs.push_back(grids[index]->job_for(trips[index]));
    first_partials.push_back(all_words + words);
    if (jobs.back().pass.measures()) all_words += (steps + 1) * words;
  }
  std::uint64_t* const sums = leader.fresh_words(all_words);
  for (std::size_t index = 0; index < grids.size(); ++index) {
    jobs[index].pass.stop = reinterpret_cast<Stop*>(sums) + index;
    jobs[index].pass.partials = sums + first_partials[index];
  }
  const int depth = leader.kernels_.advance_together(*leader.queue_, jobs);
  const int passes = divide_up(steps, depth);
  for (Job job : jobs) {
    if (!leader.type_->stepping.measures_around || !job.pass.measures()) continue;
    job.pass.skip(passes - 1, 0);
    leader.measure_result(job);
  }
  leader.fetch_words(all_words);
  const std::vector<std::uint64_t> all = std::move(leader.fetched_);  // a replay would refill it

  for (std::size_t index = 0; index < grids.size(); ++index) {
    Job& job = jobs[index];
    try {
      if (const Stop stop = stop_in(&all[index * kStopWords]); stop.faults != 0) {
        const auto steps_done = static_cast<int>(stop.pass_step - job.pass.step);
        job.pass.skip(steps_done / depth, steps_done);
        job.pass.steps = min(depth, steps - steps_done);
        grids[index]->explain(stop, job);
      }
    } catch (const Error&) {
      done(index, nullptr);
      continue;
    }
    grids[index]->pass_.skip(passes, 0);
    const Partials partials{job.pass.measures() ? &all[first_partials[index]] : nullptr, words};
    done(index, &partials);
  }
}

void Grid::check_step(std::uint64_t faults, const Pass& pass) {
  if (faults == 0) return;
  const std::deque<FieldPlan>& fields = type_->plan->fields;
  auto first = fields.end();
  std::uint32_t* const kept = std::exchange(pass_.source, pass.target);
  visit(pass.written, Access::read, [&](const Pass& piece) {
    first = std::find_if(fields.begin(), first,
                         [&](const FieldPlan& field) { return has_diverged(field, piece); });
  });
  pass_.source = kept;
  check_faults(faults, type_->stepping, pass.step + 1,
               first == fields.end() ? "" : first->field->data().name);
}

void Grid::explain(const Stop& stop, Job failed_pass) {
  const Stepping& stepping = type_->stepping;
  Pass& pass = failed_pass.pass;
  const RowRange written = pass.written;
  const int steps = std::exchange(pass.steps, 1);
  const std::size_t words = pass.format.words;
  for (int left = steps - 1; left >= 0; --left, pass.skip(1, 1)) {
    std::uint64_t* const sums = fresh_words(kStopWords + 2 * words);
    pass.stop = reinterpret_cast<Stop*>(sums);
    pass.partials = sums + kStopWords + words;
    pass.written = pass.around(written, left * stepping.row_reach);
    take_pass(failed_pass, depth_of(failed_pass) > 0);
    check_step(stop_in(fetch_words(kStopWords)).faults, pass);
  }
  check_faults(stop.faults, stepping, pass.step);
  throw failed("the run stopped at step ", pass.step);
}

}  // namespace tessera::lattice
