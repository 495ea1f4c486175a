#include <QRandomGenerator>
#include <QTest>

#include "core/engine/debugger/evaluator.h"
#include "core/engine/sim/ptx/lexer.h"
#include "core/engine/sim/ptx/parser.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

class DebugInfoTest : public QObject {
  Q_OBJECT

  sim::ptx::Module module_;

  /// What the evaluator relies on, however damaged the DWARF was.
  static bool isSound(const sim::ptx::SourceScopes& scopes, const sim::ptx::Module& module) {
    for (const auto& [index, function] : scopes.functions) {
      for (const sim::ptx::ScopedVariable& variable : function.variables)
        if (variable.type == nullptr ||
            variable.scope.end > module.functions.at(index).statements.size())
          return false;
    }
    return std::ranges::all_of(scopes.types, [](const sim::ptx::DebugType& type) {
      sim::typeName(type);
      const bool readable = !sim::isScalar(type) || (type.bytes >= 1 && type.bytes <= 8);
      return readable && std::ranges::all_of(sim::membersOf(type), [](const auto& member) {
               return member.type != nullptr && member.bits + member.shift <= 64;
             });
    });
  }

 private slots:
  void initTestCase() {
    Lab lab("sim");
    const CompileRequest source{.name = "a.cu",
                                .text = R"(
enum Level { Low = -2 };
struct Base { int bits : 3; Level level; };
struct Node : Base { Node* next; union { float real; char bytes[2][2]; }; };
__global__ void k(Node* nodes) {
  for (Node node = *nodes; node.next;) { double x = node.real; node = *node.next; }
})",
                                .device = lab.device,
                                .goal = CompileGoal::Kernels,
                                .secondPass = true,
                                .forDebugger = true};
    const auto compiled =
        await<Compilation>([&](const auto& done) { lab.compiler.compile(source, done); });
    QVERIFY(compiled.ok());
    module_ = sim::ptx::parse(compiled.ptx.toStdString());
  }

  void readsTypesAndScopes() {
    const sim::ptx::SourceScopes scopes = sim::ptx::readSourceScopes(module_);
    const std::vector<sim::ptx::ScopedVariable>& variables =
        scopes.functions.begin()->second.variables;
    QStringList found;
    for (const auto& variable : variables)
      found << sim::typeName(*variable.type) + ' ' + variable.name.c_str();
    for (const auto& member : sim::membersOf(*variables.at(1).type))
      found << QString("%1 %2@%3")
                   .arg(sim::typeName(*member.type), member.name.c_str())
                   .arg(member.offset);
    QCOMPARE(found.join(", "),
             "Node* nodes, Node node, double x, int bits@0, Level level@4, Node* next@8, float "
             "real@16, char[2][2] bytes@16");
    QVERIFY(variables[1].scope.first < variables[2].scope.first &&
            variables[2].scope.end <= variables[1].scope.end);
  }

  void damageIsRefusedOrHarmless() {
    QRandomGenerator random(17);
    int read = 0;
    constexpr int kTries = 3000;
    for (int trial = 0; trial < kTries; ++trial) {
      sim::ptx::Module damaged = module_;
      for (int change = random.bounded(3); change >= 0; --change) {
        std::vector<sim::u8>& bytes =
            damaged.sections[random.bounded(4) == 0 ? ".debug_abbrev" : ".debug_info"].bytes;
        bytes[random.bounded(static_cast<int>(bytes.size()))] =
            static_cast<sim::u8>(random.bounded(256));
      }
      try {
        QVERIFY2(isSound(sim::ptx::readSourceScopes(damaged), damaged),
                 qPrintable(QString::number(trial)));
        ++read;
      } catch (const sim::ptx::SyntaxError& error) {
        QCOMPARE(error.what(), "its debug information is damaged");
      }
    }
    QVERIFY(read > kTries / 10 && read < kTries);
  }
};

KERNELPAD_SUITE(DebugInfoTest)

}  // namespace kernelpad::test

#include "debug_info_test.moc"
