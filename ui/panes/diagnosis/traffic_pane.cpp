#include "ui/kit/registry.h"
#include "ui/panes/diagnosis/diagnosis_pane.h"
#include "ui/panes/diagnosis/traffic_picture.h"

namespace kernelpad::ui {
namespace {

/// The shown variant's traffic, from the SMs to DRAM.
class TrafficPane : public DiagnosisPane {
 public:
  explicit TrafficPane(Context& context)
      : DiagnosisPane(context, "Traffic",
                      "After a run, this draws the bytes that go between the SMs, the caches and "
                      "the card's memory.") {
    auto* contents = new QWidget;
    QVBoxLayout* column = addColumn(*contents, {2 * kGrid, kGrid / 2, 2 * kGrid, kGrid}, kGrid);
    column->addWidget(picture_, 1);
    column->addWidget(key_);
    auto* scroller = named("Traffic and its key", new Scroller);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setWidget(contents);
    setBody(scroller);
  }

 protected:
  bool canPresent(const Diagnosis& diagnosis) const override {
    const Counts& total = diagnosis.metrics.total;
    return total[Counter::L1Throughput] ||
           (diagnosis.finished && (total.globalSectors() || total.sharedWavefronts()));
  }

  void present(const VariantResult& /*variant*/, const Diagnosis& diagnosis) override {
    picture_->present(diagnosis.metrics.total);
    key_->setText(diagnosis.metrics.simulated
                      ? "The simulator has no caches and no clock, so only a GPU's counters fill "
                        "in the dashes. A wavefront is one pass through shared memory's banks."
                      : "A bar shows how near a unit comes to its peak. A hit is data that the "
                        "cache already holds. A wavefront is one pass through shared memory's "
                        "banks.");
  }

 private:
  TrafficPicture* picture_ = new TrafficPicture;
  PlainLabel* key_ = paragraph(Colour::Muted, TextSize::Small);
};

const Registration<TrafficPane> kTrafficPane(PaneInfo{
    .title = "Tra&ffic", .order = 74, .tall = true});

}  // namespace
}  // namespace kernelpad::ui
