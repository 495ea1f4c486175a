
#include <QPointer>

#include "core/assembly/opcodes.h"
#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/wrapping_bar.h"
#include "ui/panes/assembly/listing_view.h"
#include "ui/state/current_compile.h"
#include "ui/state/current_diagnosis.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {
namespace {

/// The first entries of the baseline chooser. Targets follow them.
constexpr int kNoBaseline = 0;
constexpr int kPrevious = 1;

QString mixText(const Listing& listing, AssemblyLanguage language) {
  QStringList parts;
  int total = 0;
  for (const auto& [group, count] : mixOf(listing, language)) {
    parts.append(QString(group + ' ' + units::count(count)).replace(' ', QChar::Nbsp));
    total += count;
  }
  return units::counted(total, "instruction") + " as written: " + parts.join(" · ");
}

bool hasSameCode(const QList<Listing>& a, const QList<Listing>& b) {
  return std::ranges::equal(a, b, [](const Listing& x, const Listing& y) {
    return std::ranges::equal(x.lines, y.lines, {}, &AssemblyLine::text, &AssemblyLine::text);
  });
}

/// How far the line is from the nearest that the listing has code of.
int distanceTo(int line, const Listing& listing) {
  int nearest = INT_MAX;
  for (const AssemblyLine& each : listing.lines) {
    if (each.sourceLine) nearest = std::min(nearest, std::abs(*each.sourceLine - line));
  }
  return nearest;
}

/// The PTX or SASS of the kernel at the caret. It compiles only while it is shown, and in a worker
/// of its own, so that typing never waits for nvdisasm.
class AssemblyPane : public QWidget {
 public:
  explicit AssemblyPane(Context& context)
      : compile_(context.get<CurrentCompile>()), diagnosis_(context.get<CurrentDiagnosis>()) {
    QVBoxLayout* column = addColumn(*this);
    auto* bar = new WrappingBar(*column);
    column->addWidget(separator(Qt::Horizontal));
    language_ = addChooser(*bar, "Assembly language",
                           "PTX is the compiler's portable code, and SASS what the GPU runs");
    language_->addItems({"PTX", "SASS"});
    function_ = addChooser(*bar, "Function", "It follows the caret");
    target_ = addChooser(*bar, "Assembly target", "What this listing is compiled for");
    baseline_ = addChooser(*bar, "Compare with",
                           "Shows what differs, apart from the numbers of registers and labels");

    function_->setMaximumWidth(20 * kGrid);

    body_->addWidget(view_);
    mix_->setContentsMargins(kGrid, kGrid / 2, kGrid, kGrid / 2);
    column->addWidget(body_, 1);
    heatKey_->setContentsMargins(kGrid, kGrid / 2, kGrid, 0);
    heatKey_->hide();
    addWidgets(*column, {heatKey_, mix_});

    for (const QComboBox* box : {language_, target_})
      connect(box, &QComboBox::activated, this, &AssemblyPane::restart);
    connect(baseline_, &QComboBox::activated, this, [this](int index) {
      other_.reset();
      if (index > kPrevious) asked_ = -1;
      present();
      refresh();
    });
    connect(function_, &QComboBox::activated, this, &AssemblyPane::present);
    connect(view_, &ListingView::sourceLineChosen, this,
            [this](int line) { compile_.document().moveCaretTo({line}); });
    connectAll(&compile_,
               {&CurrentCompile::outdated, &CurrentCompile::compiled, &CurrentCompile::caretMoved},
               this, &AssemblyPane::refresh);
    connect(&diagnosis_, &CurrentDiagnosis::changed, this, &AssemblyPane::showHeat);
    const auto* hardware = &context.get<Hardware>();
    connect(hardware, &Hardware::surveyed, this,
            [this, hardware] { listTargets(hardware->targets()); });
    listTargets({});
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

  void hideEvent(QHideEvent* /*event*/) override {
    diagnosis_.setWanted(this, false);
    compiler_.stop();
    if (answered_ != asked_ || (baseline_->currentIndex() > kPrevious && !other_)) asked_ = -1;
  }

 private:
  struct Build {
    QString target;
    QList<Listing> listings;
    /// Why there are none.
    QString failure;
  };

  AssemblyLanguage language() const {
    return static_cast<AssemblyLanguage>(language_->currentIndex());
  }

  void listTargets(const QStringList& targets) {
    if (target_->count() == targets.size() + 1) return;
    target_->clear();
    target_->addItem("Same target");
    baseline_->clear();
    baseline_->addItems({"No diff", "vs. previous"});
    for (const QString& target : targets) {
      target_->addItem(target, target);
      baseline_->addItem("vs. " + target, target);
    }
  }

  void restart() {
    shown_ = previous_ = other_ = std::nullopt;
    failure_.clear();
    asked_ = answered_ = -1;
    document_ = &compile_.document();
    present();
    refresh();
  }

  void refresh() {
    const Document* document = &compile_.document();
    if (!isVisible()) return;
    if (document != document_) {
      restart();
      return;
    }
    if (asked_ != compile_.generation() && document->compilationIsCurrent()) {
      asked_ = compile_.generation();
      compile(target_->currentData().toString(), [this](const Build& build) { take(build); });
    }
    followCaret();
    const bool stale = answered_ != compile_.generation() || !failure_.isEmpty();
    view_->present(lines_, language(), stale);
    view_->markSourceLine(stale ? 0 : caretLine_);
    diagnosis_.setWanted(this, language() == AssemblyLanguage::Sass &&
                                   target_->currentIndex() == 0 && !compile_.device().simulated);
  }

  /// The listing, if it is the SASS that gave the result; else null.
  const Listing* listingAsRun() const {
    const Document& document = compile_.document();
    const bool asRun = shown_ && language() == AssemblyLanguage::Sass && failure_.isEmpty() &&
                       answered_ == compile_.generation() && document.resultIsCurrent() &&
                       shown_->target == document.resultText().compilation.target;
    return asRun ? &shown_->listings[function_->currentIndex()] : nullptr;
  }

  /// It is the shown variant's if that launches the kernel, and else that of the first that does.
  void showHeat() {
    if (!isVisible()) return;
    const Listing* listing = listingAsRun();
    const std::optional<RunResult>& result = compile_.document().result();
    QList<VariantResult> variants;
    if (listing != nullptr && result) variants = QList{*diagnosis_.variant()} + result->variants;
    QMap<qint64, Heat> heat;
    QString key;
    for (const VariantResult& variant : std::as_const(variants)) {
      if (variant.diagnosis) heat = heatOfInstructions(*variant.diagnosis, *listing);
      if (heat.isEmpty()) continue;
      key = QString("Bars show warps' time%1. Hover for the reasons.")
                .arg(variant.name == "default" ? QString() : " in " + variant.name);
      break;
    }
    view_->setHeat(heat);
    heatKey_->present(heat.isEmpty() || heat.first().share ? key : QString());
  }

  void compile(const QString& target, const std::function<void(const Build&)>& done) {
    const AssemblyLanguage wanted = language();
    CompileRequest request = compile_.request(CompileGoal::Kernels);
    if (!target.isEmpty()) request.target = target;
    const auto isWanted = [this, asked = asked_] {
      return asked == asked_ && asked == compile_.generation();
    };
    const auto take = [done, wanted, isWanted, name = request.name](
                          const Compilation& compilation, const Result<QByteArray>& text) {
      if (!isWanted()) return;
      const auto read = wanted == AssemblyLanguage::Sass ? readSass : readPtx;
      Build build{compilation.target, read(text.value_or(QByteArray()), name)};
      const auto error = std::ranges::find(compilation.diagnostics, Diagnostic::Severity::Error,
                                           &Diagnostic::severity);
      if (compilation.problem || !text) {
        build.failure = phrases::problem(text ? *compilation.problem : text.error());
      } else if (error != compilation.diagnostics.end()) {
        build.failure = "It does not compile: " + error->message;
      } else if (build.listings.isEmpty()) {
        build.failure = compilation.kernels.isEmpty()
                            ? "The file has no kernel."
                            : "A template has no code until a launch instantiates it.";
      }
      done(build);
    };
    compiler_.compile(request, [this, wanted, isWanted, take](const Compilation& compilation) {
      if (wanted == AssemblyLanguage::Sass && compilation.ok() && isWanted()) {
        compiler_.disassemble(compilation, true, std::bind_front(take, compilation));
      } else {
        take(compilation, wanted == AssemblyLanguage::Ptx ? compilation.ptx : QByteArray());
      }
    });
  }

  void take(const Build& build) {
    answered_ = asked_;
    failure_ = build.failure;
    other_.reset();
    if (failure_.isEmpty()) {
      if (shown_ && !hasSameCode(shown_->listings, build.listings)) previous_ = shown_;
      shown_ = build;
      const QString chosen = function_->currentText();
      function_->clear();
      for (const Listing& listing : build.listings) function_->addItem(listing.name);
      function_->setCurrentIndex(std::max(0, function_->findText(chosen)));
      if (function_->currentText() != chosen) caretLine_ = 0;
    }
    if (failure_.isEmpty() && baseline_->currentIndex() > kPrevious) {
      compile(baseline_->currentData().toString(), [this](const Build& other) {
        other_ = other;
        present();
      });
    }
    present();
  }

  void followCaret() {
    const int line = document_->caret().line;
    if (std::exchange(caretLine_, line) == line || !shown_ || view_->hasFocus()) return;
    const QList<Listing>& listings = shown_->listings;
    const auto nearest = std::ranges::min_element(listings, {}, [&](const Listing& listing) {
      return std::tuple(distanceTo(line, listing), &listing != &listings[function_->currentIndex()],
                        !listing.kernel);
    });
    const auto index = static_cast<int>(nearest - listings.begin());
    if (index == function_->currentIndex()) return;
    function_->setCurrentIndex(index);
    present();
  }

  QString compareWithBaseline(const Listing& listing) {
    if (baseline_->currentIndex() == kNoBaseline) return {};
    const bool previous = baseline_->currentIndex() == kPrevious;
    const std::optional<Build>& baseline = previous ? previous_ : other_;
    if (!baseline)
      return previous ? "No edit has changed the code yet."
                      : "Compiling for " + baseline_->currentData().toString() + "…";
    const QString name = previous ? "the previous compile" : baseline_->currentData().toString();
    if (!baseline->failure.isEmpty()) return "For " + name + ": " + baseline->failure;
    // Overloads share a name, and keep their order.
    QList<Listing> overloads = baseline->listings;
    overloads.removeIf([&](const Listing& each) { return each.name != listing.name; });
    const qsizetype rank = std::ranges::count(shown_->listings.first(function_->currentIndex()),
                                              listing.name, &Listing::name);
    if (rank >= overloads.size()) return "This function is not in " + name + '.';
    const auto compared = compare(overloads[rank].lines, listing.lines);
    if (!compared)
      return "More than " + units::count(kMostChangedLines) + " lines differ from " + name + '.';
    lines_ = *compared;
    const auto count = [&](ComparedLine::Change change) {
      return std::ranges::count(lines_, change, &ComparedLine::change);
    };
    return QString("%1 added and %2 removed against %3.")
        .arg(units::counted(count(ComparedLine::Change::Added), "line"),
             units::count(count(ComparedLine::Change::Removed)), name);
  }

  void present() {
    body_->setEmpty(!shown_);
    function_->setVisible(shown_.has_value());
    body_->setPlaceholder(failure_.isEmpty() ? "Compiling…" : failure_);
    lines_.clear();
    QStringList sentences;
    if (shown_) {
      const Listing& listing = shown_->listings[function_->currentIndex()];
      for (const AssemblyLine& line : listing.lines) lines_.append({line});
      sentences = {
          failure_.isEmpty() ? compareWithBaseline(listing) : "This is older code. " + failure_,
          mixText(listing, language())};
      sentences.removeAll(QString());
      if (target_->currentIndex() == 0) target_->setItemText(0, "Same (" + shown_->target + ')');
    }
    mix_->present(sentences.join('\n'));
    if (shown_) refresh();
    showHeat();
  }

  const CurrentCompile& compile_;
  CurrentDiagnosis& diagnosis_;
  QComboBox* language_;
  QComboBox* function_;
  QComboBox* target_;
  QComboBox* baseline_;
  PlaceholderStack* body_ = new PlaceholderStack;
  ListingView* view_ = new ListingView;
  PlainLabel* mix_ = named("Instruction mix", paragraph(Colour::Muted, TextSize::Small));
  PlainLabel* heatKey_ = named("Key to the heat", paragraph(Colour::Muted, TextSize::Small));
  CompileClient compiler_;
  /// The generation when the compile was asked for and when it was answered.
  int asked_ = -1;
  int answered_ = -1;
  QPointer<const Document> document_;
  std::optional<Build> shown_;
  /// The last that differed from `shown_`, and that of the target to compare with.
  std::optional<Build> previous_;
  std::optional<Build> other_;
  QString failure_;
  QList<ComparedLine> lines_;
  int caretLine_ = 0;
};

const Registration<AssemblyPane> kAssemblyPane(PaneInfo{
    .title = "&Assembly", .order = 80, .key = "Alt+8", .tall = true});

}  // namespace
}  // namespace kernelpad::ui
