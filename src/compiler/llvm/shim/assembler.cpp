// Assembles a file of target assembly into an object.

#include "shim.h"

#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

extern "C" bool ferricl_assemble(TargetMachine *machine, Bytes source, Sink object, Sink log) {
  std::string text;
  raw_string_ostream messages(text);
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(source.view(), "<source>"), SMLoc());
  sources.setDiagHandler([](const SMDiagnostic &message, void *to) { message.print(nullptr, *static_cast<raw_ostream *>(to)); },
                         &messages);

  const Target &target = machine->getTarget();
  const MCSubtargetInfo &processor = *machine->getMCSubtargetInfo();
  const MCInstrInfo &instructions = *machine->getMCInstrInfo();
  MCTargetOptions options;
  MCContext context(machine->getTargetTriple(), machine->getMCAsmInfo(), machine->getMCRegisterInfo(), &processor,
                    &sources, &options);
  context.setDiagnosticHandler([&](const SMDiagnostic &message, auto &&...) { message.print(nullptr, messages); });
  std::unique_ptr<MCObjectFileInfo> sections(target.createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(sections.get());

  SmallString<0> bytes;
  raw_svector_ostream output(bytes);
  std::unique_ptr<MCAsmBackend> backend(target.createMCAsmBackend(processor, *machine->getMCRegisterInfo(), options));
  std::unique_ptr<MCObjectWriter> writer = backend->createObjectWriter(output);
  std::unique_ptr<MCCodeEmitter> emitter(target.createMCCodeEmitter(instructions, context));
  std::unique_ptr<MCStreamer> streamer(target.createMCObjectStreamer(
      machine->getTargetTriple(), context, std::move(backend), std::move(writer), std::move(emitter), processor));
  std::unique_ptr<MCAsmParser> parser(createMCAsmParser(sources, context, *streamer, *machine->getMCAsmInfo()));
  std::unique_ptr<MCTargetAsmParser> syntax(target.createMCAsmParser(processor, *parser, instructions, options));
  parser->setTargetParser(*syntax);

  bool succeeded = !parser->Run(false) && !context.hadError();
  object(bytes);
  log(text);
  return succeeded;
}
