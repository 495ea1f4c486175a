#include <QDateTime>
#include <QFileInfo>

#include <cmath>

#include "core/base/files.h"
#include "core/base/units.h"
#include "core/base/version.h"
#include "core/report/counter_text.h"
#include "core/report/exports.h"
#include "core/report/heat.h"
#include "core/report/metric_rows.h"
#include "core/report/phrases.h"
#include "core/report/run_phrases.h"

namespace kernelpad {
namespace {

/// `text` is escaped here, and `attributes` are not.
QString tag(const char* name, const QString& text, const QString& attributes = {}) {
  return QString("<%1%2>%3</%1>")
      .arg(name, attributes.isEmpty() ? QString() : ' ' + attributes, text.toHtmlEscaped());
}

QString classOf(const VariantResult& variant) {
  if (variant.failed()) return "wrong";
  return variant.hasWarnings() ? "warned" : phrases::verdict(variant.verdict);
}

QString variantsTableOf(const RunResult& run) {
  QString html = "<table>\n";
  const QList<QStringList> rows = phrases::variantsTable(run);
  for (const QStringList& row : rows) {
    html += "<tr>";
    for (qsizetype column = 0; column < row.size(); ++column) {
      if (std::ranges::all_of(rows.mid(1),
                              [&](const QStringList& other) { return other[column].isEmpty(); }))
        continue;
      const bool heading = &row == rows.constData();
      html += tag(heading ? "th" : "td", row[column],
                  column == 1 && !heading
                      ? "class=\"" + classOf(run.variants[&row - rows.constData() - 1]) + '"'
                      : QString());
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

QString svgOf(const Roofline& roofline) {
  const auto& first = roofline.lines.first().corners;
  double lowest = first[0].second;
  double highest = 0;
  for (const Roofline::Line& line : roofline.lines)
    highest = std::max(highest, line.corners[2].second);
  for (const Roofline::Point& point : roofline.points) {
    lowest = std::min(lowest, point.flopsPerSecond / 2);
    highest = std::max(highest, point.flopsPerSecond);
  }
  const auto along = [](double value, double low, double high) {
    return std::log(value / low) / std::log(high / low);
  };
  const auto x = [&](double intensity) {
    return QString::number(96 + 600 * along(intensity, first[0].first, first[2].first));
  };
  const auto y = [&](double rate) {
    return QString::number(260 - 250 * along(rate, lowest, 2 * highest));
  };
  const auto label = [](const QString& text, const QString& across, const QString& down,
                        const char* rest) {
    return tag("text", text, QString(R"(x="%1" y="%2" %3)").arg(across, down, rest)) + '\n';
  };
  QString svg = R"(<svg viewBox="0 0 720 300" width="720" role="img" aria-label="Roofline">)";
  for (int power = -6; power < 20; ++power) {
    const double tick = std::pow(10, power);
    if (tick >= lowest && tick <= 2 * highest)
      svg += QString(R"(<line x1="96" x2="696" y1="%1" y2="%1"/>)").arg(y(tick)) +
             label(units::rate(tick, "FLOP/s"), "90", y(tick), R"(dy="4" text-anchor="end")");
    if (tick >= first[0].first && tick <= first[2].first)
      svg += QString(R"(<line y1="10" y2="260" x1="%1" x2="%1"/>)").arg(x(tick)) +
             label(QString::number(tick), x(tick), "276", R"(text-anchor="middle")");
  }
  for (const Roofline::Line& line : roofline.lines) {
    QString corners;
    for (const auto& [intensity, rate] : line.corners)
      corners += x(intensity) + ',' + y(rate) + ' ';
    svg += "<polyline points=\"" + corners + "\"/>" +
           label(line.name, x(line.corners[1].first), y(line.corners[1].second),
                 R"(dy="-6" text-anchor="end")");
  }
  for (const Roofline::Point& point : roofline.points) {
    svg += QString(R"(<circle cx="%1" cy="%2" r="4"/>)")
               .arg(x(point.intensity), y(point.flopsPerSecond)) +
           label(point.name, x(point.intensity), y(point.flopsPerSecond), R"(dx="8" dy="4")");
  }
  return svg + label("FLOP a byte", "396", "294", R"(text-anchor="middle")") + "</svg>\n";
}

QString causesOf(const Diagnosis& diagnosis) {
  QString html = diagnosis.judged() ? tag("p", diagnosis.answer(), R"(class="answer")") : QString();
  QString items;
  for (const Cause& cause : diagnosis.causes) {
    const QString place = cause.line ? QString(", line %1").arg(*cause.line) : QString();
    items += "<li>" + tag("strong", phrases::causeName(cause.kind) + place) + ' ' +
             tag("span", phrases::causeCost(cause), R"(class="muted")") +
             (items.isEmpty() ? QString() : tag("p", cause.message + ' ' + cause.advice)) +
             tag("p", cause.evidence, R"(class="muted")") + "</li>\n";
  }
  if (!items.isEmpty()) html += "<ol>\n" + items + "</ol>\n";
  return html;
}

QString heatTableOf(const Diagnosis& diagnosis, const QStringList& source) {
  QString rows;
  const QMap<int, Heat> lines = heatOfLines(diagnosis);
  for (const auto& [line, heat] : lines.asKeyValueRange()) {
    const double share = heat.share.value_or(0);
    if (share < Heat::kLeastShare && !heat.guilty) continue;
    const QString bar =
        QString(R"(class="bar" style="background-size: %1% 100%")").arg(qRound(100 * share));
    rows += "<tr title=\"" + heat.details.toHtmlEscaped() + "\">" +
            tag("td", QString::number(line) + (heat.guilty ? " guilty" : ""),
                heat.guilty ? R"(class="warned")" : "") +
            tag("td", source.value(line - 1).trimmed(), R"(class="code")") +
            tag("td", heat.share ? units::percent(share) : "–", bar) + tag("td", heat.mainStall) +
            "</tr>\n";
  }
  if (rows.isEmpty() || diagnosis.metrics.simulated) return {};
  return "<table>\n<tr><th>Line</th><th>Source</th><th>Warps' time</th><th>Mostly</th></tr>\n" +
         rows + "</table>\n";
}

/// The variants side by side, of those that the simulator counted or of the others.
QString metricsTableOf(const RunResult& run, bool simulated) {
  QList<Profile> profiles;
  QString html = "<tr><th>Figure</th>";
  for (const VariantResult& variant : run.variants) {
    if (!variant.diagnosis || variant.diagnosis->metrics.simulated != simulated) continue;
    profiles.append(variant.diagnosis->metrics);
    html += tag("th", variant.name);
  }
  html += "</tr>\n";
  QString group;
  for (const MetricRow& row : metricRows(profiles)) {
    if (std::exchange(group, row.group) != row.group)
      html += "<tr>" + tag("th", group, QString(R"(colspan="%1")").arg(profiles.size() + 1)) +
              "</tr>\n";
    html += "<tr><td>" + row.name.toHtmlEscaped() + tag("small", row.meaning) + "</td>";
    for (const QString& value : row.values)
      html += value.isEmpty() ? tag("td", "–", R"(title="Not measured")") : tag("td", value);
    html += "</tr>\n";
  }
  if (group.isEmpty()) return {};
  return tag("h2", simulated ? "The simulator's counts" : "The GPU's counters") +
         "<table class=\"figures\">\n" + html + "</table>\n";
}

/// What several variants share, such as a refusal, is said once.
QString diagnosisNotesOf(const RunResult& run) {
  QStringList notes;
  for (const VariantResult& variant : run.variants) {
    if (variant.diagnosis) notes += variant.diagnosis->notes;
  }
  notes += phrases::refusal(run.variants);
  notes.removeAll(QString());
  notes.removeDuplicates();
  QString html;
  for (const QString& note : std::as_const(notes))
    html += tag("p", note, R"(class="muted")") + '\n';
  return html;
}

}  // namespace

QString htmlOf(const RunReport& report) {
  const QString name = QFileInfo(report.source.name).fileName();
  QString body = tag("p",
                     QString("%1, %2. Kernelpad %3, %4.")
                         .arg(report.source.device.name, report.compilation.target, kVersion,
                              QDateTime::currentDateTime().toString("yyyy-MM-dd hh:mm")),
                     R"(class="muted")");
  for (const Diagnostic& diagnostic : report.compilation.diagnostics)
    body += tag("p", phrases::diagnostic(diagnostic));
  const RunResult run = report.run.value_or(RunResult{.problem = report.compilation.problem});
  if (run.problem) body += tag("p", phrases::problem(*run.problem));
  if (!run.unfinished().isEmpty()) body += tag("p", phrases::unfinished(run.unfinished()));
  if (!run.variants.isEmpty()) body += variantsTableOf(run);
  if (const Roofline roofline = rooflineOf(report.assessments); !roofline.points.isEmpty())
    body += svgOf(roofline);
  for (const VariantResult& variant : run.variants) {
    body += tag("h2", variant.name);
    QStringList details = phrases::details(run, variant, report.assessmentOf(variant.name), name);
    if (const std::optional<Diagnosis>& diagnosis = variant.diagnosis) {
      body += causesOf(*diagnosis) + heatTableOf(*diagnosis, report.source.text.split('\n'));
      for (const QString& shown : phrases::diagnosis(*diagnosis)) details.removeAll(shown);
    }
    for (const QString& sentence : std::as_const(details)) body += tag("p", sentence) + '\n';
    if (!variant.output.isEmpty()) body += tag("pre", variant.output);
  }
  body += metricsTableOf(run, false) + metricsTableOf(run, true) + diagnosisNotesOf(run);
  body += tag("h2", "Kernels");
  for (const KernelInfo& kernel : report.compilation.kernels) {
    if (kernel.resources)
      body += tag("p", kernel.name + ": " + phrases::resources(*kernel.resources)) + '\n';
  }
  body += tag("h2", "Source");
  const QStringList overrides = report.source.definitions + report.source.assignments;
  if (!overrides.isEmpty()) body += tag("p", "With " + overrides.join(", ") + '.');
  body += tag("pre", report.source.text);
  for (const HeaderText& header : report.compilation.headers)
    body += tag("h2", header.path) + tag("pre", header.text);
  return QString(resource("report/page.html")).arg(name.toHtmlEscaped(), body);
}

}  // namespace kernelpad
