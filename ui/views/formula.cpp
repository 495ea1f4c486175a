#include "ui/views/formula.h"

#include <QFontMetricsF>
#include <QHash>
#include <QPainter>

namespace kernelpad::ui {
namespace {

constexpr qsizetype kLongestFormula = 1000;
constexpr int kDeepestFormula = 16;

/// What TeX's commands stand for.
const QHash<QString, QString>& texSymbols() {
  static const QHash<QString, QString> symbols = [] {
    const QStringList words =
        QString(
            "alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ iota ι "
            "kappa κ lambda λ mu μ nu ν xi ξ pi π rho ρ sigma σ tau τ upsilon υ phi φ varphi φ "
            "chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Phi Φ Psi Ψ "
            "Omega Ω ell ℓ cdot · times × div ÷ pm ± oplus ⊕ otimes ⊗ circ ∘ ast ∗ le ≤ leq ≤ ge ≥ "
            "geq ≥ ne ≠ neq ≠ approx ≈ sim ∼ equiv ≡ ll ≪ gg ≫ in ∈ to → rightarrow → leftarrow ← "
            "gets ← Rightarrow ⇒ mid | infty ∞ partial ∂ nabla ∇ dots … ldots … cdots ⋯ top ⊤ "
            "lceil ⌈ rceil ⌉ lfloor ⌊ rfloor ⌋ langle ⟨ rangle ⟩ lvert | rvert | | ‖ sum ∑ prod ∏ "
            "int ∫ { { } } % % _ _ & & # # $ $ log log ln ln exp exp max max min min sin sin "
            "cos cos tan tan tanh tanh lim lim bmod mod mod mod")
            .split(' ');
    QHash<QString, QString> table;
    for (qsizetype at = 0; at < words.size(); at += 2) table[words[at]] = words[at + 1];
    return table;
  }();
  return symbols;
}

class Typesetter {
 public:
  struct Style {
    double scale = 1;
    bool ownLine = false;
    bool upright = false;

    Style smaller(double factor) const { return {std::max(0.62, scale * factor), false, upright}; }
  };

  Typesetter(QString tex, const QFont& font) : tex_(std::move(tex)), font_(font) {}

  std::optional<Formula> setAll(bool ownLine) {
    const Formula whole = row({.ownLine = ownLine});
    return failed_ || at_ < tex_.size() ? std::nullopt : std::optional(whole);
  }

 private:
  enum class Role { Plain, Opening, Sign, Relation, Comma, Function, Large };
  struct Atom {
    Formula shape;
    Role role = Role::Plain;
  };

  double em(const Style& style) const { return QFontInfo(font_).pixelSize() * style.scale; }
  /// Where a minus sign is, above the baseline.
  double axis(const Style& style) const { return 0.3 * em(style); }

  bool sees(const QString& text) {
    while (at_ < tex_.size() && tex_[at_].isSpace()) ++at_;
    const qsizetype end = at_ + text.size();
    return QStringView(tex_).sliced(at_).startsWith(text) &&
           (!text.back().isLetter() || end >= tex_.size() || !tex_[end].isLetter());
  }
  bool take(const QString& text) {
    const bool seen = sees(text);
    if (seen) at_ += text.size();
    return seen;
  }

  Formula glyphs(const QString& text, const Style& style, bool italic = false) const {
    QFont font = font_;
    font.setPointSizeF(font_.pointSizeF() * style.scale);
    font.setItalic(italic);
    const QFontMetricsF metrics(font);
    const QRectF ink = metrics.tightBoundingRect(text);
    return {std::max(metrics.horizontalAdvance(text), ink.right()),
            std::max(-ink.top(), 0.0),
            std::max(ink.bottom(), 0.0),
            {{{}, text, font}}};
  }

  /// With its middle on the axis, and at least this high.
  Formula enlarged(const QString& text, const Style& style, double height) const {
    Formula shape = glyphs(text, style);
    const double factor =
        std::clamp(height / std::max(1.0, shape.ascent + shape.descent), 1.0, 4.0);
    if (factor < 1.1) return shape;
    shape = glyphs(text, {style.scale * factor});
    Formula centred;
    centred.place(shape, {0, (shape.ascent - shape.descent) / 2 - axis(style)});
    return centred;
  }

