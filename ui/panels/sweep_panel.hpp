#pragma once

#include "ui/panels/desk.hpp"
#include "ui/widgets/box.hpp"

namespace tessera::ui {

/// Opens the form for a sweep over this number.
void propose_sweep(Desk& desk, const host::Parameter& parameter, double value);

/// The form for a sweep, and then its curves.
class SweepPanel {
 public:
  /// Brings a new sweep to the front.
  void follow(Desk& desk);
  void draw(Desk& desk, Box box);

 private:
  void draw_progress(Desk& desk);
  void draw_choices();
  void draw_curves(Desk& desk, float height);

  std::shared_ptr<SweepBoard> board_;
  size_t key_ = 0;
  std::string quantity_;
  bool logarithmic_ = false;
  std::optional<uint64_t> opened_;  ///< the run that was last clicked
  std::vector<SweepCurve> curves_;
  std::tuple<uint64_t, size_t, std::string> curves_for_;
};

}  // namespace tessera::ui
