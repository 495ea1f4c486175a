#include <QFileInfo>

#include "core/base/units.h"
#include "core/jobs/buffer_saving.h"
#include "core/report/phrases.h"
#include "ui/kit/controls.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/pictures.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/panes/buffers/buffer_chooser.h"
#include "ui/panes/buffers/chart_views.h"
#include "ui/panes/buffers/let_sliders.h"
#include "ui/panes/buffers/picture_saving.h"
#include "ui/panes/buffers/picture_view.h"
#include "ui/panes/buffers/table_view.h"
#include "ui/state/debugger.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {
namespace {

QString readingOf(const BufferSubject& subject, qint64 point, const BufferAnswer& answer) {
  const bool unwritten = (answer.marks.at(0) & Mark::Unwritten) != 0;
  // The marks are those of the whole struct.
  const bool structs = !subject.buffer.members.isEmpty();
  QString text = subject.nameOf(point) + (unwritten ? " was never written" : " = " + answer.got[0]);
  if (unwritten && structs) text = subject.nameOf(point) + ": the struct was not written in full";
  if (!subject.compared || answer.wanted.value(0).isEmpty()) return text;
  text += ", wanted " + answer.wanted[0];
  if (!unwritten && answer.got[0] != answer.wanted[0])
    text += ", difference " + answer.difference[0];
  if ((answer.marks.at(0) & Mark::Wrong) == 0) return text;
  return text + (structs ? ": the struct is wrong" : ": wrong");
}

/// What the shown variant left in a buffer, with the file's sliders beside it.
class BuffersPane : public QWidget, private WindowPart {
 public:
  explicit BuffersPane(Context& context) : WindowPart(context) {
    addCommands();
    setAccessibleName("Buffers");
    const BufferView::Asker asker = [this](const BufferQuery& query, const auto& done) {
      ask(query, done);
    };
    for (BufferView* each : std::initializer_list<BufferView*>{
             new TableView(asker), newPlotView(asker), newHistogramView(asker),
             new PictureView(asker, false), new PictureView(asker, true)}) {
      views_->addWidget(each);
      connect(each, &BufferView::pointedAt, this, &BuffersPane::probe);
      connect(each, &BufferView::described, this, &BuffersPane::describe);
      connect(each, &BufferView::clicked, this, [this] {
        if (pointed_)
          debugger_.findWriter(chooser_->subject().buffer,
                               *pointed_ * chooser_->subject().query.region.elementsPerPoint,
                               std::bind_front(&BuffersPane::describe, this));
      });
    }
    reading_->setContentsMargins(kGrid, 2, kGrid, 2);
    reading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    addButton(*chooser_->layout(), commands_.action("fitBuffer"));
    addMenuButton(*chooser_->layout(), "Save", formats_->actions());

    QWidget* contents = surface();
    QVBoxLayout* column = addColumn(*contents);
    column->addWidget(views_, 1);
    column->addWidget(reading_);
    states_->addWidget(contents);
    body_->setSpacing(1);
    body_->addWidget(states_, 1);
    body_->addWidget(sliders_);
    QVBoxLayout* layout = addColumn(*this);
    layout->addWidget(surface(chooser_));
    layout->addLayout(body_, 1);
    chooser_->hide();
    connect(states_, &QStackedWidget::currentChanged, this,
            [this] { chooser_->setHidden(states_->isEmpty()); });

    connect(chooser_, &BufferChooser::chosen, this, &BuffersPane::showSubject);
    connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this,
               &BuffersPane::followResult);
    connect(&shown_, &ShownResult::runChanged, this, &BuffersPane::followShowLines);
    connect(&compile_, &CurrentCompile::compiled, this, &BuffersPane::followResult);
    connect(&context.get<CurrentRun>(), &CurrentRun::activityChanged, this,
            &BuffersPane::followResult);
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    behind_ = true;
    QTimer::singleShot(0, this, &BuffersPane::refresh);
  }

