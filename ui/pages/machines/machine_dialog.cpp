#include "ui/pages/machines/machine_dialog.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "ui/kit/controls.h"

namespace kernelpad::ui {

MachineDialog::MachineDialog(MachineRoster& roster, const SavedMachine& replaced, QWidget* parent)
    : QDialog(parent) {
  const QString oldName = replaced.machine.name;
  setWindowTitle(oldName.isEmpty() ? "Add a Machine" : "Edit the Machine");
  setAttribute(Qt::WA_DeleteOnClose);
  auto* name = named("Machine's name", new QLineEdit(oldName));
  name->setPlaceholderText("lab7");
  name->setMaxLength(32);
  auto* command = named("Machine's command", new QLineEdit(replaced.machine.command));
  command->setPlaceholderText("ssh lab7");
  auto* stays = new QCheckBox("&Stay connected, from every start on");
  stays->setChecked(replaced.staysConnected);
  auto* objection = named("Objection", paragraph(Colour::Warning));
  objection->hide();
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* confirm = buttons->addButton("Connect", QDialogButtonBox::AcceptRole);

  // A job holds its GPU for as long as it is connected.
  connect(command, &QLineEdit::textEdited, stays,
          [stays, queued = false](const QString& text) mutable {
            const bool queues = mayQueueAJob(text);
            if (std::exchange(queued, queues) != queues) stays->setChecked(!queues);
          });
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(buttons, &QDialogButtonBox::accepted, this, [=, this, &roster] {
    const Machine machine{name->text().simplified(), command->text().trimmed()};
    objection->present(roster.objectionTo(machine, oldName));
    if (!objection->text().isEmpty()) return;
    roster.remove(oldName);
    roster.add({machine, stays->isChecked()});
    accept();
  });

  const auto remark = [](const QString& text) {
    return (new PlainLabel(text, Colour::Muted, TextSize::Small))->asParagraph();
  };
  auto* form = new QFormLayout(this);
  form->setContentsMargins(2 * kGrid, 2 * kGrid, 2 * kGrid, 2 * kGrid);
  form->setSpacing(kGrid);
  form->addRow("&Name", name);
  form->addRow("&Command", command);
  form->addRow(
      "", remark("Kernelpad adds \"kpad worker machine\" to it, so kpad must be installed there. "
                 "It is saved as typed: put no password in it. Other commands:\n"
                 "srun --gres=gpu:1\ndocker run -i --gpus all IMAGE\nkubectl exec -i POD --"));
  form->addRow("", stays);
  form->addRow(
      "",
      remark(
          QString(
              "Otherwise it is let go of after %1 idle minutes, and the next run connects again.")
              .arg(MachineRoster::kMostIdleMinutes)));
  form->addRow("", objection);
  form->addRow(buttons);
  confirm->setDefault(true);  // only once it is in the dialog
  // A form takes a paragraph's height from its least width.
  for (QLabel* label : findChildren<QLabel*>()) {
    if (label->wordWrap()) label->setFixedWidth(60 * kGrid);
  }
  form->setSizeConstraint(QLayout::SetFixedSize);
}

}  // namespace kernelpad::ui
