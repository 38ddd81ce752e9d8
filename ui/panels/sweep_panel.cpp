#include "ui/panels/sweep_panel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/names.hpp"
#include "host/catalog/model/values.hpp"
#include "host/formats/text/words.hpp"
#include "ui/panels/form_rows.hpp"
#include "ui/state/numbers.hpp"
#include "ui/state/slider_scale.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/report.hpp"

namespace tessera::ui {
namespace {

constexpr size_t most_curves = 8;
constexpr uint64_t most_dotted_runs = 1500;

void draw_parameter_choice(Desk& desk) {
  const Session& session = *desk.session();
  const std::vector<host::Parameter>& parameters = session.model().parameters;
  std::vector<std::string> names;
  for (const host::Parameter& parameter : parameters) {
    if (parameter.is_number()) names.push_back(parameter.name);
  }
  const float width = begin_row({.text = "Vary"}).control_width;
  const auto chosen =
      dropdown("sweep.parameter", names,
               desk.sweep_wish ? desk.sweep_wish->parameter.name : "Choose…", width);
  if (!chosen) return;
  const size_t index = *host::index_of(parameters, names[*chosen]);
  propose_sweep(desk, parameters[index], number_in(parameters[index], session.form().shown(index)));
}

void draw_form(Desk& desk) {
  SweepWish& wish = *desk.sweep_wish;
  const auto number = [](const char* text, const char* help, double value) {
    const float width = begin_row({.text = text, .help = help}).control_width;
    return number_field("sweep." + host::lower_case(text), value, width).value_or(value);
  };
  const auto count = [&](const char* text, const char* help, uint64_t& value, double most) {
    value = std::llround(std::clamp(number(text, help, static_cast<double>(value)), 1.0, most));
  };
  wish.from = number("From", "the first value", wish.from);
  wish.to = number("To", "the last value", wish.to);
  count("Points", "how many values", wish.points, 1e4);
  begin_row({.text = "Even ratios", .help = "in place of even steps"});
  wish.logarithmic ^= checkbox("sweep.log", wish.logarithmic);
  count("Replicas", "runs at each value, whose spread gives the error bars", wish.replicas, 1e4);
  count("Steps", "of each run; the observables are those at its end", wish.steps, 1e15);
  const float width = begin_row({.text = "Folder", .help = wish.folder.string()}).control_width;
  const std::string typed = text_field("sweep.folder", wish.folder.filename(), width).value_or("");
  if (!host::trim(typed).empty()) wish.folder = host::typed_path(typed, wish.folder.parent_path());
  paragraph("The results go to " + wish.folder.string() + ", as from `tessera sweep`.", colors::dim,
            Font::small);
  gap(4);
  const bool cancelled = button("sweep.cancel", "Cancel", Look::plain, px(80));
  ImGui::SameLine();
  const bool started =
      button("sweep.start", "Start " + host::counted(wish.points * wish.replicas, "run"),
             Look::primary, ImGui::GetContentRegionAvail().x);
  if (started && !desk.workbench.start_sweep(wish)) return;
  if (started || cancelled) desk.sweep_wish.reset();
}

struct Hit {
  const SweepPoint* point = nullptr;
  uint64_t run = 0;
  double value = 0;
  float distance = px(22);
};

// Of a point's runs, the one nearest to the pointer.
void look_for_hit(const Plot& plot, const SweepPoint& point, Hit& hit) {
  const auto distance_to = [&](double value) {
    const ImVec2 offset = plot.place(point.x, value) - ImGui::GetMousePos();
    return std::hypot(offset.x, offset.y);
  };
  const auto& nearest = *std::ranges::min_element(
      point.runs, {}, [&](const auto& run) { return distance_to(run.second); });
  const float distance = std::min(distance_to(point.mean), distance_to(nearest.second));
  if (distance < hit.distance) hit = {&point, nearest.first, nearest.second, distance};
}

bool has_even_ratios(const std::vector<double>& numbers) {
  if (numbers.size() < 3 || std::ranges::min(numbers) <= 0) return false;
  const double ratio = numbers[1] / numbers[0];
  return std::abs(numbers.back() / numbers[numbers.size() - 2] / ratio - 1) < 0.01 &&
         std::ranges::max(numbers) > 5 * std::ranges::min(numbers);
}

}  // namespace

void propose_sweep(Desk& desk, const host::Parameter& parameter, double value) {
  const Session& session = *desk.session();
  const std::optional<uint64_t> steps = session.spec().steps;
  desk.sweep_wish =
      usual_sweep(session.model(), parameter, value,
                  steps && steps != host::until_finished ? *steps : session.model().default_steps);
  desk.right_tab = RightTab::sweep;
}

void SweepPanel::follow(Desk& desk) {
  if (desk.workbench.sweep() == board_) return;
  *this = {};
  board_ = desk.workbench.sweep();
  desk.right_tab = RightTab::sweep;
  const std::vector<SweepKey>& keys = board_->keys();
  key_ =
      std::ranges::max_element(keys, {}, [](const SweepKey& key) { return key.numbers.size(); }) -
      keys.begin();
}

void SweepPanel::draw(Desk& desk, Box box) {
  panel("sweep", box, {px(14), px(8)}, colors::panel, [&] {
    if (desk.session() == nullptr) desk.sweep_wish.reset();
    if (board_ && !desk.sweep_wish) {
      draw_progress(desk);
      if (!board_->quantities().empty()) {
        draw_choices();
        draw_curves(desk, std::clamp(ImGui::GetContentRegionAvail().y - px(150), px(140),
                                     box.width() * 1.1F));
      } else if (board_->is_running()) {
        paragraph(
            "The curve begins when the first run ends. Fewer steps or a smaller grid bring it "
            "sooner.",
            colors::dim);
      }
      if (desk.session() == nullptr || board_->is_running()) return;
      section("Another sweep");
    } else if (!desk.sweep_wish) {
      paragraph(
          "A sweep runs the model for many values of a parameter, and plots what each run ends "
          "with.",
          colors::dim);
    }
    if (desk.session() != nullptr) draw_parameter_choice(desk);
    if (desk.sweep_wish) draw_form(desk);
  });
}

void SweepPanel::draw_progress(Desk& desk) {
  const SweepBoard& board = *board_;
  const std::string progress =
      fmt::format("{} of {} runs", grouped(board.ended()), grouped(board.runs()));
  label(elided(board.folder().filename(), ImGui::GetContentRegionAvail().x - px(76)), colors::text);
  tooltip(board.folder());
  if (!board.is_complete()) {
    align_right(px(68));
    if (board.is_running()) {
      if (button("sweep.stop", "Stop", Look::plain, px(68))) desk.workbench.stop_sweep();
    } else if (button("sweep.go on", "Go on", Look::primary, px(68))) {
      desk.workbench.go_on_sweeping();
    }
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, px(4)});
    const Box bar = last_item();
    ImGui::GetWindowDrawList()->AddRectFilled(bar.min, bar.max, colors::hovered, px(2));
    ImGui::GetWindowDrawList()->AddRectFilled(
        bar.min, bar.at(1.0 * board.ended() / board.runs(), 1), colors::accent, px(2));
  }
  const bool is_unread = !board.is_complete() && !board.is_running() && board.ended() == 0;
  paragraph(is_unread
                ? "This sweep has not ended. Go on shows the runs that it has, and does the rest."
                : fmt::format("{}: {}, {} at each point", board.spec().model, progress,
                              grouped(board.replicas())),
            colors::dim, Font::small);
  show_refusal("sweep", board.trouble());
  report::value("sweep", progress + (board.is_complete()  ? ", complete"
                                     : board.is_running() ? ", running"
                                                          : ", stopped"));
}

