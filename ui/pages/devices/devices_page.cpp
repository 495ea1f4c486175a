#include <QClipboard>
#include <QDateTime>
#include <QGuiApplication>
#include <QJsonDocument>
#include <QLineEdit>

#include "core/base/files.h"
#include "core/jobs/device_lease.h"
#include "core/report/hardware_json.h"
#include "ui/kit/controls.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/pages/devices/card_summary.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {
namespace {

/// Each device's summary and ceilings, beside all its properties.
class DevicesPage : public QWidget, private WindowPart {
 public:
  explicit DevicesPage(Context& context) : WindowPart(context) {
    const MenuSection menu = commands_.section("GPU", 2, this);
    menu.add("measure", {"&Measure Ceilings", {}, "Measure"}, [this] { measure(); });
    menu.add("copyProperties", {"Cop&y Properties", {}, "Copy"}, [this] { copy(); });
    menu.add("exportProperties", {"&Export Properties…", {}, "Export…"}, [this] {
      writeChosenFile(this, {"Export Properties", "gpu.csv", "CSV or JSON (*.csv *.json)"},
                      std::bind_front(&DevicesPage::exportTo, this));
    });

    QHBoxLayout* bar = addBar(*this);
    chooser_ = addChooser(*bar, "Described device", "The device that this page describes");
    bar->addStretch();
    search_->setPlaceholderText("Search the properties");
    search_->setClearButtonEnabled(true);
    search_->setFixedSize(32 * kGrid, chooser_->sizeHint().height());
    bar->addWidget(search_);
    addButton(*bar, commands_.action("copyProperties"));
    addButton(*bar, commands_.action("exportProperties"));

    auto* side = named("Summary of the device", new Scroller);
    side->setFixedWidth(54 * kGrid);
    side->setWidget(summary_);
    properties_->setWordWrap(true);
    listing_->addWidget(properties_);
    QWidget* body = surface();
    QHBoxLayout* columns = addRow(*body);
    addWidgets(*columns, {side, separator(Qt::Vertical)});
    columns->addSpacing(kGrid);
    columns->addWidget(listing_, 1);
    layout()->addWidget(body);

    connect(&hardware_, &Hardware::devicesChanged, this, &DevicesPage::listCards);
    connect(chooser_, &QComboBox::activated, this, [this] {
      chosen_ = chooser_->currentText();
      meter_.cancel();
      presentCard();
    });
    connect(search_, &QLineEdit::textChanged, this, &DevicesPage::presentProperties);
    connect(&meter_, &CeilingsJob::measuringChanged, this, &DevicesPage::presentCard);
    listCards();
  }

 private:
  const Card* card() const {
    return cards_.isEmpty() ? nullptr : &cards_[chooser_->currentIndex()];
  }

  void listCards() {
    const QString before = chooser_->currentText();
    cards_ = hardware_.cards();
    chooser_->clear();
    for (const Card& each : std::as_const(cards_))
      chooser_->addItem(each.isGpu() || each.nvml ? each.title() : each.name());
    chooser_->setCurrentIndex(std::max(0, chooser_->findText(chosen_)));
    if (chooser_->currentText() != before) meter_.cancel();
    presentCard();
  }

  void presentCard() {
    const Card* shown = card();
    const bool gpu = shown != nullptr && shown->isGpu();
    commands_.action("measure")->setEnabled(gpu && !meter_.busy());
    for (QAction* action :
         {commands_.action("copyProperties"), commands_.action("exportProperties")})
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
    QString state = "It takes a few seconds, and needs the GPU to itself.";
    if (measured) {
      const QDateTime time = QDateTime::fromString(measured->measuredAt, Qt::ISODate).toLocalTime();
      state = "Measured on " + time.toString("yyyy-MM-dd 'at' hh:mm") + '.';
    }
    summary_->presentCeilings(*shown, measured.value_or(Ceilings()), state);
  }