  /// Up to a closing brace, a \right or the end.
  Formula row(const Style& style) {
    Formula whole;
    Role before = Role::Opening;
    while (!failed_ && !sees("}") && !sees("\\right") && at_ < tex_.size()) {
      Atom next = sees("^") || sees("_") ? Atom() : atom(style);
      addScripts(next, style);
      // A sign with nothing before it belongs to what follows.
      if (next.role == Role::Sign && before != Role::Plain) next.role = Role::Opening;
      const double gap = whole.width > 0 && style.scale > 0.75 ? gapBetween(before, next.role) : 0;
      whole.place(next.shape, {whole.width + gap * em(style), 0});
      before = next.role;
    }
    return whole;
  }

  /// In ems.
  static double gapBetween(Role left, Role right) {
    if (left == Role::Relation || right == Role::Relation) return left == right ? 0 : 0.28;
    if (left == Role::Sign || right == Role::Sign) return 0.22;
    if (left == Role::Opening || (left == Role::Function && right == Role::Opening)) return 0;
    return left >= Role::Comma || right >= Role::Function ? 0.17 : 0;
  }

  Atom atom(const Style& style) {
    Atom made;
    if (sees("}") || at_ == tex_.size() || ++depth_ > kDeepestFormula) {
      failed_ = true;
    } else if (take("{")) {
      made.shape = row(style);
      failed_ = failed_ || !take("}");
    } else if (take("\\")) {
      made = command(style);
    } else {
      failed_ = failed_ || QString("&#^_").contains(tex_[at_]);
      const qsizetype length = tex_[at_].isHighSurrogate() && at_ + 1 < tex_.size() ? 2 : 1;
      made = symbol(tex_.mid(at_, length).replace('-', u'−').replace('\'', u'′'), style);
      at_ += length;
    }
    --depth_;
    return made;
  }

  Atom symbol(const QString& text, const Style& style) const {
    if (text == "∑" || text == "∏" || text == "∫")
      return {enlarged(text, style, style.ownLine ? 1.4 * em(style) : 0), Role::Large};
    Role role = text.size() > 1 && text.front().isLetter() ? Role::Function : Role::Plain;
    if (QString("+−·×÷±⊕⊗∘∗*").contains(text) || text == "mod") role = Role::Sign;
    if (QString("=<>≤≥≠≈∼≡≪≫∈→←⇒:").contains(text)) role = Role::Relation;
    if (QString("([{⌈⌊⟨").contains(text)) role = Role::Opening;
    if (text == "," || text == ";") role = Role::Comma;
    return {glyphs(text, style, !style.upright && text.size() == 1 && text.front().isLetter()),
            role};
  }

  Atom command(Style style) {
    static const QHash<QString, double> spaces{{",", 0.17}, {":", 0.22}, {";", 0.28}, {" ", 0.3},
                                               {"!", 0},    {"quad", 1}, {"qquad", 2}};
    const qsizetype start = at_;
    while (at_ < tex_.size() && tex_[at_].isLetter()) ++at_;
    if (at_ == start && at_ < tex_.size()) ++at_;
    const QString name = tex_.mid(start, at_ - start);
    if (texSymbols().contains(name)) return symbol(texSymbols()[name], style);
    if (spaces.contains(name)) return {{.width = spaces[name] * em(style)}};
    if (name == "frac" || name == "tfrac" || name == "dfrac") return {fraction(style)};
    if (name == "sqrt" && !sees("[")) return {root(style)};
    if (name == "left") return {bracketed(style)};
    if (name == "bar" || name == "overline") return {overlined(atom(style).shape, style)};
    if (name == "mathrm" || name == "operatorname") {
      style.upright = true;
      return {atom(style).shape};
    }
    const qsizetype end = name == "text" && take("{") ? tex_.indexOf('}', at_) : -1;
    const QString words = tex_.mid(at_, end - at_).replace("\\_", "_").replace("\\%", "%");
    failed_ = failed_ || end < 0 || words.contains('\\') || words.contains('{');
    if (failed_) return {};
    at_ = end + 1;
    return {glyphs(words, style)};
  }

