#include "ui/shell/settings_dialog.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>

#include "ui/kit/controls.h"
#include "ui/kit/preferences.h"
#include "ui/state/include_folders.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::ui {
namespace {

template <class T>
auto setterOf(T PreferenceValues::* member) {
  return [member](const T& value) {
    PreferenceValues values = preferences();
    values.*member = value;
    Preferences::instance().set(values);
  };
}

QSpinBox* numberFor(int PreferenceValues::* member, int least, int most, const QString& unit) {
  auto* box = new QSpinBox;
  box->setRange(least, most);
  box->setSuffix(unit);
  box->setValue(preferences().*member);
  QObject::connect(box, &QSpinBox::valueChanged, setterOf(member));
  return box;
}

QCheckBox* switchFor(bool PreferenceValues::* member, const QString& text) {
  auto* box = new QCheckBox(text);
  box->setChecked(preferences().*member);
  QObject::connect(box, &QCheckBox::toggled, setterOf(member));
  return box;
}

void addTrustedFolders(QFormLayout& form) {
  auto* list = new QListWidget;
  list->setAccessibleName("Trusted folders");
  list->setFixedHeight(9 * kGrid);
  list->setTextElideMode(Qt::ElideMiddle);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* withdraw = new QPushButton("&Withdraw Trust");
  withdraw->setAccessibleName("Withdraw trust");
  withdraw->setAutoDefault(false);
  const auto refresh = [list, withdraw] {
    list->clear();
    list->addItems(TrustedFolders::paths());
    list->setCurrentRow(0);
    withdraw->setEnabled(list->count() > 0);
  };
  refresh();
  QObject::connect(&TrustedFolders::instance(), &TrustedFolders::changed, list, refresh);
  QObject::connect(withdraw, &QPushButton::clicked, list, [list] {
    if (list->currentItem() != nullptr)
      TrustedFolders::instance().withdraw(list->currentItem()->text());
  });
  PlainLabel* meaning = paragraph(Colour::Muted);
  meaning->present("Their files may run host code.");
  auto* below = new QHBoxLayout;
  below->addWidget(meaning, 1);
  below->addWidget(withdraw);
  form.addRow("T&rusted folders", list);
  form.addRow("", below);
}

}  // namespace

SettingsDialog::SettingsDialog(const QActionGroup& themes, QWidget* parent) : QDialog(parent) {
  setWindowTitle("Settings");
  setAttribute(Qt::WA_DeleteOnClose);
  auto* theme = new QComboBox;
  offerChoices(*theme, themes);

  auto* folders = new QPlainTextEdit(IncludeFolders::instance().paths().join('\n'));
  folders->setPlaceholderText("One on each line");
  folders->setTabChangesFocus(true);
  folders->setFixedHeight(12 * kGrid);
  auto* missing = paragraph(Colour::Warning);
  missing->hide();
  connect(folders, &QPlainTextEdit::textChanged, this, [folders, missing] {
    QStringList paths;
    QStringList absent;
    for (const QString& line : folders->toPlainText().split('\n')) {
      const QString path = line.trimmed();
      if (path.isEmpty()) continue;
      paths.append(QDir::cleanPath(path.startsWith("~/") ? QDir::home().filePath(path.mid(2))
                                                         : QDir(path).absolutePath()));
      if (!QFileInfo(paths.last()).isDir()) absent.append(paths.last());
    }
    missing->present(absent.isEmpty() ? "" : "Not a folder: " + absent.join(", "));
    IncludeFolders::instance().set(paths);
  });

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  auto* form = new QFormLayout(this);
  form->setContentsMargins(2 * kGrid, 2 * kGrid, 2 * kGrid, 2 * kGrid);
  form->setSpacing(kGrid);
  form->addRow("&Theme", theme);
  form->addRow("Code &size", numberFor(&PreferenceValues::fontSize, Preferences::kSmallestFont,
                                       Preferences::kLargestFont, " pt"));
  form->addRow("&Indentation", numberFor(&PreferenceValues::indentation, 1,
                                         Preferences::kWidestIndentation, " columns"));
  form->addRow("", switchFor(&PreferenceValues::indentWithTabs, "Indent with ta&bs"));
  form->addRow(
      "", switchFor(&PreferenceValues::completeWhileTyping, "&Offer completions while typing"));
  form->addRow("", switchFor(&PreferenceValues::closeBrackets, "C&lose brackets while typing"));
  form->addRow("", switchFor(&PreferenceValues::useClangd, "&Use clangd, if it is installed"));
  form->addRow("Include &folders", folders);
  form->addRow("", missing);
  addTrustedFolders(*form);
  form->addRow(buttons);
  setMinimumWidth(60 * kGrid);
}

}  // namespace kernelpad::ui
