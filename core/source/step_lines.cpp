#include "core/source/step_lines.h"

#include <algorithm>

#include "core/source/line_parser.h"

namespace kernelpad {
namespace {

Variant& variantInHand(LineParser& line) {
  QList<Variant>& variants = line.experiment().variants;
  if (variants.isEmpty()) variants.append(Variant{{"default", spanOf({&line.word(), 1}), false}});
  return variants.last();
}

/// The tokens are those after the arguments.
Parsed parseLaunchForms(const LineParser& line, Tokens tokens, LaunchLine& launch) {
  if (tokens.empty()) return {};
  const Tokens word = tokens.first(1);
  if (!word[0].isAnyOf({"cooperative", "cluster"}))
    return line.wrong(tokens, "expected cooperative, cluster(X, Y, Z) or the end of the line");
  const bool cooperative = word[0].text == "cooperative";
  if (cooperative ? launch.cooperative : launch.cluster.has_value())
    return line.wrong(word, "this is already given");
  size_t end = 1;
  if (cooperative) {
    launch.cooperative = true;
  } else {
    if (tokens.size() < 4 || tokens[1].text != "(" || tokens[2].text == ")")
      return line.wrong(word, "expected the cluster's size in ( ), as in cluster(2)");
    end = closingBracket(tokens, 1) + 1;
    launch.cluster = line.fragment(tokens.subspan(2, end - 3));
  }
  return parseLaunchForms(line, tokens.subspan(end), launch);
}

}  // namespace

Parsed parseVariant(LineParser& line, Tokens tokens) {
  const Fragment name{spell(tokens), spanOf(tokens)};
  for (const Variant& earlier : std::as_const(line.experiment().variants)) {
    if (earlier.name.text == name.text) return line.wrong(tokens, "another variant has this name");
  }
  line.experiment().variants.append(Variant{name});
  line.addRow({}, {requiredField("name", tokens)});
  return {};
}

Parsed parseLaunch(LineParser& line, Tokens tokens) {
  const size_t open = findTriple(tokens, "<", 0);
  if (open == 0) return line.wrong(tokens.first(3), "expected a kernel's name before <<<");
  const size_t close = findTriple(tokens, ">", open);
  if (close == tokens.size())
    return line.wrong(tokens, "expected <<<GRID, BLOCK>>> after the kernel");
  const Tokens configuration = tokens.subspan(open + 3, close - open - 3);
  if (splitAtCommas(configuration).size() < 2) {
    return line.wrong(tokens.subspan(open, close + 3 - open), "expected a grid and a block");
  }
  const Tokens call = tokens.subspan(close + 3);
  if (call.empty() || call[0].text != "(") {
    return line.wrong(tokens.subspan(close), "expected the arguments in ( ) after >>>");
  }
  const size_t end = closingBracket(call, 0) + 1;
  LaunchLine launch{line.fragment(tokens.first(open)), line.fragment(configuration),
                    line.fragment(call.first(end))};
  KERNELPAD_TRY(parseLaunchForms(line, call.subspan(end), launch));
  Variant& variant = variantInHand(line);
  variant.launches.append(launch);
  variant.steps.append({Step::Kind::Launch, launch.kernel});
  line.addRow({}, fieldsOf(launch));
  return {};
}

Parsed parseCall(LineParser& line, Tokens tokens) {
  if (const size_t launch = findTriple(tokens, "<", 0); launch < tokens.size()) {
    return tl::unexpected(Mistake{spanOf(tokens.subspan(launch, 3)), "a call has no <<< >>>",
                                  "To start a kernel, write launch in place of call."});
  }
  // Template arguments may have brackets of their own.
  size_t open = findOutsideBrackets(tokens, "(");
  if (const size_t angle = findOutsideBrackets(tokens, "<"); angle < open)
    open = findOutsideBrackets(tokens, "(", std::min(matchingAngle(tokens, angle), tokens.size()));
  if (open == 0 || !(tokens[0].isIdentifier() || tokens[0].text == ":"))
    return line.wrong(tokens.first(1), "expected a function's name");
  if (open >= tokens.size())
    return line.wrong(tokens, "expected the arguments in ( ) after the function");
  const size_t end = closingBracket(tokens, open) + 1;
  if (end < tokens.size()) return line.wrong(tokens.subspan(end), "expected the end of the line");

  const Fragment function = line.fragment(tokens.first(open));
  const LaunchLine call{.kernel = function,
                        .configuration = {"1, 1", function.span, false},
                        .arguments = line.fragment(tokens.subspan(open)),
                        .call = CallInputs()};
  Variant& variant = variantInHand(line);
  variant.launches.append(call);
  variant.steps.append({Step::Kind::Launch, function});
  line.addRow({}, fieldsOf(call));
  return {};
}

Parsed parseRepeat(LineParser& line, Tokens tokens) {
  // Even a broken line opens its loop, so that its `end` is not reported too.
  KERNELPAD_TRY(line.openLoop());
  const size_t with = findOutsideBrackets(tokens, "with", 1);
  const Tokens count = tokens.first(with);
  KERNELPAD_TRY(line.checkOneValue(count));
  Step step{Step::Kind::Repeat, line.fragment(count)};
  if (with < tokens.size()) {
    const Tokens name = tokens.subspan(with + 1);
    if (name.size() != 1 || !name[0].isIdentifier())
      return line.wrong(tokens.subspan(with), R"(expected one name after "with")");
    KERNELPAD_TRY(line.declare(name));
    step.second = line.fragment(name);
  }
  variantInHand(line).steps.append(step);
  line.addRow({}, {requiredField("count", count)});
  return {};
}

Parsed parseEnd(LineParser& line, Tokens /*tokens*/) {
  KERNELPAD_TRY(line.closeLoop());
  variantInHand(line).steps.append({Step::Kind::End, line.fragment({&line.word(), 1})});
  return {};
}

Parsed parseSwap(LineParser& line, Tokens tokens) {
  // As in C++, they may stand in brackets.
  if (tokens[0].text == "(" && closingBracket(tokens, 0) + 1 == tokens.size())
    tokens = tokens.subspan(1, tokens.size() - 2);
  if (tokens.size() != 3 || !tokens[0].isIdentifier() || tokens[1].text != "," ||
      !tokens[2].isIdentifier())
    return line.wrong(tokens, "expected two names, with a comma between them");
  if (tokens[0].text == tokens[2].text)
    return line.wrong(tokens, "these are the same, so nothing would be swapped");
  variantInHand(line).steps.append(
      {Step::Kind::Swap, line.fragment(tokens.first(1)), line.fragment(tokens.last(1))});
  return {};
}

Parsed parseGraph(LineParser& line, Tokens /*tokens*/) {
  variantInHand(line).graph = true;
  return {};
}

}  // namespace kernelpad