  void addScripts(Atom& base, const Style& style) {
    std::optional<Formula> above;
    std::optional<Formula> below;
    while (!failed_ && (sees("^") || sees("_"))) {
      std::optional<Formula>& script = tex_[at_++] == '^' ? above : below;
      failed_ = script.has_value();
      if (!failed_) script = atom(style.smaller(0.72)).shape;
    }
    if (!above && !below) return;
    const Formula core = base.shape;
    const Formula up = above.value_or(Formula());
    const Formula down = below.value_or(Formula());
    const double size = em(style);
    if (base.role == Role::Large && style.ownLine) {
      const double width = std::max({core.width, up.width, down.width});
      base.shape = {};
      base.shape.place(core, {(width - core.width) / 2, 0});
      base.shape.place(up, {(width - up.width) / 2, -core.ascent - 0.2 * size - up.descent});
      base.shape.place(down, {(width - down.width) / 2, core.descent + 0.2 * size + down.ascent});
      return;
    }
    const double raise =
        std::max({0.42 * size, core.ascent - 0.35 * size, up.descent + 0.2 * size});
    const double drop = std::max(
        {(above ? 0.3 : 0.2) * size, core.descent - 0.05 * size, down.ascent - 0.45 * size});
    if (above) base.shape.place(up, {core.width + 0.04 * size, -raise});
    if (below) base.shape.place(down, {core.width, drop});
    base.shape.width += 0.05 * size;
  }

  Formula fraction(const Style& style) {
    const Style inner = style.smaller(style.ownLine ? 1 : 0.8);
    const Formula top = atom(inner).shape;
    const Formula bottom = atom(inner).shape;
    const double gap = (style.ownLine ? 0.25 : 0.15) * em(style);
    Formula whole{.width = std::max(top.width, bottom.width) + 2 * gap};
    whole.place(top, {(whole.width - top.width) / 2, -axis(style) - gap - top.descent});
    whole.place(bottom, {(whole.width - bottom.width) / 2, -axis(style) + gap + bottom.ascent});
    whole.rules.append({gap / 2, -axis(style), whole.width - gap / 2, -axis(style)});
    return whole;
  }

  Formula overlined(Formula shape, const Style& style) const {
    shape.ascent += 0.18 * em(style);
    shape.rules.append({0, -shape.ascent, shape.width, -shape.ascent});
    return shape;
  }

  Formula root(const Style& style) {
    const double size = em(style);
    Formula inside = atom(style).shape;
    inside.ascent = std::max(inside.ascent, 0.6 * size);
    inside.width += 0.1 * size;
    Formula whole;
    whole.place(overlined(inside, style), {0.6 * size, 0});
    const QPointF hook(0.12 * size, whole.descent - 0.4 * size);
    const QPointF foot(0.32 * size, whole.descent);
    whole.rules += {{hook + QPointF(-0.1 * size, 0.08 * size), hook},
                    {hook, foot},
                    {foot, {0.6 * size, -whole.ascent}}};
    return whole;
  }

  Formula bracketed(const Style& style) {
    const auto bracket = [&] {
      return take(".") ? QString() : atom(style).shape.glyphs.value(0).text;
    };
    const QString left = bracket();
    const Formula inside = row(style);
    failed_ = failed_ || !take("\\right");
    if (failed_) return {};
    const double height = 2 * std::max(inside.ascent - axis(style), inside.descent + axis(style));
    Formula whole = enlarged(left, style, height);
    whole.place(inside, {whole.width, 0});
    whole.place(enlarged(bracket(), style, height), {whole.width, 0});
    return whole;
  }

  QString tex_;
  QFont font_;
  qsizetype at_ = 0;
  int depth_ = 0;
  bool failed_ = false;
};

}  // namespace

std::optional<Formula> Formula::set(const QString& tex, const QFont& font, bool ownLine) {
  if (tex.size() > kLongestFormula) return std::nullopt;
  return Typesetter(tex, font).setAll(ownLine);
}

void Formula::place(const Formula& part, QPointF at) {
  for (const Glyphs& each : part.glyphs) glyphs.append({each.at + at, each.text, each.font});
  for (const QLineF& rule : part.rules) rules.append(rule.translated(at));
  width = std::max(width, at.x() + part.width);
  ascent = std::max(ascent, part.ascent - at.y());
  descent = std::max(descent, part.descent + at.y());
}

void Formula::draw(QPainter& painter) const {
  for (const Glyphs& each : glyphs) {
    painter.setFont(each.font);
    painter.drawText(each.at, each.text);
  }
  painter.drawLines(rules);
}

}  // namespace kernelpad::ui
