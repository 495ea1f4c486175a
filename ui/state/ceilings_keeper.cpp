#include "ui/state/ceilings_keeper.h"

#include "core/storage/ceilings_store.h"

namespace kernelpad::ui {

CeilingsKeeper::CeilingsKeeper() {
  idle_.setSingleShot(true);
  idle_.setInterval(1000);
  idle_.callOnTimeout(this, [this] {
    client_.measure(wanted_, [this](const Result<Ceilings>& figures) {
      if (client_.busy()) return;
      if (figures) known_[wanted_.uuid] = *figures;
      if (!figures) failed_.insert(wanted_.uuid);
      emit changed();
    });
  });
}

void CeilingsKeeper::provideFor(const RunResult& run) {
  if (run.device.simulated) return;
  wanted_ = run.device;
  known_[wanted_.uuid] = rememberedCeilings(wanted_);
  if (!of(wanted_) && run.wantsCeilings() && !failed_.contains(wanted_.uuid)) idle_.start();
}

void CeilingsKeeper::giveWay() {
  idle_.stop();
  client_.giveWay();
}

}  // namespace kernelpad::ui
