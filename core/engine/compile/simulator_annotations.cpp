#include "core/engine/compile/simulator_annotations.h"

#include <QRegularExpression>

#include "core/engine/compile/compiler_log.h"
#include "core/engine/sim/ptx/annotations.h"

namespace kernelpad {
namespace {

/// Leaves out members, addresses, arrays of several dimensions, and all but plain arithmetic.
std::vector<sim::ptx::Annotations::Subscript> simpleSubscriptsIn(const SourceFile& file) {
  std::vector<sim::ptx::Annotations::Subscript> found;
  const Tokens tokens = file.tokens();
  for (size_t at = 1; at + 5 < tokens.size(); ++at) {
    if (!tokens[at].isIdentifier() || tokens[at + 1].text != "[" ||
        tokens[at - 1].isAnyOf({".", "&"}))
      continue;
    std::string index;
    size_t end = at + 2;
    for (; end + 2 < tokens.size(); ++end) {
      const Token& token = tokens[end];
      if (!token.isIdentifier() && token.kind != Token::Kind::Number &&
          !token.isAnyOf({"+", "-", "*", "/", "(", ")"}))
        break;
      index += token.text;
    }
    if (!index.empty() && tokens[end].text == "]" && tokens[end + 1].text != "[")
      found.push_back({static_cast<quint64>(file.lineAt(tokens[at].offset)),
                       std::string(tokens[at].text), index});
  }
  return found;
}

}  // namespace

QByteArray firstPassAnnotations(const QByteArray& log, const Experiment& experiment) {
  sim::ptx::Annotations annotations{.unfused = experiment.options.flags.contains("--fmad=false")};
  const QHash<QByteArray, KernelResources> resources = parseResources(log);
  const QHash<QByteArray, qint64> frames = parseStackFrames(log);
  for (auto each = resources.begin(); each != resources.end(); ++each) {
    annotations.resources[each.key().toStdString()] = {static_cast<quint64>(each->registers),
                                                       static_cast<quint64>(frames[each.key()]),
                                                       static_cast<quint64>(each->stackBytes)};
  }
  return QByteArray::fromStdString(sim::ptx::writeAnnotations(annotations));
}

QByteArray debuggerAnnotations() {
  return QByteArray::fromStdString(
      sim::ptx::writeAnnotations({.secondPass = true, .forDebugger = true}));
}

QByteArray secondPassAnnotations(const QList<Diagnostic>& diagnostics, const SourceFile& file) {
  static const QRegularExpression unset(R"re(^variable "([^\s"\\]+)" is used before its value)re");
  static const QRegularExpression byZero(R"(^division by zero|^right operand of "%" is zero)");
  sim::ptx::Annotations annotations{.secondPass = true, .subscripts = simpleSubscriptsIn(file)};
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.file != file.name() || !diagnostic.line) continue;
    const QString variable = unset.match(diagnostic.message).captured(1);
    // In a template the divisor may be zero for one instance, and the line be run by another.
    if (!variable.isEmpty() ||
        (diagnostic.message.contains(byZero) && diagnostic.details.isEmpty()))
      annotations.suspects.push_back(
          {static_cast<quint64>(*diagnostic.line), variable.toStdString()});
  }
  return QByteArray::fromStdString(sim::ptx::writeAnnotations(annotations));
}

}  // namespace kernelpad