  /// Those that the search finds.
  QList<Property> shownProperties() const {
    QList<Property> found = card() != nullptr ? card()->properties() : QList<Property>();
    const QStringList words = search_->text().split(' ', Qt::SkipEmptyParts);
    found.removeIf([&](const Property& property) {
      const QString all = QStringList{property.group, property.label, property.text,
                                      property.meaning, "cu_device_attribute_" + property.key}
                              .join(' ');
      return !std::ranges::all_of(
          words, [&](const QString& word) { return all.contains(word, Qt::CaseInsensitive); });
    });
    return found;
  }

  void presentProperties() {
    QList<Row> rows;
    QString group;
    for (const Property& property : shownProperties()) {
      if (std::exchange(group, property.group) != property.group)
        rows.append({{.text = group, .colour = Colour::Accent, .strong = true}, {}, {}});
      const QString brief = fontMetrics().elidedText(property.text, Qt::ElideMiddle, 22 * kGrid);
      rows.append(
          {{property.label, Colour::Text, {}, property.key},
           {brief, property.value.isNull() ? Colour::Muted : Colour::Text, {}, property.text},
           {property.meaning, Colour::Muted}});
    }
    properties_->setContents(
        {{"Property"}, {"Value", Column::Number}, {"Meaning", Column::Stretch}}, rows);
    listing_->setEmpty(rows.isEmpty());
    if (card() == nullptr) {
      listing_->setPlaceholder("Looking for GPUs…");
    } else if (!card()->properties().isEmpty()) {
      listing_->setPlaceholder("No property matches the search.");
    } else {
      listing_->setPlaceholder(hardware_.whyNoGpu() ? hardware_.whyNoGpu()->message
                                                    : "The simulator has no driver to describe it.",
                               commands_.action("showArchitectures"));
    }
  }

  void measure() {
    workbench_.show("Devices");
    chosen_ = chooser_->currentText();
    const Card measured = *card();
    if (Link* link = Link::named(measured.cuda->machine)) link->open();
    const auto listen = [this, measured](const Result<Ceilings>& figures) {
      if (!figures)
        summary_->presentCeilings(measured, measured.measured().value_or(Ceilings()),
                                  phrases::problem(figures.error()));
      if (figures && meter_.busy()) summary_->presentCeilings(measured, *figures, "Measuring…");
    };
    lease_.measureCeilings(*measured.cuda, listen);
    if (!lease_.busy()) listen(Ceilings());
  }

  void copy() const {
    QStringList lines{card()->name()};
    for (const Property& property : shownProperties())
      lines.append(property.label + '\t' + property.text);
    QGuiApplication::clipboard()->setText(lines.join('\n'));
  }

  /// As JSON for a name that ends in .json, and as CSV otherwise.
  Result<void> exportTo(const QString& path) const {
    return writeFile(path, path.endsWith(".json", Qt::CaseInsensitive)
                               ? QJsonDocument(json::devices({*card()}, std::nullopt)).toJson()
                               : propertiesAsCsv(card()->properties()).toUtf8());
  }

  const Hardware& hardware_ = context_.get<Hardware>();
  DeviceLease& lease_ = context_.get<DeviceLease>();
  CeilingsJob& meter_ = lease_.ceilings();
  QList<Card> cards_;
  /// The chooser's text for the one that the user picked. Until then the first is shown.
  QString chosen_;
  QComboBox* chooser_;
  QLineEdit* search_ = named("Search the properties", new QLineEdit);
  CardSummary* summary_ = new CardSummary(commands_.action("measure"));
  PlaceholderStack* listing_ = new PlaceholderStack;
  Table* properties_ = new Table("Properties", Table::Height::Scrolls);
};

const Registration<DevicesPage> kDevicesPage(PageInfo{"De&vices", 20, "Ctrl+3", "devices"});

}  // namespace
}  // namespace kernelpad::ui
