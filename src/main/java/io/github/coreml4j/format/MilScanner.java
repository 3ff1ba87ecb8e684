package io.github.coreml4j.format;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.limits.Limits;
import java.util.function.Supplier;

/** Reads the words, strings and punctuation of a program's text, and knows where it is. */
final class MilScanner {
  private static final int SHOWN_CHARACTERS = 30;
  private static final String PUNCTUATION = "()[]{}<>,;=\"";

  private final String subject;
  private final String text;
  private int position;
  private int tokenStart;
  private int depth;

  MilScanner(String subject, String text) {
    this.subject = subject;
    this.text = text;
  }

  /** Returns the next character that is not white space, or 0 at the end. */
  char peek() {
    while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
      position++;
    }
    tokenStart = position;
    return position < text.length() ? text.charAt(position) : 0;
  }

  /** Returns the character that follows the next word. */
  char peekPastWord() {
    int start = position;
    word("a name");
    char next = peek();
    position = start;
    return next;
  }

  /** Consumes the symbol if it comes next. */
  boolean accept(String symbol) {
    peek();
    boolean found = text.startsWith(symbol, position);
    position += found ? symbol.length() : 0;
    return found;
  }

  void expect(String symbol) {
    if (!accept(symbol)) {
      throw expected("\"" + symbol + "\"");
    }
  }

  void expectEnd() {
    peek();
    if (position < text.length()) {
      throw expected("the end of the file");
    }
  }

  /** Reads a name or a number. */
  String word(String expected) {
    peek();
    position = endOfWord();
    if (position == tokenStart) {
      throw expected(expected);
    }
    return text.substring(tokenStart, position);
  }

  private int endOfWord() {
    int end = tokenStart;
    while (end < text.length()
        && !Character.isWhitespace(text.charAt(end))
        && PUNCTUATION.indexOf(text.charAt(end)) < 0) {
      end++;
    }
    return end;
  }

  long integer(long min, long max) {
    try {
      long value = Long.parseLong(word("an integer"));
      if (min <= value && value <= max) {
        return value;
      }
    } catch (NumberFormatException e) {
      throw expected("an integer");
    }
    throw expected("an integer from " + min + " to " + max);
  }

  String string() {
    expect("\"");
    StringBuilder string = new StringBuilder();
    while (position < text.length()) {
      char next = text.charAt(position++);
      if (next == '"') {
        return string.toString();
      }
      string.append(
          next == '\\' && position < text.length() ? unescape(text.charAt(position++)) : next);
    }
    throw error("the string never ends");
  }

  private static char unescape(char letter) {
    return switch (letter) {
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      default -> letter;
    };
  }

  /** Reads elements with commas between them, in a pair of brackets. */
  void sequence(String open, String close, Runnable element) {
    expect(open);
    if (!accept(close)) {
      do {
        element.run();
      } while (accept(","));
      expect(close);
    }
  }

  /** Passes over a pair of brackets of any kind, with all that is inside. */
  void skipBrackets() {
    int open = 0;
    do {
      char next = peek();
      if (position == text.length()) {
        throw expected("a closing bracket");
      }
      if (next == '"') {
        string();
      } else {
        open += ("([{<".indexOf(next) >= 0 ? 1 : 0) - (")]}>".indexOf(next) >= 0 ? 1 : 0);
        position++;
      }
    } while (open > 0);
  }

  /** Reads something that may contain its own kind. */
  <T> T nested(Supplier<T> reader) {
    if (++depth > Limits.FILE_NESTING) {
      throw error("blocks and types nest more than " + Limits.FILE_NESTING + " deep");
    }
    T result = reader.get();
    depth--;
    return result;
  }

  /** Blames the token that was last looked at. */
  ModelException expected(String what) {
    if (tokenStart == text.length()) {
      return error("expected " + what + " but the file ends. Copy or download it again");
    }
    int end = Math.clamp(endOfWord(), tokenStart + 1, tokenStart + SHOWN_CHARACTERS);
    return error("expected " + what + " but found \"" + text.substring(tokenStart, end) + "\"");
  }

  ModelException error(String problem) {
    long line = 1 + text.chars().limit(tokenStart).filter(c -> c == '\n').count();
    int column = tokenStart - text.lastIndexOf('\n', tokenStart - 1);
    return BadFile.because(
        subject + ", line " + line + ", column " + column + ": " + problem + ".");
  }
}
