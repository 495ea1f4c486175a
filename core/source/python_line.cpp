#include "core/source/python_line.h"

#include <QDir>
#include <QRegularExpression>

#include "core/source/input_files.h"

namespace kernelpad {
namespace {

bool startsPythonCall(Tokens tokens) {
  return tokens.size() > 3 && tokens[0].text == "python" && tokens[1].text == "(" &&
         (tokens[2].text.starts_with('"') ||
          (tokens[2].text.starts_with('\'') && tokens[2].text.size() > 4));
}

bool isWholePythonCall(Tokens tokens) {
  return startsPythonCall(tokens) && closingBracket(tokens, 1) == tokens.size() - 1;
}

std::vector<Tokens> partsOfPythonCall(Tokens call) {
  return splitAtCommas(call.subspan(2, call.size() - 3));
}

/// It captures the file and the function.
QRegularExpressionMatch matchPythonName(Tokens tokens) {
  static const QRegularExpression form(R"re(\A"(.+):((?!\d)\w+)"\z)re",
                                       QRegularExpression::UseUnicodePropertiesOption);
  return form.match(tokens.size() == 1 ? QString(tokens[0].bytes()) : QString());
}

qsizetype placeOfStorage(const Fragment& name, const Experiment& experiment) {
  return std::ranges::find_if(experiment.storage,
                              [&](const Storage& each) { return each.name.text == name.text; }) -
         experiment.storage.begin();
}

}  // namespace

std::optional<PythonLine> pythonLineOf(const Fragment& value) {
  const std::vector<Token> tokens = tokenize(value.text);
  if (!isWholePythonCall(tokens) || findMisusedPython(tokens, true)) return std::nullopt;
  const std::vector<Tokens> parts = partsOfPythonCall(tokens);
  const QRegularExpressionMatch name = matchPythonName(parts.front());
  PythonLine line{name.captured(1).replace(R"(\\)", "/").replace('\\', '/'), name.captured(2)};
  for (const Tokens argument : std::span(parts).subspan(1)) {
    SourceSpan span = spanOf(argument);
    span.offset += value.span.offset;
    line.arguments.append({spell(argument), span});
  }
  return line;
}

std::optional<Mistake> findMisusedPython(Tokens tokens, bool onExpectLine) {
  size_t at = 0;
  while (at < tokens.size() && !startsPythonCall(tokens.subspan(at))) ++at;
  if (at == tokens.size()) return std::nullopt;
  const SourceSpan word = spanOf(tokens.subspan(at, 1));
  if (!onExpectLine)
    return Mistake{word, "python() is only for expect lines",
                   R"(Save the array with NumPy, and use load("FILE").)"};
  if (!isWholePythonCall(tokens)) return Mistake{word, "python() must be the whole expression"};
  const std::vector<Tokens> parts = partsOfPythonCall(tokens);
  if (!matchPythonName(parts.front()).hasMatch())
    return Mistake{spanOf(parts.front()),
                   R"(expected a file and its function, as in "reference.py:softmax")"};
  if (std::ranges::any_of(parts, &Tokens::empty))
    return Mistake{spanOf(tokens), "expected a buffer's name after each comma"};
  return std::nullopt;
}

QList<Mistake> findUnfitArguments(const PythonLine& line, const Experiment& experiment) {
  QList<Mistake> mistakes;
  for (const Fragment& name : line.arguments) {
    const qsizetype place = placeOfStorage(name, experiment);
    if (place == experiment.storage.size()) {
      mistakes.append({name.span, QString("no buffer is named \"%1\"").arg(QString(name.text)),
                       "Python takes only buffers. To pass a number, put it in a buffer of one "
                       "element."});
    } else if (!experiment.storage[place].initial) {
      mistakes.append({name.span, QString(name.text) + " has no values before the launches",
                       "Python gets the inputs, and returns what the output should hold."});
    }
  }
  return mistakes;
}

std::optional<PythonCall> pythonCallOf(const Fragment& value, const Experiment& experiment,
                                       const SourceSet& sources) {
  const std::optional<PythonLine> line = pythonLineOf(value);
  if (!line) return std::nullopt;
  PythonCall call{QFileInfo(findInputFile(line->file, sources)).absoluteFilePath(), line->function};
  for (const Fragment& name : line->arguments)
    call.arguments.append(placeOfStorage(name, experiment));
  return call;
}

}  // namespace kernelpad
