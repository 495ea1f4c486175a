#include "core/source/directive_fields.h"

namespace kernelpad {
namespace {

DirectiveField required(const QString& label, const Fragment& value) {
  return {label, spell(tokenize(value.text)), value.span};
}

/// `after` is where the part before it ends.
DirectiveField optionalPart(const QString& label, const QString& lead, qsizetype after,
                            const std::optional<Fragment>& value) {
  if (!value) return {label, {}, {after, 0}, lead};
  return {label, spell(tokenize(value->text)), {after, value->span.end() - after}, lead};
}

Fragment fragmentOf(Tokens tokens) { return {spell(tokens), spanOf(tokens)}; }

}  // namespace

DirectiveField requiredField(const QString& label, Tokens value) {
  return {label, spell(value), spanOf(value)};
}

QList<DirectiveField> fieldsOf(const Storage& storage, qsizetype sizesEnd) {
  QList<DirectiveField> fields{required("type", *storage.type)};
  const qsizetype rank = storage.dimensions.size();
  QStringList labels = QStringList{"planes", "rows", "columns"}.last(std::min<qsizetype>(rank, 3));
  while (labels.size() < rank) labels.prepend(QString("size %1").arg(rank - labels.size() - 1));
  if (rank == 1) labels = QStringList{"size"};
  for (qsizetype at = 0; at < labels.size(); ++at)
    fields.append(required(labels[at], storage.dimensions[at]));
  return fields << optionalPart("value", " = ", sizesEnd, storage.initial);
}

QList<DirectiveField> fieldsOf(const LaunchLine& launch) {
  const SourceSpan brackets = launch.arguments.span;
  const DirectiveField arguments = required(
      "arguments",
      {launch.arguments.text.mid(1).chopped(1), {brackets.offset + 1, brackets.length - 2}});
  if (launch.call) return {required("function", launch.kernel), arguments};
  const std::vector<Token> configuration =
      tokenize(launch.configuration.text, launch.configuration.span.offset);
  const std::vector<Tokens> parts = splitAtCommas(configuration);
  if (std::ranges::any_of(parts, &Tokens::empty))
    return {required("configuration", launch.configuration)};
  QList<DirectiveField> fields{
      required("kernel", launch.kernel), requiredField("grid", parts[0]),
      requiredField("block", parts[1]),
      optionalPart("shared", ", ", parts[1].back().end(),
                   parts.size() > 2 ? std::optional(fragmentOf(parts[2])) : std::nullopt),
      arguments};
  if (launch.cluster) fields.append(required("cluster", *launch.cluster));
  return fields;
}

QList<DirectiveField> fieldsOf(const Expectation& expectation) {
  using enum kernelpad_layout::ToleranceForm;
  using Part = std::pair<QString, std::optional<Fragment>>;
  QList<Part> parts{{"within", expectation.tolerance}};
  if (expectation.toleranceForm() == Ulps) parts = {{"ulps", expectation.ulps}};
  if (expectation.toleranceForm() == Close) {
    parts = {{"rtol", expectation.relative}, {"atol", expectation.absolute}};
    if (expectation.relative && expectation.absolute &&
        expectation.absolute->span.offset < expectation.relative->span.offset)
      std::ranges::reverse(parts);
  }
  QList<DirectiveField> fields{required("value", expectation.value)};
  for (const auto& [word, value] : std::as_const(parts))
    fields.append(optionalPart(word, ' ' + word + ' ', fields.last().span.end(), value));
  return fields;
}

Result<Replacement> editFor(const SourceFile& file, const DirectiveField& field,
                            const QString& value) {
  QString text = value.trimmed();
  const QByteArray bytes = text.toUtf8();
  const std::vector<Token> tokens = tokenize(bytes);
  if (text.isEmpty() && field.lead.isEmpty() && field.label != "arguments")
    return usageProblem(QString("The %1 cannot be empty.").arg(field.label));
  if (const auto mistake = findUnbalanced(tokens); mistake && field.label != "name")
    return usageProblem(QString("In \"%1\", %2.").arg(text, mistake->message));
  if (std::ranges::count(tokens, Token::Kind::Comment, &Token::kind) > 0)
    return usageProblem("A comment here would hide the rest of the line.");
  if (!field.choices.isEmpty()) {
    QStringList others = field.choices;
    others.removeAll(text);
    text = (QStringList{text} + others).join(", ");
  }
  const Diagnostic place = file.diagnostic(field.span, {});
  return Replacement{*place.line, *place.column, characterCount(file.textOf(field.span)),
                     text.isEmpty() ? text : field.lead + text};
}

}  // namespace kernelpad
