#include "core/source/sweep_sizes.h"

#include <QSet>

namespace kernelpad {
namespace {

QByteArrayList measuresOfTheProblem(const Experiment& experiment) {
  QByteArrayList work;
  for (const Setting& amount : experiment.amounts) {
    if (amount.key.startsWith("work")) work.append(amount.value.text);
  }
  // An output's size often follows a tune, as with a partial sum for each block.
  QByteArrayList inputs;
  QByteArrayList outputs;
  for (const Storage& buffer : experiment.storage) {
    if (experiment.isScratch(buffer.name)) continue;
    const bool input = buffer.initial && buffer.initial->text != "0";
    for (const Fragment& extent : buffer.dimensions) (input ? inputs : outputs).append(extent.text);
    if (input && loadedPath(*buffer.initial)) inputs.append("0");
  }
  if (!work.isEmpty()) return work;
  return inputs.isEmpty() ? outputs : inputs;
}

/// What each let, tune, macro and constant outside functions stands for. A buffer stands for its
/// dimensions, as in size(x).
QMultiHash<QByteArray, QByteArray> meaningsIn(const Experiment& experiment,
                                              const SourceFile& file) {
  QMultiHash<QByteArray, QByteArray> meanings;
  for (const Let& let : experiment.lets) meanings.insert(let.name.text, let.value.text);
  for (const Tune& tune : experiment.tunes)
    meanings.insert(tune.name.text, tune.values.first().text);
  for (const Storage& buffer : experiment.storage) {
    for (const Fragment& extent : buffer.dimensions) meanings.insert(buffer.name.text, extent.text);
  }
  for (const std::vector<Token>& line : preprocessorLines(file.tokens())) {
    if (line.size() > 3 && line[1].text == "define")
      meanings.insert(line[2].bytes(), spell(Tokens(line).subspan(3)));
  }
  std::vector<Token> code;
  std::ranges::copy_if(file.tokens(), std::back_inserter(code), [](const Token& token) {
    return !token.preprocessor && token.kind != Token::Kind::Comment;
  });
  const Token* name = nullptr;
  for (size_t at = 1; at < code.size(); ++at) {
    const size_t end = code[at].opens() ? std::min(closingBracket(code, at), code.size() - 1) : at;
    if (code[at].isAnyOf({";", ",", "{"})) name = nullptr;
    if (name != nullptr) meanings.insert(name->bytes(), spell({&code[at], end + 1 - at}));
    if (name == nullptr && code[at].text == "=") name = &code[at - 1];
    at = end;
  }
  return meanings;
}

QStringList axesBehind(QByteArrayList texts, const SweepSpace& space,
                       const QMultiHash<QByteArray, QByteArray>& meanings) {
  QSet<QByteArray> seen;
  QStringList axes;
  while (!texts.isEmpty()) {
    const QByteArray text = texts.takeLast();
    for (const Token& token : tokenize(text)) {
      const QByteArray name = token.bytes();
      if (seen.contains(name)) continue;
      seen.insert(name);
      if (std::ranges::count(space.axes, QString(name), &SweepAxis::name) > 0) {
        axes.append(name);
      } else {
        texts += meanings.values(name);
      }
    }
  }
  return axes;
}

/// Fewer rounds are always quicker. But a count such as "steps / FUSED" is the same work done in
/// another way, so only a let that is the whole count is a size.
QStringList letsThatCountRounds(const Experiment& experiment) {
  QStringList names;
  for (const Variant& variant : experiment.variants) {
    for (const Step& step : variant.steps) {
      if (step.kind == Step::Kind::Repeat && !experiment.hasTune(step.first.text))
        names.append(step.first.text);
    }
  }
  return names;
}

}  // namespace

Result<void> markSizes(SweepSpace& space, const QStringList& named, const Experiment& experiment,
                       const SourceFile& file) {
  for (const QString& name : named) {
    if (name != "none" && std::ranges::count(space.axes, name, &SweepAxis::name) == 0)
      return usageProblem(QString("\"%1\" is not swept, so it cannot be a size.").arg(name),
                          "Name a tune, or a let that is swept over.");
  }
  QStringList sizes = named;
  if (named.isEmpty())
    sizes = axesBehind(measuresOfTheProblem(experiment), space, meaningsIn(experiment, file)) +
            letsThatCountRounds(experiment);
  for (SweepAxis& axis : space.axes) axis.isSize = sizes.contains(axis.name);
  return {};
}

}  // namespace kernelpad