  void resizeEvent(QResizeEvent* /*event*/) override {
    const bool tall = 2 * width() < 3 * height();
    body_->setDirection(tall ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
    sliders_->setBelow(tall);

    // Both lines are always there, so that the picture keeps still under the pointer.
    reading_->setWordWrap(tall);
    reading_->setFixedHeight((tall ? 2 : 1) * reading_->fontMetrics().lineSpacing() + kGrid / 2);
  }

 private:
  void addCommands() {
    commands_.section("View", 4, this)
        .add("fitBuffer", {"Fit the &Buffer to Its Pane", {}, "Fit", "Show the whole buffer"},
             [this] {
               view().resetZoom();
               view().refresh();
             });
    formats_ = commands_.section("Export", 3, this)
                   .addFormats("Buffer", {"npy", "csv", "png"}, [this](const QString& suffix) {
                     const QString path = chooseFileToWrite(
                         this, {.title = "Save the Buffer",
                                .name = chooser_->subject().buffer.name + '.' + suffix,
                                .filter = "*." + suffix,
                                .needsSuffix = true});
                     if (!path.isEmpty()) saveTo(path);
                   });
  }

  BufferView& view() const { return *static_cast<BufferView*>(views_->currentWidget()); }

  QString whyNothing(const VariantResult* variant) const {
    if (variant == nullptr)
      return "After a run, any buffer appears here as a table, a plot or a picture.";
    const RunResult& run = *document_->result();
    if (variant->verdict == Verdict::Timeout ||
        (variant->verdict == Verdict::Fault && !run.device.simulated))
      return "This variant did not run to its end, so it left no buffers to show.";
    if (run.buffers.isEmpty())
      return variant->failed() ? "The buffers could not be made." : "This file has no buffers.";
    return run.device.key() == compile_.device().key()
               ? QString()
               : "These buffers were on another device. Run the file again to see them.";
  }

  bool canAsk() const { return !lease_.busy() && !states_->isEmpty(); }

  void followShowLines() {
    const Document& document = shown_.document();
    if (!document.result() || document.result()->busy()) return;
    QStringList named;
    for (const ProgramStorage& storage : document.result()->request.program.storage) {
      if (storage.view) named.append(document.name() + storage.name + *storage.view);
    }
    const bool anyFault =
        std::ranges::any_of(document.result()->variants,
                            [](const VariantResult& variant) { return !variant.faults.isEmpty(); });
    if (!anyFault && std::exchange(named_, named) != named && !named.isEmpty())
      workbench_.offer("Buffers");
  }

  void followResult() {
    const VariantResult* variant = shown_.variant();
    if (std::exchange(document_, &shown_.document()) != &shown_.document()) {
      chooser_->forget();
      run_ = {};
      states_->setEmpty(true);
    }
    // The last picture stays while a run is under way, so that Live mode does not flicker.
    const bool waits = variant != nullptr && document_->result()->occupiesDevice();
    const QString nothing = waits ? QString() : whyNothing(variant);
    states_->setPlaceholder(waits ? "Running…" : nothing,
                            variant == nullptr ? commands_.action("run") : nullptr);
    if (!waits) states_->setEmpty(!nothing.isEmpty());
    if (!waits && nothing.isEmpty() &&
        (document_->result()->request.id != run_.request.id || variant->name != variant_)) {
      run_ = *document_->result();
      variant_ = variant->name;
      chooser_->offer(run_, *variant);
      behind_ = true;
    }
    // Stop drops questions unanswered.
    if (lease_.busy()) behind_ = true;
    refresh();
  }

  void refresh() {
    formats_->setEnabled(canAsk());
    commands_.action("fitBuffer")->setEnabled(canAsk());
    if (!isVisible()) return;
    if (behind_ && canAsk()) showSubject();
    if (!pointed_) describe({});
    // Later, because a slider may edit the text, of which others have yet to hear.
    QTimer::singleShot(0, sliders_, &LetSliders::refresh);
  }

  void showSubject() {
    behind_ = false;
    views_->setCurrentIndex(static_cast<int>(chooser_->view()));
    view().present(chooser_->subject());
    const std::optional<qint64> pointed = std::exchange(pointed_, std::nullopt);
    if (view().underMouse()) {
      probe(pointed);
    } else {
      describe({});
    }
  }

  void ask(const BufferQuery& query, const std::function<void(const BufferAnswer&)>& done) {
    behind_ = behind_ || !canAsk();
    if (!canAsk()) return;
    lease_.client().examine(
        BufferPurpose::View, run_, query,
        [this, done, asked = chooser_->subject().query](const Result<BufferAnswer>& answer) {
          if (asked != chooser_->subject().query) return;
          if (answer) {
            done(*answer);
          } else {
            describe(phrases::problem(answer.error()));
          }
        });
  }

  void probe(std::optional<qint64> point) {
    if (std::exchange(pointed_, point) == point) return;
    const BufferSubject subject = chooser_->subject();
    if (!point || !canAsk() || *point >= subject.points()) {
      describe({});
      return;
    }
    BufferQuery query = subject.about(BufferQuery::Form::Texts, 0, 0, 1, 1);
    query.region.first = *point;
    lease_.client().examine(BufferPurpose::Probe, run_, query,
                            [this, subject, point](const Result<BufferAnswer>& answer) {
                              if (answer && pointed_ == point)
                                describe(readingOf(subject, *point, *answer));
                            });
  }

  /// It stands under the picture until the pointer is on another element.
  void describe(const QString& text) {
    if (!document_ || states_->isEmpty()) return;
    const BufferInfo& buffer = chooser_->subject().buffer;
    QString usual =
        QString("%1 of %2")
            .arg(units::bytes(buffer.elements() * buffer.elementBytes),
                 buffer.components > 0
                     ? scalarName(buffer.scalar, buffer.elementBytes / buffer.components)
                     : "structs");
    usual += run_.variants.size() > 1 ? " after " + variant_ + '.' : ".";
    if (!document_->resultIsCurrent()) usual += " The text has changed since.";
    if (document_->resultIsCurrent() && run_.device.simulated)
      usual += " Click an element to see who wrote it.";
    reading_->setText(text.isEmpty() ? usual : text);
    reading_->setColour(text.isEmpty() ? Colour::Muted : Colour::Text);
  }

  /// The path's suffix says how: npy, csv or png.
  void saveTo(const QString& path) {
    const auto listener = [self = QPointer(this),
                           name = QFileInfo(path).fileName()](const Result<double>& share) {
      if (!self) return;
      if (share)
        self->workbench_.notify(*share < 1
                                    ? QString("Saving %1, %2…").arg(name, units::percent(*share))
                                    : "Saved " + name + '.');
      if (!share) self->workbench_.notify(phrases::problem(share.error()));
    };
    const BufferSubject& subject = chooser_->subject();
    const QString suffix = QFileInfo(path).suffix().toLower();
    const auto* picture = dynamic_cast<const PictureView*>(&view());
    if (suffix != "png") {
      BufferQuery query = subject.query;
      query.form = suffix == "csv" ? BufferQuery::Form::Csv : BufferQuery::Form::Npy;
      query.region = {
          .stride = subject.buffer.dimensions.size() > 1 ? subject.buffer.dimensions.last() : 1};
      saveBuffer(lease_.client(), run_, query, path, Blocking::Refused, listener);
    } else if (picture != nullptr && picture->colours() != nullptr) {
      savePicture(lease_.client(), run_, subject, *picture->colours(), path, listener);
    } else {
      listener(isVisible() ? writePicture(*views_, path).map([] { return 1.0; })
                           : usageProblem("Open the Buffers pane, and choose the view to save."));
    }
  }

  DeviceLease& lease_ = context_.get<DeviceLease>();
  const CurrentCompile& compile_ = context_.get<CurrentCompile>();
  const ShownResult& shown_ = context_.get<ShownResult>();
  Debugger& debugger_ = context_.get<Debugger>();
  QActionGroup* formats_ = nullptr;
  /// The picture and the sliders, under the bar.
  QBoxLayout* body_ = new QHBoxLayout;
  PlaceholderStack* states_ = new PlaceholderStack;
  BufferChooser* chooser_ = new BufferChooser;
  QStackedWidget* views_ = new QStackedWidget;
  PlainLabel* reading_ =
      named("Value under the pointer", new PlainLabel({}, Colour::Muted, TextSize::Small));
  LetSliders* sliders_ = new LetSliders(context_);
  /// The buffers that the last run's `show` lines named.
  QStringList named_;
  QPointer<const Document> document_;
  /// The run that is shown, and the name of its variant.
  RunResult run_;
  QString variant_;
  /// A question was dropped or not asked, so the view is behind.
  bool behind_ = false;
  std::optional<qint64> pointed_;
};

const Registration<BuffersPane> kBuffersPane(PaneInfo{
    .title = "&Buffers", .order = 40, .key = "Alt+4", .tall = true});

}  // namespace
}  // namespace kernelpad::ui
