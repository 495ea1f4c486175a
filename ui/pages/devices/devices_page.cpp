#include "ui/pages/devices/devices_page.h"

#include <QClipboard>
#include <QDateTime>
#include <QGuiApplication>
#include <QJsonDocument>
#include <QScrollArea>

#include "core/base/files.h"
#include "core/report/hardware_json.h"
#include "ui/kit/controls.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/registry.h"

namespace kernelpad::ui {

DevicesPage::DevicesPage(Context& context)
    : workbench_(context.get<Workbench>()),
      commands_(context.get<Commands>()),
      hardware_(context.get<Hardware>()),
      lease_(context.get<DeviceLease>()),
      meter_(lease_.ceilings()),
      search_(new QLineEdit),
      summary_(new CardSummary(commands_.action("measure"))),
      placeholder_(new Placeholder),
      properties_(new Table("Properties", Table::Height::Scrolls)) {
  const MenuSection menu = commands_.section("GPU", 2, this);
  menu.add("measure", {"&Measure Ceilings", {}, "Measure"}, [this] { measure(); });
  menu.add("copyProperties", {"Cop&y Properties", {}, "Copy"}, [this] { copy(); });
  menu.add("exportProperties", {"&Export Properties…", {}, "Export…"},
           [this] { chooseAndExport(); });

  QHBoxLayout* bar = addBar(*this);
  chooser_ = addChooser(*bar, "Described device", "The device that this page describes");
  bar->addStretch();
  search_->setAccessibleName("Search the properties");
  search_->setPlaceholderText("Search the properties");
  search_->setClearButtonEnabled(true);
  search_->setFixedSize(32 * kGrid, chooser_->sizeHint().height());
  bar->addWidget(search_);
  addButton(*bar, commands_.action("copyProperties"));
  addButton(*bar, commands_.action("exportProperties"));

  auto* side = new QScrollArea;
  side->setAccessibleName("Summary of the device");
  side->setFrameShape(QFrame::NoFrame);
  side->setBackgroundRole(QPalette::Base);
  side->setWidgetResizable(true);
  side->setFixedWidth(54 * kGrid);
  side->setWidget(summary_);
  properties_->setWordWrap(true);
  QWidget* body = surface();
  auto* columns = new QHBoxLayout(body);
  columns->setContentsMargins({});
  columns->setSpacing(0);
  columns->addWidget(side);
  columns->addWidget(separator(Qt::Vertical));
  columns->addSpacing(kGrid);
  columns->addWidget(placeholder_, 1);
  columns->addWidget(properties_, 1);
  layout()->addWidget(body);

  connect(&hardware_, &Hardware::devicesChanged, this, &DevicesPage::listCards);
  connect(chooser_, &QComboBox::activated, this, [this] {
    chosen_ = chooser_->currentText();
    meter_.cancel();
    presentCard();
  });
  connect(search_, &QLineEdit::textChanged, this, &DevicesPage::presentProperties);
  connect(&meter_, &CeilingsJob::measuringChanged, this, [this] {
    commands_.action("measure")->setEnabled(card() != nullptr && card()->isGpu() && !meter_.busy());
  });
  listCards();
}

const Card* DevicesPage::card() const {
  return cards_.isEmpty() ? nullptr : &cards_[chooser_->currentIndex()];
}

void DevicesPage::listCards() {
  const QString before = chooser_->currentText();
  cards_ = hardware_.cards();
  chooser_->clear();
  for (const Card& each : std::as_const(cards_))
    chooser_->addItem(each.isGpu() || each.nvml ? each.title() : each.name());
  chooser_->setCurrentIndex(std::max(0, chooser_->findText(chosen_)));
  if (chooser_->currentText() != before) meter_.cancel();
  presentCard();
}

void DevicesPage::presentCard() {
  const Card* shown = card();
  const bool gpu = shown != nullptr && shown->isGpu();
  commands_.action("measure")->setEnabled(gpu && !meter_.busy());
  for (QAction* action : {commands_.action("copyProperties"), commands_.action("exportProperties")})
    action->setEnabled(gpu || (shown != nullptr && shown->nvml));
  presentProperties();
  if (shown == nullptr) return;
  QString remark;
  if (!shown->cuda) remark = "CUDA cannot see this GPU. CUDA_VISIBLE_DEVICES may be hiding it.";
  if (shown->cuda && !gpu)
    remark = "It runs kernels on the CPU, and gives results and counts but no times.";
  const Link* link = shown->cuda ? Link::named(shown->cuda->machine) : nullptr;
  if (link != nullptr && link->state() != Link::State::Connected)
    remark = "Its machine is not connected. This is how it was last seen.";
  summary_->present(*shown, remark);
  const std::optional<Ceilings> measured = shown->measured();
  summary_->presentCeilings(*shown, measured.value_or(Ceilings()),
                            measured ? "Measured on " +
                                           QDateTime::fromString(measured->measuredAt, Qt::ISODate)
                                               .toLocalTime()
                                               .toString("yyyy-MM-dd 'at' hh:mm") +
                                           '.'
                                     : "It takes a few seconds, and needs the GPU to itself.");
}

QList<Property> DevicesPage::shownProperties() const {
  QList<Property> found = card() != nullptr ? card()->properties() : QList<Property>();
  const QStringList words = search_->text().split(' ', Qt::SkipEmptyParts);
  found.removeIf([&](const Property& property) {
    const QString all = QStringList{property.group, property.label, property.text, property.meaning,
                                    "cu_device_attribute_" + property.key}
                            .join(' ');
    return !std::ranges::all_of(
        words, [&](const QString& word) { return all.contains(word, Qt::CaseInsensitive); });
  });
  return found;
}

void DevicesPage::presentProperties() {
  QList<Row> rows;
  QString group;
  for (const Property& property : shownProperties()) {
    if (std::exchange(group, property.group) != property.group)
      rows.append({{.text = group, .colour = Colour::Accent, .strong = true}, {}, {}});
    rows.append({{property.label, Colour::Text, {}, property.key},
                 {fontMetrics().elidedText(property.text, Qt::ElideMiddle, 22 * kGrid),
                  property.value.isNull() ? Colour::Muted : Colour::Text,
                  {},
                  property.text},
                 {property.meaning, Colour::Muted}});
  }
  properties_->setContents(
      {{"Property"}, {"Value", Column::Kind::Number}, {"Meaning", Column::Kind::Stretch}}, rows);
  properties_->setVisible(!rows.isEmpty());
  placeholder_->setVisible(rows.isEmpty());
  if (card() == nullptr) {
    placeholder_->present("Looking for GPUs…");
  } else if (!card()->properties().isEmpty()) {
    placeholder_->present("No property matches the search.");
  } else {
    placeholder_->present(hardware_.whyNoGpu() ? hardware_.whyNoGpu()->message
                                               : "The simulator has no driver to describe it.",
                          commands_.action("showArchitectures"));
  }
}

void DevicesPage::measure() {
  workbench_.show("Devices");
  chosen_ = chooser_->currentText();
  const Card measured = *card();
  if (Link* link = Link::named(measured.cuda->machine)) link->open();
  const auto listen = [this, measured](const Result<Ceilings>& figures) {
    if (!meter_.busy()) presentCard();
    if (!figures)
      summary_->presentCeilings(measured, measured.measured().value_or(Ceilings()),
                                phrases::problem(figures.error()));
    if (figures && meter_.busy()) summary_->presentCeilings(measured, *figures, "Measuring…");
  };
  lease_.measureCeilings(*measured.cuda, listen);
  if (!lease_.busy()) listen(Ceilings());
}

void DevicesPage::copy() const {
  QStringList lines{card()->name()};
  for (const Property& property : shownProperties())
    lines.append(property.label + '\t' + property.text);
  QGuiApplication::clipboard()->setText(lines.join('\n'));
}

Result<void> DevicesPage::exportTo(const QString& path) const {
  return writeFile(path, path.endsWith(".json", Qt::CaseInsensitive)
                             ? QJsonDocument(json::devices({*card()}, std::nullopt)).toJson()
                             : propertiesAsCsv(card()->properties()).toUtf8());
}

void DevicesPage::chooseAndExport() {
  const QString path =
      chooseFileToWrite(this, {"Export Properties", "gpu.csv", "CSV or JSON (*.csv *.json)"});
  if (const Result<void> written = path.isEmpty() ? Result<void>() : exportTo(path); !written)
    tell(this, written.error());
}

const Registration<DevicesPage> kDevicesPage(PageInfo{"De&vices", 20, "Ctrl+3", "devices"});

}  // namespace kernelpad::ui
