#include "core/engine/sim/ptx/parser.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/engine/sim/ptx/terms.h"

namespace kernelpad::sim::ptx {
namespace {

/// Far above any real size, and low enough that sums and products of sizes cannot overflow.
constexpr u64 kLargestSize = u64{1} << 40;
/// Each name is looked for in all the braces around it.
constexpr int kDeepestScope = 1000;

class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text) {}

  Module run() {
    if (!lexer_.at(".version")) lexer_.fail(".version");
    while (!lexer_.at(Token::Kind::End)) readTopLevel();
    return std::move(module_);
  }

 private:
  using Position = std::array<u64, 3>;

  std::string word() { return std::string(lexer_.expect(Token::Kind::Word, "a name")); }

  u64 size(u64 factor = 1) {
    const u64 value = readInteger(lexer_);
    if (value > kLargestSize / std::max<u64>(factor, 1)) lexer_.fail("a smaller size");
    return value * factor;
  }

  void readTopLevel() {
    if (lexer_.accept(".version")) {
      lexer_.take();
    } else if (lexer_.accept(".target")) {
      do {
        const std::string target = word();
        if (target == "debug") module_.debug = true;
        if (target.starts_with("sm_"))
          std::from_chars(target.data() + 3, target.data() + target.size(), module_.capability);
      } while (lexer_.accept(","));
    } else if (lexer_.accept(".address_size")) {
      lexer_.expect("64");
    } else if (lexer_.accept(".file")) {
      readFile();
    } else if (lexer_.accept(".section")) {
      readSection();
    } else if (lexer_.accept(".pragma")) {
      const std::string_view quoted = lexer_.expect(Token::Kind::String, "a string");
      module_.pragmas.emplace_back(quoted.substr(1, quoted.size() - 2));
      lexer_.skipPast(";");
    } else if (lexer_.accept(".alias")) {
      lexer_.skipPast(";");
    } else {
      readDefinition();
    }
  }

  void readFile() {
    const u64 number = readInteger(lexer_);
    const std::string_view quoted = lexer_.expect(Token::Kind::String, "a file name");
    std::string& name = module_.files[number];
    for (size_t i = 1; i + 1 < quoted.size(); ++i) {
      if (quoted[i] != '\\') {
        name += quoted[i];
      } else if (i + 4 < quoted.size() && quoted[i + 1] >= '0' && quoted[i + 1] <= '3') {
        name += static_cast<char>((quoted[i + 1] & 3) * 64 + (quoted[i + 2] & 7) * 8 +
                                  (quoted[i + 3] & 7));
        i += 3;
      } else {
        name += quoted[++i];
      }
    }
    while (lexer_.accept(",")) readInteger(lexer_);
  }

