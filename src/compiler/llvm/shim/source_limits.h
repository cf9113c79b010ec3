// Stops a source that would overflow the stack, or take for ever. Clang recurses over the program as it parses, and
// again over each expression's tree, but limits only the depth of brackets.
#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/ErrorHandling.h>

// Is shown every token that the preprocessor reads. Nothing can stop clang at any token but a fatal error.
class Limits final : public clang::PPCallbacks {
  static constexpr size_t MostTokens = 100'000'000, MostExpansions = 10'000'000;
  static constexpr size_t MostOperators = 50'000, MostBrackets = 4096;
  // What parses within this share of the thread's stack leaves enough for the later stages.
  static constexpr ptrdiff_t MostStackBytes = 32 << 20;

  // What is between two brackets. Its tree is no deeper than its operators and its deepest part together.
  struct Level {
    bool isList = false;
    size_t operators = 0, deepestPart = 0, deepestBefore = 0;
    size_t depth() const { return operators + deepestPart; }
  };

  clang::Preprocessor &preprocessor;
  const char *stackStart = static_cast<char *>(__builtin_frame_address(0));
  size_t tokens = 0, expansions = 0, parsedTokens = 0, macroBrackets = 0;
  std::vector<Level> levels{1};
  clang::tok::TokenKind previous = clang::tok::unknown;

  void require(bool holds, const clang::Token &token, const llvm::Twine &complaint) const {
    if (holds)
      return;
    const clang::SourceManager &sources = preprocessor.getSourceManager();
    llvm::report_fatal_error(sources.getExpansionLoc(token.getLocation()).printToString(sources) + ": " + complaint);
  }

  void followDirectiveOrMacro(const clang::Token &token) {
    using namespace clang::tok;
    macroBrackets += token.is(l_paren);
    macroBrackets -= token.is(eod) ? macroBrackets : token.is(r_paren) && macroBrackets;
    require(macroBrackets <= MostBrackets, token, "a macro's brackets are nested too deeply");
  }

  void followProgram(const clang::Token &token) {
    using namespace clang::tok;
    // No macro's arguments are open now. The parser's lookahead shows some tokens twice, which would leave a count.
    macroBrackets = 0;
    Level &level = levels.back();
    bool endsPart = token.is(semi) || (token.is(comma) && level.isList);
    if (token.isOneOf(l_paren, l_square, l_brace)) {
      level.operators++;
      levels.push_back({token.is(l_brace) && (previous == equal || level.isList)});
    } else if (token.isOneOf(r_paren, r_square, r_brace) && levels.size() > 1) {
      size_t depth = std::max(level.depth(), level.deepestBefore);
      endsPart = token.is(r_brace) && !level.isList;
      levels.pop_back();
      levels.back().deepestPart = std::max(levels.back().deepestPart, depth);
    } else if (getPunctuatorSpelling(token.getKind())) {
      level.operators++;
    }
    Level &present = levels.back();
    require(present.depth() <= MostOperators, token, "an expression is more than 50,000 operators deep");
    if (endsPart)
      present = {present.isList, 0, 0, std::max(present.deepestBefore, present.depth())};
    previous = token.getKind();
  }

public:
  explicit Limits(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override {
    require(++expansions <= MostExpansions, name, "the source expands more than 10 million macros");
  }

  void see(const clang::Token &token) {
    ptrdiff_t stackBytes = stackStart - static_cast<char *>(__builtin_frame_address(0));
    require(stackBytes <= MostStackBytes, token, "statements or operators are nested too deeply");
    require(++tokens <= MostTokens, token, "the source expands to more than 100 million tokens");
    if (std::exchange(parsedTokens, preprocessor.getTokenCount()) == preprocessor.getTokenCount())
      followDirectiveOrMacro(token);
    else
      followProgram(token);
  }
};
