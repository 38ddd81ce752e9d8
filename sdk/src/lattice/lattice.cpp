#include "src/lattice/lattice.hpp"

#include <algorithm>

namespace tessera::lattice {
namespace {

constexpr std::uint64_t kLatticeStateFormat = 1;

}  // namespace

Lattice::Lattice(const RuleType& type, std::unique_ptr<AnyRule> rule, Setup& setup)
    : type_(type),
      setup_(setup),
      shared_queue_(setup.backend == TESSERA_BACKEND_CUDA &&
                            (type.ground_bytes > 0 || !type.plan->tables.empty())
                        ? kernels().make_queue(setup)
                        : nullptr),
      rule_(std::move(rule)),
      tables_(*type.plan, *rule_, nullptr),
      start_(type, *rule_, setup),
      tally_(type.plan->totals, geometry().cells()) {
  tables_ = Tables(*type.plan, *rule_, shared_queue_.get());
  check_histograms(*rule_);
  set_clock({});
  const double no_totals[kMostTotals] = {};
  Pass trial = host_pass();
  trial.totals = no_totals;
  check_faults(rule_->try_update(trial), type.stepping);
  const cpu::Buffer<std::byte>& ground = start_.ground_bytes();
  if (shared_queue_ && ground.size() > 0) {
    device_ground_ = shared_queue_->allocate(ground.size());
    shared_queue_->copy(device_ground_.get(), ground.data(), ground.size());
    shared_queue_->wait();
  }
  for (const ArrayPlan& array : type.plan->arrays) {
    if (array.label.form != TotalForm::histogram) bursts_.emplace_back(array);
  }
}

void Lattice::check_histograms(const AnyRule& rule) const {
  auto described = type_.plan->histograms.begin();
  if (type_.plan->histograms.empty()) return;
  for (const TotalLabel& label : rule.labels()) {
    if (label.form != TotalForm::histogram) continue;
    if (label.bins != described->bins || label.low != described->low ||
        label.high != described->high)
      throw invalid("the range and bins of the histogram '", label.name, "' must be constants");
    ++described;
  }
}

void Lattice::set_clock(const Clock& clock) {
  if (type_.plan->time_step) tally_.set_clock(clock, type_.plan->time_step(rule_->data()));
}

void Lattice::go_on_from(std::uint64_t step, double time) {
  tally_.skip(step - tally_.step());
  tally_.forget();
  set_clock({time, step});
}

const Kernels& Lattice::kernels() const {
  return setup_.backend == TESSERA_BACKEND_CUDA ? type_.cuda : type_.cpu;
}

Pass Lattice::host_pass() const {
  Pass pass{geometry(), setup_.key(), start_.ground_bytes().data()};
  pass.format = type_.plan->format;
  pass.format.bins = 0;
  pass.has_tallies = type_.plan->has_tallies();
  pass.convolutions = type_.plan->weights * type_.planes;
  pass.keeps_denormals = type_.has_doubles;
  return pass;
}

Grid Lattice::make_grid() const {
  Pass pattern = host_pass();
  if (device_ground_) pattern.ground = device_ground_.get();
  return {kernels().make_queue(setup_), kernels(), pattern, type_, setup_.plain};
}

Grid::Trip Lattice::at_rest() const { return {rule_->data(), tally_.step(), tally_.clock()}; }

Grid::Trip Lattice::next_trip(std::uint64_t steps, bool every_step) const {
  Grid::Trip trip = at_rest();
  trip.steps = static_cast<int>(steps);
  trip.record = every_step && type_.plan->has_optional_totals();
  trip.before = last_partial_.data();
  return trip;
}

Outputs Lattice::outputs() {
  const Description::Data& data = type_.plan->description->data();
  const auto width = static_cast<std::uint64_t>(geometry().width);
  const auto height = static_cast<std::uint64_t>(geometry().height);
  const auto depth = static_cast<std::uint64_t>(geometry().depth);
  return {geometry().volume ? std::vector{depth, height, width} : std::vector{height, width},
          width,
          height,
          {data.fields.begin(), data.fields.end()},
          {data.observables.begin(), data.observables.end()},
          start_.take_backdrop(),
          width * height * depth,
          type_.plan->lattice};
}

void Lattice::set_live(const Values& values) {
  std::unique_ptr<AnyRule> changed = rule_->with(values);
  if (!changed->fits())
    throw invalid("these values need another layout of the grid: restart the run");
  changed->configure(setup_.host);
  check_histograms(*changed);
  tables_ = Tables(*type_.plan, *changed, shared_queue_.get());
  rule_ = std::move(changed);
  set_clock(tally_.clock());
}

void Lattice::observe(double* scalars, double* arrays) const {
  for (const ObservablePlan& observable : type_.plan->observables) {
    *scalars++ = observable.formula(rule_->data(), tally_);
  }
  if (arrays == nullptr) return;
  auto bursts = bursts_.begin();
  for (const ArrayPlan& array : type_.plan->arrays) {
    const std::uint64_t* const counts =
        array.label.form == TotalForm::histogram
            ? &last_partial_[type_.plan->format.words + array.label.word]
            : (bursts++)->counts().data();
    arrays = std::copy_n(counts, array.observable->length, arrays);
  }
}

bool Lattice::doubts_rounding() const {
  if (tally_.step() <= 2 * measured_at_ || !tally_.knows_all()) return false;
  for (std::size_t total = 0; total < type_.plan->totals.size(); ++total) {
    if ((warned_totals_ >> total & 1U) == 0 && tally_.is_coarse(total)) return true;
  }
  return false;
}

void Lattice::take_measured(const std::uint64_t* partial) {
  const Plan& plan = *type_.plan;
  check_faults(partial[kFaultWord] & kReachFaults, type_.stepping);
  tally_.measured(partial);
  last_partial_.assign(partial, partial + plan.format.words + plan.format.bins);
  measured_at_ = tally_.step();
  warn_of_rounding(plan, tally_, partial, setup_.host, warned_totals_);
}

Outcome Lattice::take(const Partials& partials, std::uint64_t steps, double* series) {
  const Plan& plan = *type_.plan;
  const bool reads_totals = type_.stepping.reads_totals;
  const bool complete = series != nullptr || reads_totals || !plan.has_optional_totals();
  Outcome outcome{0, finished()};
  if (partials.first == nullptr && series == nullptr && !type_.can_finish) {
    tally_.skip(steps);
    return {steps, false};
  }
  for (; outcome.steps_done < steps && !outcome.finished; ++outcome.steps_done) {
    if (partials.first == nullptr) {
      tally_.skip(1);
    } else {
      const std::uint64_t* const partial = partials.of_step(outcome.steps_done);
      if ((partial[kFaultWord] & kReachFaults) != 0)
        check_faults(partial[kFaultWord], type_.stepping, tally_.step() + 1);
      tally_.stepped(partial, complete);
      if (reads_totals) std::copy_n(partial, plan.format.words, last_partial_.begin());
    }
    for (Bursts& bursts : bursts_) bursts.stepped(tally_);
    if (series != nullptr) observe(series + outcome.steps_done * plan.observables.size());
    outcome.finished = finished();
  }
  return outcome;
}

void Lattice::draw(Queue& queue, const Pass& pass, const tessera_view& view, void* pixels) const {
  const FieldPlan& field = type_.plan->fields[view.field];
  const PixelRows rows = pixel_rows_in(geometry(), view, pass.counted);
  if (field.layer)
    return render_layer(start_.starting(field.field->data().name), view, rows, pixels);
  const Drawing drawing{field.layout, view, rows.first, rows.count, pixels};
  if (!field.derived) return queue.render(pass, drawing);

  Stop stop;
  const std::shared_ptr<void> reported = queue.allocate(sizeof stop);
  queue.zero(reported.get(), sizeof stop);
  Job job{rule_->data(), pass};
  job.pass.step = tally_.step();
  job.pass.clock = tally_.clock();
  job.pass.stop = static_cast<Stop*>(reported.get());
  (queue.on_host() ? type_.cpu : type_.cuda).derive(queue, job, drawing);
  queue.copy(&stop, reported.get(), sizeof stop);
  queue.wait();
  check_faults(stop.faults, type_.stepping);
}

void Lattice::save_clock(const StateStream& stream) const {
  stream.write(kLatticeStateFormat);
  for (const int size : {geometry().width, geometry().height, geometry().planes,
                         geometry().cells_per_word, static_cast<int>(type_.plan->totals.size())}) {
    stream.write<std::uint64_t>(size);
  }
  if (geometry().volume) stream.write<std::uint64_t>(geometry().depth);
  tally_.save(stream);
  if (type_.plan->time_step) stream.write(tally_.clock());
  for (const Bursts& bursts : bursts_) bursts.save(stream);
}

void Lattice::load_clock(const StateStream& stream) {
  stream.expect(kLatticeStateFormat, "format");
  stream.expect(geometry().width, "width");
  stream.expect(geometry().height, "height");
  stream.expect(geometry().planes, "number of planes");
  stream.expect(geometry().cells_per_word, "number of cells in a word");
  stream.expect(type_.plan->totals.size(), "number of totals");
  if (geometry().volume) stream.expect(geometry().depth, "depth");
  Tally loaded = tally_;
  loaded.load(stream);
  const Clock clock = type_.plan->time_step ? stream.read<Clock>() : Clock{};
  std::vector<Bursts> loaded_bursts = bursts_;
  for (Bursts& bursts : loaded_bursts) bursts.load(stream);
  tally_ = loaded;
  bursts_ = std::move(loaded_bursts);
  set_clock(clock);
}

}  // namespace tessera::lattice