  void readSection() {
    const std::string name(lexer_.take().text);
    if (name != ".debug_info" && name != ".debug_abbrev" && name != ".debug_loc") {
      lexer_.skipPast("}");
      return;
    }
    Section& section = module_.sections[name];
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      if (lexer_.at(Token::Kind::Word)) {
        sectionLabels_[word()] = section.bytes.size();
        lexer_.expect(":");
        continue;
      }
      const auto type = typeNamed(lexer_.expect(Token::Kind::Directive, "data").substr(1));
      if (!type) lexer_.fail("data of a known size");
      do {
        const u64 value = readDatum(section);
        for (int byte = 0; byte < type->bytes(); ++byte)
          section.bytes.push_back(static_cast<u8>(byte < 8 ? value >> (8 * byte) : 0));
      } while (lexer_.accept(","));
    }
  }

  /// A number, a name with an offset, or a distance between labels, which nothing here needs.
  u64 readDatum(Section& section) {
    if (!lexer_.at(Token::Kind::Word) && !lexer_.at(Token::Kind::Directive))
      return readInteger(lexer_);
    const std::string& name = section.symbols[section.bytes.size()] = lexer_.take().text;
    if (lexer_.accept("-")) lexer_.take();
    const auto label = sectionLabels_.find(name);
    return (label != sectionLabels_.end() ? label->second : 0) +
           (lexer_.accept("+") ? readInteger(lexer_) : 0);
  }

  void readDefinition() {
    const bool external = lexer_.accept(".extern");
    for (const char* linkage : {".visible", ".weak", ".common"}) lexer_.accept(linkage);
    if (lexer_.at(".entry") || lexer_.at(".func")) {
      module_.functions.push_back(readFunction());
      return;
    }
    for (Variable& variable : readDeclaration()) {
      variable.external = external;
      module_.variables.push_back(std::move(variable));
    }
  }

  /// The directives before a variable's name.
  Variable readAttributes() {
    Variable variable;
    const std::string_view space = lexer_.expect(Token::Kind::Directive, "a declaration");
    variable.space = spaceNamed(space.substr(1)).value_or(Space::Other);
    u64 components = 1;
    u64 alignment = 0;
    bool typed = false;
    bool pointee = false;
    while (lexer_.at(Token::Kind::Directive)) {
      const std::string_view name = lexer_.take().text.substr(1);
      if (const auto type = typeNamed(name)) {
        variable.type = *type;
        typed = true;
      } else if (name == "align") {
        const u64 value = size();
        if (!pointee) alignment = value;
      } else if (name == "v2" || name == "v4") {
        components = name == "v2" ? 2 : 4;
      } else if (name == "attribute") {
        // Its only other use, .unified, is on functions and in code that the simulator refuses.
        variable.managed = true;
        lexer_.skipPast(")");
      }
      pointee = pointee || name == "ptr";
    }
    if (!typed || (components > 1 && variable.space == Space::Register))
      variable.space = Space::Other;
    variable.bytes = variable.type.bytes() * components;
    variable.alignment = alignment != 0 ? alignment : variable.bytes;
    return variable;
  }

  Variable readDeclarator(Variable variable) {
    variable.name = word();
    variable.order = declarations_++;
    if (lexer_.accept("<")) {
      variable.range = size();
      lexer_.expect(">");
    }
    while (lexer_.accept("[")) {
      variable.bytes = lexer_.at("]") ? 0 : size(variable.bytes);
      lexer_.expect("]");
    }
    if (!lexer_.accept("=")) return variable;
    variable.initialiser = readInitialiser(lexer_);
    const u64 given = variable.initialiser.size() * variable.type.bytes();
    if (variable.bytes == 0) variable.bytes = given;
    if (given > variable.bytes) lexer_.fail("a shorter initialiser");
    return variable;
  }

  std::vector<Variable> readDeclaration() {
    const Variable attributes = readAttributes();
    std::vector<Variable> variables;
    do {
      variables.push_back(readDeclarator(attributes));
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return variables;
  }

  std::vector<Variable> readParameters() {
    std::vector<Variable> parameters;
    if (!lexer_.accept("(") || lexer_.accept(")")) return parameters;
    do {
      parameters.push_back(readDeclarator(readAttributes()));
    } while (lexer_.accept(","));
    lexer_.expect(")");
    return parameters;
  }

  Function readFunction() {
    Function function;
    function.kernel = lexer_.take().text == ".entry";
    function.results = readParameters();
    function.name = word();
    function.parameters = readParameters();
    while (lexer_.at(Token::Kind::Directive)) readFunctionDirective(function);
    if (lexer_.accept(";")) return function;
    lexer_.expect("{");
    function.defined = true;
    readBody(function);
    return function;
  }

  void readFunctionDirective(Function& function) {
    const std::string_view name = lexer_.take().text;
    if (name == ".pragma") {
      lexer_.skipPast(";");
      return;
    }
    u64 product = 1;
    std::array<u64, 3> sizes{1, 1, 1};
    for (size_t axis = 0; lexer_.at(Token::Kind::Number) || lexer_.accept(","); ++axis) {
      const u64 before = std::exchange(product, size(product));
      if (axis < sizes.size() && before != 0) sizes[axis] = product / before;
    }
    if (name == ".maxntid" || name == ".reqntid") function.maxThreads = product;
    if (name == ".reqnctapercluster") function.clusters.size = sizes;
    if (name == ".maxclusterrank") function.clusters.mostBlocks = product;
    if (name == ".explicitcluster") function.clusters.needed = true;
  }

  void readBody(Function& function) {
    function.scopes.emplace_back();
    location_ = -1;
    firstLocation_ = module_.locations.size();
    madeUp_ = false;
    unplacedFrom_.reset();
    for (int scope = 0, depth = 1; depth > 0;) {
      if (lexer_.accept("{")) {
        if (++depth > kDeepestScope) throw SyntaxError("its braces are nested too deeply");
        function.scopes.push_back({.parent = scope});
        scope = static_cast<int>(function.scopes.size()) - 1;
      } else if (lexer_.accept("}")) {
        --depth;
        scope = function.scopes[scope].parent;
      } else if (lexer_.accept(".loc")) {
        readLocation();
      } else if (lexer_.accept(".pragma") || lexer_.at(";")) {
        lexer_.skipPast(";");
      } else if (lexer_.at(Token::Kind::Directive)) {
        for (const Variable& variable : readDeclaration())
          function.scopes[scope].variables[variable.name] = variable;
      } else {
        readStatement(function, scope);
      }
    }
  }

  Position readPosition() {
    return {readInteger(lexer_), readInteger(lexer_), readInteger(lexer_)};
  }

  void readLocation() {
    const Position position = readPosition();
    Location location{position[0], position[1], -1, module_.locations.size() == firstLocation_,
                      position[2] == 0};
    while (lexer_.accept(",")) {
      if (word() != "inlined_at")
        readOperand(lexer_);
      else if (const auto caller = latest_.find(readPosition()); caller != latest_.end())
        location.caller = caller->second;
    }
    const int index = static_cast<int>(module_.locations.size());
    module_.locations.push_back(location);
    latest_[position] = index;
    madeUp_ = location.line == 0 && location.caller < 0;
    if (!madeUp_) location_ = index;
  }

  /// Code that the compiler made up has line 0, and address conversions, which it moves far, have
  /// any line. Both count with what precedes them. After a label that may be the other side of a
  /// branch, so there they count with what follows.
  void place(Statement statement, std::vector<Statement>& statements) {
    if (madeUp_ || statement.opcode.starts_with("cvta")) {
      if (!statements.empty()) statement.location = statements.back().location;
    } else {
      for (size_t at = unplacedFrom_.value_or(SIZE_MAX); at < statements.size(); ++at)
        statements[at].location = location_;
      unplacedFrom_.reset();
    }
    statements.push_back(std::move(statement));
  }

  void readLabel(Function& function, Scope& scope, const std::string& label) {
    if (lexer_.accept(".branchtargets")) {
      do {
        scope.jumpTables[label].push_back(word());
      } while (lexer_.accept(","));
      lexer_.expect(";");
    } else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      lexer_.skipPast(";");
    } else {
      scope.labels[label] = function.statements.size();
      if (!unplacedFrom_) unplacedFrom_ = function.statements.size();
    }
  }

  void readStatement(Function& function, int scope) {
    Statement statement{.scope = scope, .location = location_};
    if (lexer_.accept("@")) {
      const bool negated = lexer_.accept("!");
      statement.guard = Term{.kind = Term::Kind::Name, .name = word(), .negated = negated};
    }
    statement.opcode = word();
    if (!statement.guard && lexer_.accept(":")) {
      readLabel(function, function.scopes[scope], statement.opcode);
      return;
    }
    while (lexer_.at(Token::Kind::Directive)) statement.opcode += lexer_.take().text;
    try {
      if (!lexer_.at(";")) statement.operands.push_back(readOperand(lexer_));
      while (lexer_.accept(",")) statement.operands.push_back(readOperand(lexer_));
      lexer_.expect(";");
    } catch (const SyntaxError&) {
      statement.unreadable = true;
      lexer_.skipPast(";");
    }
    place(std::move(statement), function.statements);
  }

  Lexer lexer_;
  Module module_;
  size_t declarations_ = 0;
  /// Their offsets in their sections.
  std::map<std::string, u64> sectionLabels_;
  int location_ = -1;
  /// Of the function being read.
  size_t firstLocation_ = 0;
  bool madeUp_ = false;
  /// The first of the statements that wait for the next line to be given.
  std::optional<size_t> unplacedFrom_;
  /// The last location seen at each file, line and column, which is what inlined_at refers to.
  std::map<Position, int> latest_;
};

}  // namespace

Module parse(std::string_view text) { return Parser(text).run(); }

}  // namespace kernelpad::sim::ptx