void SweepPanel::draw_choices() {
  std::vector<std::string> quantities = board_->quantities();
  std::erase_if(quantities, [](const std::string& name) { return name.ends_with("_stderr"); });
  if (quantities.empty()) quantities = board_->quantities();
  if (std::ranges::count(quantities, quantity_) == 0) {
    const std::vector<std::string>& plotted = board_->spec().sweep.figure.plot;
    const auto first = std::ranges::find_first_of(quantities, plotted);
    quantity_ = first != quantities.end() ? *first : quantities.front();
  }
  const std::vector<std::string> keys = host::names_of(board_->keys());
  const float width = (ImGui::GetContentRegionAvail().x - text_width("against") - px(16)) / 2;
  if (const auto chosen = dropdown("sweep.quantity", quantities, quantity_, width))
    quantity_ = quantities[*chosen];
  ImGui::SameLine();
  label("against");
  ImGui::SameLine();
  key_ = dropdown("sweep.key", keys, keys[key_], width).value_or(key_);
  plot_heading("sweep", "MEAN ± STANDARD ERROR", {{"Log", "Logarithmic scale", &logarithmic_}});
}

void SweepPanel::draw_curves(Desk& desk, float height) {
  const SweepBoard& board = *board_;
  if (const std::tuple wanted(board.ended(), key_, quantity_);
      std::exchange(curves_for_, wanted) != wanted)
    curves_ = board.curves(
        key_, std::ranges::find(board.quantities(), quantity_) - board.quantities().begin());
  const auto curves = std::span(curves_).first(std::min(curves_.size(), most_curves));
  const SweepKey& key = board.keys()[key_];
  const bool has_dots = board.replicas() > 1 && board.runs() <= most_dotted_runs;
  Axis x(has_even_ratios(key.numbers));
  Axis y(logarithmic_);
  for (const double number :
       key.numbers.empty() ? std::vector{-0.4, key.values.size() - 0.6} : key.numbers)
    x.include(number);
  for (const SweepCurve& curve : curves) {
    for (const SweepPoint& point : curve.points) {
      for (const double value : {point.mean, point.mean - point.error, point.mean + point.error})
        y.include(value);
      for (size_t run = 0; has_dots && run < point.runs.size(); ++run)
        y.include(point.runs[run].second);
    }
  }
  x.finish(0.05);
  y.finish(0.06);

  Hit hit;
  {
    Plot plot("sweep", height, x, y,
              {.names = key.numbers.empty() ? key.values : std::vector<std::string>()});
    for (size_t index = 0; index < curves.size(); ++index) {
      const ImU32 color = curve_color(index);
      for (const SweepPoint& point : curves[index].points) plot.add_point(point.x, point.mean);
      plot.draw_curve(key.numbers.empty() ? colors::none : faded(color, 170), false);
      for (const SweepPoint& point : curves[index].points) {
        for (const auto& [run, value] : point.runs) {
          if (has_dots) plot.draw_dot(point.x, value, faded(color, 80), px(2));
          if (run == opened_) plot.draw_dot(point.x, value, faded(colors::warning, 130), px(7));
        }
        plot.draw_error_bar(point.x, point.mean - point.error, point.mean + point.error, color);
        plot.draw_dot(point.x, point.mean, color);
        if (plot.hovered_x()) look_for_hit(plot, point, hit);
        if (!report::is_wanted()) continue;
        const std::string name =
            fmt::format("sweep.point.{}.{}", index, host::format_number(point.x));
        report::box(name, {plot.place(point.x, point.mean), plot.place(point.x, point.mean)});
        report::value(name, fmt::format("{} {}", point.mean, point.error));
      }
    }
    if (hit.point != nullptr) plot.draw_dot(hit.point->x, hit.value, colors::text);
  }
  for (size_t index = 0; curves_.size() > 1 && index < curves.size(); ++index)
    paragraph(curves[index].label, curve_color(index), Font::small);
  if (curves_.size() > curves.size())
    paragraph(fmt::format("{} more curves are left out; summary.csv has them all.",
                          curves_.size() - curves.size()),
              colors::warning, Font::small);
  paragraph("Click a point to open that run.", colors::faint, Font::small);
  if (hit.point == nullptr) return;
  const std::string error =
      std::isnan(hit.point->error) ? "" : " ± " + readable(hit.point->error, 2);
  show_readouts(
      {{"mean of " + grouped(hit.point->runs.size()), readable(hit.point->mean, 4) + error},
       {board.label_of(hit.run), readable(hit.value, 4)}});
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
    desk.workbench.open_swept_run(*(opened_ = hit.run));
}

}  // namespace tessera::ui
