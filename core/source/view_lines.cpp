#include "core/source/view_lines.h"

#include <map>

#include "core/source/line_parser.h"

namespace kernelpad {
namespace {

using ViewOptionParser = Parsed (*)(const LineParser&, std::span<const Tokens>, ViewLine&);

Parsed parseView(LineParser& line, Tokens tokens, ViewKind kind, ViewOptionParser parseOptions) {
  KERNELPAD_TRY(line.checkAssignment(tokens));
  const std::vector<Tokens> parts = splitAtCommas(tokens.subspan(2));
  if (std::ranges::any_of(parts, &Tokens::empty))
    return line.wrong(tokens.subspan(2), "one of these parts is empty");
  if (parts[0].size() != 1 || !line.experiment().placeOfBuffer(parts[0][0].bytes()))
    return line.wrong(parts[0], "expected the name of a buffer from an earlier line");
  ViewLine view{kind, line.fragment(tokens.first(1)), line.fragment(parts[0])};
  KERNELPAD_TRY(parseOptions(line, std::span(parts).subspan(1), view));
  KERNELPAD_TRY(line.declare(tokens.first(1)));
  line.experiment().views.append(view);
  line.addRow(view.name.text, {requiredField("value", tokens.subspan(2))});
  return {};
}

Parsed parseTextureOptions(const LineParser& line, std::span<const Tokens> options,
                           ViewLine& view) {
  static const std::map<std::string_view, Addressing> kModes = {{"clamp", Addressing::Clamp},
                                                                {"wrap", Addressing::Wrap},
                                                                {"mirror", Addressing::Mirror},
                                                                {"border", Addressing::Border}};
  TextureOptions& texture = view.texture;
  texture.plain = options.empty();
  Tokens filter;
  Tokens mode;
  for (const Tokens option : options) {
    const std::string_view word = option.size() == 1 ? option[0].text : "";
    if (word == "point" || word == "linear") {
      if (!std::exchange(filter, option).empty())
        return line.wrong(option, "choose one of point and linear");
      texture.linear = word == "linear";
    } else if (kModes.contains(word)) {
      if (!std::exchange(mode, option).empty())
        return line.wrong(option, "choose one of clamp, wrap, mirror and border");
      texture.addressing = kModes.at(word);
    } else if (word == "normalized" || word == "scaled") {
      (word == "scaled" ? texture.scaled : texture.normalized) = true;
    } else {
      return line.wrong(
          option, "expected point, linear, clamp, wrap, mirror, border, normalized or scaled");
    }
  }
  const bool repeats =
      texture.addressing == Addressing::Wrap || texture.addressing == Addressing::Mirror;
  if (repeats && !texture.normalized)
    return line.wrong(mode, "this needs the option normalized, without which a GPU would clamp");
  return {};
}

Parsed refuseOptions(const LineParser& line, std::span<const Tokens> options, ViewLine& /*view*/) {
  return options.empty() ? Parsed() : line.wrong(options[0], "a surface has no options");
}

Parsed parseMapOptions(const LineParser& line, std::span<const Tokens> options, ViewLine& view) {
  for (const Tokens option : options) {
    if (option.size() < 4 || !option[0].isAnyOf({"box", "swizzle"}) || option[1].text != "(" ||
        closingBracket(option, 1) + 1 != option.size())
      return line.wrong(option, "expected box(D, ...) or swizzle(BYTES)");
    const bool box = option[0].text == "box";
    if (box ? !view.box.isEmpty() : view.swizzle.has_value())
      return line.wrong(option.first(1), "this is already given");
    const Tokens inside = option.subspan(2, option.size() - 3);
    if (!box) {
      KERNELPAD_TRY(line.checkOneValue(inside));
      view.swizzle = line.fragment(inside);
      continue;
    }
    for (const Tokens size : splitAtCommas(inside, mentions(inside, {">"}))) {
      if (size.empty()) return line.wrong(inside, "one of these sizes is empty");
      view.box.append(line.fragment(size));
    }
  }
  return view.box.isEmpty() ? line.wrong({}, "expected box(D, ...) after the buffer") : Parsed();
}

}  // namespace

Parsed parseTexture(LineParser& line, Tokens tokens) {
  return parseView(line, tokens, ViewKind::Texture, parseTextureOptions);
}

Parsed parseSurface(LineParser& line, Tokens tokens) {
  return parseView(line, tokens, ViewKind::Surface, refuseOptions);
}

Parsed parseTensorMap(LineParser& line, Tokens tokens) {
  return parseView(line, tokens, ViewKind::TensorMap, parseMapOptions);
}

}  // namespace kernelpad
