#include "core/engine/compile/source_rewrite.h"

#include <QRegularExpression>

#include <algorithm>

namespace kernelpad {
namespace {

constexpr const char* kSelectorPrefix = "__kp_select_";

/// "scale" in "ops::scale<float>".
SourceSpan unqualifiedName(const QByteArray& kernel) {
  const std::vector<Token> tokens = tokenize(kernel);
  const size_t end = findOutsideBrackets(tokens, "<");
  return end == 0 ? SourceSpan() : spanOf(Tokens(tokens).subspan(end - 1, 1));
}

QByteArray nameLaunchedBy(const LaunchLine& launch) {
  const SourceSpan name = unqualifiedName(launch.kernel.text);
  return launch.kernel.text.mid(name.offset, name.length);
}

QByteArrayList namesLaunched(const Experiment& experiment) {
  QByteArrayList names;
  for (const Variant& variant : experiment.variants) {
    for (const LaunchLine& launch : variant.launches) {
      const QByteArray name = nameLaunchedBy(launch);
      if (!launch.call && !names.contains(name)) names.append(name);
    }
  }
  return names;
}

bool mentionsAny(const QByteArray& text, const QByteArrayList& names) {
  return std::ranges::any_of(names, [&](const QByteArray& name) { return text.contains(name); });
}

/// A parameter's own qualifiers are no part of a signature.
bool haveSameTypes(const QList<ScannedParameter>& one, const QList<ScannedParameter>& other) {
  const auto plain = [](const ScannedParameter& parameter) {
    static const QRegularExpression ignored(
        R"(\b__restrict(__)?\b|\b__grid_constant__\b|\bconst\b(?![^*&[]*[*&[])|\s)");
    return QString(parameter.type).remove(ignored);
  };
  return std::ranges::equal(one, other, {}, plain, plain);
}

bool isPrototypeOf(const ScannedKernel& prototype, const ScannedKernel& kernel) {
  return prototype.name == kernel.name && prototype.scope == kernel.scope &&
         prototype.templateParameters.size() == kernel.templateParameters.size() &&
         haveSameTypes(prototype.parameters, kernel.parameters);
}

void takeDefaults(QList<ScannedParameter>& parameters, const QList<ScannedParameter>& earlier) {
  for (qsizetype at = 0; at < parameters.size(); ++at) {
    if (!parameters[at].hasDefault()) parameters[at].defaultValue = earlier[at].defaultValue;
  }
}

/// A macro may stand for several parameters, with names of their own.
bool mayBeMacro(const ScannedParameter& parameter, const QByteArrayList& texts) {
  const std::vector<Token> words = tokenize(parameter.type);
  if (words.empty()) return true;
  const QRegularExpression definition(R"(#\s*define\s+)" +
                                      QRegularExpression::escape(words.back().bytes()) + R"(\b)");
  return std::ranges::any_of(
      texts, [&](const QByteArray& text) { return QString(text).contains(definition); });
}

QByteArray declarationsOf(const QList<ScannedParameter>& parameters) {
  QByteArrayList items;
  for (const ScannedParameter& parameter : parameters) {
    items.append(QByteArray(parameter.type)
                     .insert(parameter.namePlace.value_or(0), ' ' + parameter.name + ' ') +
                 (parameter.hasDefault() ? "= " + parameter.defaultValue : QByteArray()));
  }
  return items.join(", ");
}

QByteArray listOf(const QList<ScannedParameter>& parameters, const char* before = "",
                  const char* after = "") {
  QByteArrayList items;
  for (const ScannedParameter& parameter : parameters) {
    items.append(before + parameter.name + after + (parameter.pack ? "..." : ""));
  }
  return items.join(", ");
}

}  // namespace

SourceRewrite::SourceRewrite(const QString& name, const DeviceCode& code,
                             const Experiment& experiment)
    : own_(name, code.text),
      texts_(code.headers.values() << code.text),
      makesAccessors_(code.namesTorch) {
  const QByteArrayList launched = namesLaunched(experiment);
  addDeclarations(own_, launched);
  for (const auto& [key, text] : code.headers.asKeyValueRange()) {
    if (text.contains("__global__") && mentionsAny(text, launched))
      addDeclarations(headers_.try_emplace(key, QString(), text).first->second, launched);
  }
  for (const QByteArray& kernel : launched) {
    if (takesSelector(kernel)) selected_.append(kernel);
  }
}

void SourceRewrite::addDeclarations(const ScannedFile& scanned, const QByteArrayList& launched) {
  prototypes_ += scanKernelPrototypes(scanned.file);
  allKernels_ += scanned.kernels;
  for (const ScannedKernel& kernel : scanned.kernels) {
    if (!launched.contains(kernel.name)) continue;
    scanned.headings.codeFor(kernel, [&](const ScannedKernel& choice) {
      if (choice.templateHead != kernel.templateHead) allKernels_.append(choice);
      return QByteArray();
    });
  }
}

std::optional<ScannedKernel> SourceRewrite::completed(ScannedKernel kernel) const {
  for (const ScannedKernel& prototype : prototypes_) {
    if (!isPrototypeOf(prototype, kernel)) continue;
    takeDefaults(kernel.templateParameters, prototype.templateParameters);
    takeDefaults(kernel.parameters, prototype.parameters);
  }
  int unnamed = 0;
  for (QList<ScannedParameter>* list : {&kernel.templateParameters, &kernel.parameters}) {
    for (ScannedParameter& parameter : *list) {
      if (!parameter.name.isEmpty()) continue;
      if (!parameter.namePlace || mayBeMacro(parameter, texts_)) return std::nullopt;
      parameter.name = "__kp_unnamed_" + QByteArray::number(++unnamed);
    }
  }
  return kernel;
}

bool SourceRewrite::takesSelector(const QByteArray& name) const {
  QList<ScannedKernel> definitions;
  for (const ScannedKernel& kernel : allKernels_) {
    if (kernel.name != name || kernel.redeclares) continue;
    const std::optional<ScannedKernel> whole = completed(kernel);
    if (!whole) return false;
    definitions.append(*whole);
  }
  if (definitions.size() != 1) return !definitions.isEmpty();
  const ScannedKernel& only = definitions.first();
  const auto overloadsIt = [&](const ScannedKernel& prototype) {
    return prototype.name == name && prototype.scope == only.scope &&
           !isPrototypeOf(prototype, only);
  };
  return !only.templateHead.isEmpty() ||
         std::ranges::any_of(only.parameters, &ScannedParameter::hasDefault) ||
         std::ranges::any_of(prototypes_, overloadsIt);
}

QByteArray SourceRewrite::selectorAfter(const ScannedKernel& written) const {
  if (written.redeclares || !selected_.contains(written.name)) return {};
  const ScannedKernel kernel = completed(written).value_or(written);
  const QByteArray head = kernel.templateHead.isEmpty()
                              ? ""
                              : "template <" + declarationsOf(kernel.templateParameters) + " >";
  const QByteArray instance =
      kernel.templateHead.isEmpty() ? "" : '<' + listOf(kernel.templateParameters) + '>';
  const QByteArray type = "::__kp::BoundKernel<void (*)(" +
                          listOf(kernel.parameters, "decltype(", ")") + "), &" + kernel.name +
                          instance + " >";
  // The return type is deduced, since NVRTC fails on a written one that has a pack.
  return ' ' + head + " __device__ inline auto " + kSelectorPrefix + kernel.name + '(' +
         declarationsOf(kernel.parameters).replace("__grid_constant__", "") + ") { return " + type +
         "::passArguments(" + listOf(kernel.parameters) + "); }";
}

std::optional<QByteArray> SourceRewrite::selectorFor(const LaunchLine& launch) const {
  if (!selected_.contains(nameLaunchedBy(launch))) return std::nullopt;
  return QByteArray(launch.kernel.text)
      .insert(unqualifiedName(launch.kernel.text).offset, kSelectorPrefix);
}

QByteArray SourceRewrite::withSelectors(const ScannedFile& scanned) const {
  const auto write = std::bind_front(&SourceRewrite::selectorAfter, this);
  Splices selectors;
  for (const ScannedKernel& kernel : scanned.kernels) {
    if (selected_.contains(kernel.name)) scanned.headings.spliceAfter(kernel, write, selectors);
  }
  return spliced(scanned.file.text(), selectors);
}

QByteArray SourceRewrite::whole(bool selects) const {
  return selects ? withSelectors(own_) : file().text();
}

QMap<QByteArray, QByteArray> SourceRewrite::headersWithSelectors() const {
  QMap<QByteArray, QByteArray> texts;
  for (const auto& [name, header] : headers_) texts.insert(name, withSelectors(header));
  return texts;
}

Fragment SourceRewrite::argumentsOf(const LaunchLine& launch, const Experiment& experiment) const {
  const auto kernel = std::ranges::find(allKernels_, nameLaunchedBy(launch), &ScannedKernel::name);
  const std::vector<Token> tokens = tokenize(launch.arguments.text);
  if (!makesAccessors_ || kernel == allKernels_.end() || tokens.size() < 3) return launch.arguments;
  Splices splices;
  qsizetype index = 0;
  for (const Tokens argument : splitAtCommas(Tokens(tokens).subspan(1, tokens.size() - 2))) {
    const QByteArray type = kernel->parameters.value(index++).type;
    if (argument.size() != 1 || !type.toLower().contains("accessor")) continue;
    for (const Storage& buffer : experiment.storage) {
      if (!buffer.isBuffer() || buffer.name.text != argument[0].bytes()) continue;
      QByteArray call = "__kp_accessor_of(" + buffer.name.text;
      for (const Fragment& size : buffer.dimensions) call += ", (" + size.text + ')';
      splices[argument[0].offset] = {buffer.name.text.size(), call + ')'};
    }
  }
  Fragment arguments = launch.arguments;
  arguments.text = spliced(arguments.text, splices);
  arguments.verbatim = arguments.verbatim && splices.empty();
  return arguments;
}

QByteArray SourceRewrite::skeleton() const {
  // A # line in a body may matter to the text after it, so such a body stays. A #pragma does not.
  std::vector<qsizetype> significantHashes;
  for (const std::vector<Token>& line : preprocessorLines(file().tokens())) {
    if (line.size() > 1 && line[1].text != "pragma") significantHashes.push_back(line[0].offset);
  }
  const auto isDropped = [&](SourceSpan body) {
    const auto next = std::ranges::lower_bound(significantHashes, body.offset);
    return next == significantHashes.end() || !body.contains(*next);
  };

  QByteArray text;
  qsizetype written = 0;
  bool newLine = false;
  auto kernel = own_.kernels.begin();
  for (const Token& token : file().tokens()) {
    const bool inBody = kernel != own_.kernels.end() && kernel->body.contains(token.offset);
    const bool endsBody = inBody && token.end() == kernel->body.end();

    if (inBody && isDropped(kernel->body)) {
      if (endsBody) text += "\n{}";
    } else {
      newLine = newLine || token.firstOnLine;
      if (token.kind == Token::Kind::Comment) continue;
      if (token.offset != written) text += newLine ? '\n' : ' ';
      text.append(token.text);
    }
    written = token.end();
    newLine = false;
    if (!endsBody) continue;
    if (selected_.contains(kernel->name))
      text += own_.headings.codeFor(*kernel, std::bind_front(&SourceRewrite::selectorAfter, this));
    ++kernel;
  }
  return text;
}

}  // namespace kernelpad
