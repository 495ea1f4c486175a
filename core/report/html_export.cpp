#include <QDateTime>
#include <QFileInfo>

#include <cmath>

#include "core/base/files.h"
#include "core/base/units.h"
#include "core/base/version.h"
#include "core/report/exports.h"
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
    for (const QString& sentence :
         phrases::details(run, variant, report.assessmentOf(variant.name), name))
      body += tag("p", sentence) + '\n';
    if (!variant.output.isEmpty()) body += tag("pre", variant.output);
  }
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
