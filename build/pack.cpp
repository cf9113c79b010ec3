// pack INPUT.bc OUTPUT PREFIX: splits a bitcode library into one small module per built-in name.
//
// Opening all of libclc costs tens of milliseconds, so the driver opens only the members that a program calls.
// The archive is a u32 count, then per member four u32 (offset and size of its name and of its bitcode), sorted
// by name, then the bytes. src/compiler/builtins/archive.rs reads it.

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <fstream>
#include <map>

using namespace llvm;

// The source name inside a mangled one: all overloads of a built-in share a member.
static std::string memberOf(StringRef symbol) {
  StringRef rest = symbol;
  size_t length;
  return (rest.consume_front("_Z") && !rest.consumeInteger(10, length) ? rest.take_front(length) : symbol).str();
}

// Declares in a member whatever its definitions refer to.
struct Declarer final : ValueMaterializer {
  Module &member;
  explicit Declarer(Module &member) : member(member) {}

  Value *materialize(Value *value) override {
    auto *global = dyn_cast<GlobalObject>(value);
    if (!global)
      return nullptr;
    if (GlobalValue *known = member.getNamedValue(global->getName()))
      return known;
    if (auto *function = dyn_cast<Function>(global)) {
      auto *copy = Function::Create(function->getFunctionType(), GlobalValue::ExternalLinkage, function->getName(),
                                    member);
      copy->copyAttributesFrom(function);
      return copy;
    }
    auto *variable = cast<GlobalVariable>(global);
    auto *copy = new GlobalVariable(member, variable->getValueType(), variable->isConstant(),
                                    GlobalValue::ExternalLinkage, nullptr, variable->getName(), nullptr,
                                    GlobalValue::NotThreadLocal, variable->getAddressSpace());
    copy->copyAttributesFrom(variable);
    return copy;
  }
};

static std::string extract(const Module &library, ArrayRef<GlobalObject *> definitions) {
  Module member("", library.getContext());
  member.setDataLayout(library.getDataLayout());
  member.setTargetTriple(library.getTargetTriple());
  Declarer declarer(member);
  for (GlobalObject *definition : definitions) {
    ValueToValueMapTy map;
    Value *copy = declarer.materialize(definition);
    if (auto *function = dyn_cast<Function>(definition)) {
      for (Argument &argument : function->args())
        map[&argument] = cast<Function>(copy)->getArg(argument.getArgNo());
      SmallVector<ReturnInst *> returns;
      CloneFunctionInto(cast<Function>(copy), function, map, CloneFunctionChangeType::ClonedModule, returns, "",
                        nullptr, nullptr, &declarer);
    } else {
      Constant *initializer = cast<GlobalVariable>(definition)->getInitializer();
      cast<GlobalVariable>(copy)->setInitializer(MapValue(initializer, map, RF_None, nullptr, &declarer));
    }
  }
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(member, stream);
  return bitcode;
}

// String attributes describe the machine that the library was compiled for; the driver supplies the real one.
static void forgetMachine(Function &function) {
  for (Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      function.removeFnAttr(attribute.getKindAsString());
}

// A built-in may move halves as integers, so its accesses must alias those of any type.
static void forgetAccessTypes(Function &function) {
  for (Instruction &instruction : instructions(function))
    instruction.setMetadata(LLVMContext::MD_tbaa, nullptr);
}

// libclc computes functions such as mul24 and mad_hi in signed types, whose overflow LLVM takes for poison. OpenCL
// gives those functions a value for any arguments.
static void letIntegersWrap(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (isa<OverflowingBinaryOperator>(instruction))
      instruction.dropPoisonGeneratingFlags();
}

int main(int argc, char **argv) {
  LLVMContext context;
  SMDiagnostic error;
  std::unique_ptr<Module> library = argc == 4 ? parseIRFile(argv[1], error, context) : nullptr;
  if (!library) {
    error.print("pack", errs());
    return 1;
  }

  bool isLibclc = StringRef(argv[3]).starts_with("libclc");

  // The overlay defines these by way of libclc's own.
  for (auto [symbol, renamed] : {std::pair{"_Z3sind", "libclc_sin"}, {"_Z3cosd", "libclc_cos"}})
    if (Function *function = library->getFunction(symbol); function && isLibclc)
      function->setName(renamed);

  std::map<std::string, std::vector<GlobalObject *>> members;
  for (GlobalObject &global : library->global_objects()) {
    if (auto *function = dyn_cast<Function>(&global)) {
      forgetMachine(*function);
      forgetAccessTypes(*function);
      if (isLibclc)
        letIntegersWrap(*function);
    }
    if (global.isDeclaration() || global.getName().starts_with("llvm."))
      continue;
    // A private helper or table becomes a member too, under a name that no program can spell.
    if (global.hasLocalLinkage())
      global.setName(std::string(argv[3]) + "." + global.getName().str());
    global.setLinkage(GlobalValue::ExternalLinkage);
    global.setComdat(nullptr);
    members[memberOf(global.getName())].push_back(&global);
  }

  std::vector<uint32_t> index = {uint32_t(members.size())};
  std::string bytes;
  for (auto &[name, definitions] : members)
    for (const std::string &part : {name, extract(*library, definitions)}) {
      index.insert(index.end(), {uint32_t(4 + 16 * members.size() + bytes.size()), uint32_t(part.size())});
      bytes += part;
    }
  std::ofstream out(argv[2], std::ios::binary);
  out.write(reinterpret_cast<const char *>(index.data()), 4 * index.size()) << bytes << std::flush;
  return !out;
}
