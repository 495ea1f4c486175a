#include "core/engine/compile/source_rewrite.h"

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

bool allNamed(const QList<ScannedParameter>& parameters) {
  return std::ranges::none_of(parameters, &QByteArray::isEmpty, &ScannedParameter::name);
}

bool takesSelector(const QByteArray& name, const QList<ScannedKernel>& kernels) {
  int definitions = 0;
  bool open = false;
  for (const ScannedKernel& kernel : kernels) {
    if (kernel.name != name || kernel.redeclares) continue;
    if (!allNamed(kernel.parameters) || !allNamed(kernel.templateParameters)) return false;
    open = open || ++definitions > 1 || !kernel.templateHead.isEmpty() ||
           std::ranges::any_of(kernel.parameters, &ScannedParameter::hasDefault);
  }
  return open;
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

SourceRewrite::SourceRewrite(SourceFile file, const Experiment& experiment)
    : file_(std::move(file)), kernels_(scanKernels(file_)) {
  for (const Variant& variant : experiment.variants) {
    for (const LaunchLine& launch : variant.launches) {
      const SourceSpan span = unqualifiedName(launch.kernel.text);
      const QByteArray name = launch.kernel.text.mid(span.offset, span.length);
      if (takesSelector(name, kernels_)) selected_.append(name);
    }
  }
}

QByteArray SourceRewrite::selectorAfter(const ScannedKernel& kernel) const {
  if (kernel.redeclares || !selected_.contains(kernel.name)) return {};
  const QByteArray instance =
      kernel.templateHead.isEmpty() ? "" : '<' + listOf(kernel.templateParameters) + '>';
  const QByteArray type = "::__kp::BoundKernel<void (*)(" +
                          listOf(kernel.parameters, "decltype(", ")") + "), &" + kernel.name +
                          instance + " >";
  return ' ' + kernel.templateHead + " __device__ inline auto " + kSelectorPrefix + kernel.name +
         '(' + QByteArray(kernel.parameterList).replace("__grid_constant__", "") + ") -> " + type +
         " { return " + type + "::passArguments(" + listOf(kernel.parameters) + "); }";
}

std::optional<QByteArray> SourceRewrite::selectorFor(const LaunchLine& launch) const {
  const SourceSpan name = unqualifiedName(launch.kernel.text);
  if (!selected_.contains(launch.kernel.text.mid(name.offset, name.length))) return std::nullopt;
  return QByteArray(launch.kernel.text).insert(name.offset, kSelectorPrefix);
}

QByteArray SourceRewrite::whole(bool withSelectors) const {
  QByteArray text = file_.text();
  for (auto kernel = kernels_.rbegin(); withSelectors && kernel != kernels_.rend(); ++kernel) {
    text.insert(kernel->body.end(), selectorAfter(*kernel));
  }
  return text;
}

QByteArray SourceRewrite::skeleton() const {
  // A # line in a body may matter to the text after it, so such a body stays. A #pragma does not.
  std::vector<qsizetype> significantHashes;
  for (const std::vector<Token>& line : preprocessorLines(file_.tokens())) {
    if (line.size() > 1 && line[1].text != "pragma") significantHashes.push_back(line[0].offset);
  }
  const auto isDropped = [&](SourceSpan body) {
    const auto next = std::ranges::lower_bound(significantHashes, body.offset);
    return next == significantHashes.end() || !body.contains(*next);
  };

  QByteArray text;
  qsizetype written = 0;
  bool newLine = false;
  auto kernel = kernels_.begin();
  for (const Token& token : file_.tokens()) {
    const bool inBody = kernel != kernels_.end() && kernel->body.contains(token.offset);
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
    if (endsBody) text += selectorAfter(*kernel++);
  }
  return text;
}

}  // namespace kernelpad
