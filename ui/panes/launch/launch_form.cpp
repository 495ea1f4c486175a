#include <QApplication>
#include <QLineEdit>
#include <QPointer>

#include "core/source/directive_fields.h"
#include "ui/kit/commands.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {
namespace {

QStringList shapeOf(const QList<DirectiveRow>& rows) {
  QStringList shape;
  for (const DirectiveRow& row : rows) {
    for (const DirectiveField& field : row.fields)
      shape.append(QStringList{row.word, row.name, field.label}.join(' ').simplified());
  }
  return shape;
}

void fillControl(QWidget* control, const DirectiveField& field) {
  auto* box = qobject_cast<QComboBox*>(control);
  QLineEdit* edit = box != nullptr ? box->lineEdit() : static_cast<QLineEdit*>(control);
  if (edit->hasFocus() && edit->isModified()) return;
  if (box != nullptr) {
    box->clear();
    box->addItems(field.choices);
  } else if (edit->text() != field.text) {
    edit->setText(field.text);
    edit->setCursorPosition(0);
  }
}

/// The //> lines as controls. The text stays the only state: a control edits its part of a line.
class LaunchForm : public PlaceholderStack {
 public:
  explicit LaunchForm(Context& context) : documents_(context.get<Documents>()) {
    setPlaceholder("The file's //> lines appear here as controls. Run proposes some.",
                   context.get<Commands>().action("run"));
    refusal_->setContentsMargins(kGrid, kGrid / 2, kGrid, kGrid / 2);
    refusal_->hide();
    QWidget* form = surface();
    QVBoxLayout* layout = addColumn(*form);
    layout->addWidget(scroller_, 1);
    layout->addWidget(refusal_);
    addWidget(form);
    connectAll(&documents_, {&Documents::currentChanged, &Documents::compiled}, this,
               &LaunchForm::refresh);
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

  bool eventFilter(QObject* watched, QEvent* event) override {
    const QEvent::Type type = event->type();
    // The wheel scrolls the form, and never changes the file.
    if (type == QEvent::Wheel && controls_.contains(watched)) {
      event->ignore();
      return true;
    }
    // Run, Save and Close leave the focus where it is, and must still see what was typed.
    const bool clicksElsewhere =
        type == QEvent::MouseButtonPress && watched->isWidgetType() && watched != typedIn_;
    if (typedIn_ && (clicksElsewhere || type == QEvent::Shortcut || type == QEvent::Close)) {
      QApplication::instance()->removeEventFilter(this);
      emit std::exchange(typedIn_, nullptr)->editingFinished();
    }
    return false;
  }

 private:
  void refresh() {
    const Document* document = &documents_.current();
    // It waits for the compile, so that a large file is not read for every key.
    if (!isVisible() || (document == document_ && !document->compilationIsCurrent())) return;
    if (document != document_ || document->revision() != revision_) read(*document);
  }

  void read(const Document& document) {
    const bool other = std::exchange(document_, &document) != &document;
    revision_ = document.revision();
    rows_ = directiveRowsOf({document.name(), document.utf8()});
    if (std::exchange(shape_, shapeOf(rows_)) != shape_ || other) rebuild();
    auto control = controls_.begin();
    for (const DirectiveRow& row : std::as_const(rows_)) {
      for (const DirectiveField& field : row.fields) fillControl(*control++, field);
    }
    refusal_->hide();
    setEmpty(rows_.isEmpty());
  }

  void rebuild() {
    for (QWidget* control : std::exchange(controls_, {})) {
      for (QLineEdit* edit : control->findChildren<QLineEdit*>()) edit->disconnect(this);
      control->disconnect(this);
    }
    // One of them may be what called this.
    if (QWidget* old = scroller_->takeWidget()) old->deleteLater();
    QWidget* contents = surface();
    auto* grid = new QGridLayout(contents);
    grid->setContentsMargins(kGrid, kGrid, kGrid, kGrid);
    grid->setHorizontalSpacing(kGrid);
    grid->setVerticalSpacing(kGrid / 2);
    for (int row = 0; row < rows_.size(); ++row) {
      grid->addWidget(new PlainLabel(rows_[row].word, Colour::Directive), row, 0);
      grid->addWidget(new PlainLabel(rows_[row].name, Colour::Text, TextSize::Body, true), row, 1);
      auto* lines = new QVBoxLayout;
      auto* fields = new QHBoxLayout;
      lines->addLayout(fields);
      fields->setSpacing(kGrid);
      for (const DirectiveField& field : std::as_const(rows_[row].fields)) {
        const bool labelled = fields->count() > 0;
        if (field.label == "arguments") {  // they need a line of their own
          fields = new QHBoxLayout;
          fields->setSpacing(kGrid);
          lines->addSpacing(kGrid / 2);
          lines->addLayout(fields);
        }
        if (labelled)
          fields->addWidget(new PlainLabel(field.label, Colour::Muted, TextSize::Small));
        controls_.append(controlFor(row, &field - rows_[row].fields.constData()));
        controls_.last()->setAccessibleName(shape_[controls_.size() - 1]);
        fields->addWidget(controls_.last(),
                          static_cast<int>(std::clamp<qsizetype>(field.text.size(), 6, 30)));
      }
      grid->addLayout(lines, row, 2);
    }
    grid->setColumnStretch(2, 1);
    grid->setRowStretch(static_cast<int>(rows_.size()), 1);
    scroller_->setWidget(contents);
  }

  QWidget* controlFor(qsizetype row, qsizetype index) {
    const DirectiveField& field = rows_[row].fields[index];
    auto* edit = new QLineEdit;
    QWidget* control = edit;
    if (!field.choices.isEmpty()) {
      auto* box = new QComboBox;
      box->setLineEdit(edit);
      box->setInsertPolicy(QComboBox::NoInsert);
      box->setCompleter(nullptr);
      box->setFocusPolicy(Qt::StrongFocus);
      box->installEventFilter(this);
      connect(box, &QComboBox::textActivated, this,
              [this, row, index](const QString& value) { commit(row, index, value); });
      control = box;
    }
    control->setFont(codeFont());
    control->setMinimumWidth(9 * kGrid);
    if (!field.lead.isEmpty())
      edit->setPlaceholderText(field.label == "value" ? "poisoned" : "default");
    connect(edit, &QLineEdit::textEdited, this, [this, edit] {
      typedIn_ = edit;
      QApplication::instance()->installEventFilter(this);
    });
    connect(edit, &QLineEdit::editingFinished, this, [this, edit, row, index] {
      if (!edit->isModified()) return;
      edit->setModified(false);
      commit(row, index, edit->text());
    });
    return control;
  }

  void commit(qsizetype row, qsizetype index, const QString& value) {
    Document* document = &documents_.current();
    if (document != document_) return;
    // The text may have been edited since the controls were filled.
    const SourceFile file(document->name(), document->utf8());
    const QList<DirectiveRow> rows = directiveRowsOf(file);
    if (shapeOf(rows) != shape_ || rows[row].fields[index].text == value) return;
    const Result<Replacement> edit = editFor(file, rows[row].fields[index], value);
    if (!edit) {
      refusal_->present(edit.error().message);
      return;
    }
    document->apply({*edit});
    read(*document);
  }

  const Documents& documents_;
  QScrollArea* scroller_ = new Scroller(Qt::NoFocus);
  PlainLabel* refusal_ = named("Refused value", paragraph(Colour::Bad));
  /// What the rows were read from.
  QPointer<const Document> document_;
  int revision_ = -1;
  QList<DirectiveRow> rows_;
  /// The words, names and labels that the controls were built for.
  QStringList shape_;
  /// For each field of each row, in order.
  QList<QWidget*> controls_;
  /// It has a value that is not yet in the text.
  QPointer<QLineEdit> typedIn_;
};

const Registration<LaunchForm> kLaunchForm(PaneInfo{
    .title = "&Launch", .order = 30, .key = "Alt+3"});

}  // namespace
}  // namespace kernelpad::ui
