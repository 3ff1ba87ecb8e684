package io.github.coreml4j.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/**
 * Compiles every {@code java} block of the README and of {@code docs/}. A block is statements or a
 * class's members. It sees the fields of {@link Given} and the packages below, and may start with
 * imports of its own.
 */
class SnippetsTest {
  private static final List<String> PACKAGES =
      List.of(
          "io.github.coreml4j",
          "java.io",
          "java.nio",
          "java.nio.file",
          "java.time",
          "java.util",
          "java.util.concurrent",
          "org.junit.jupiter.api",
          "org.junit.jupiter.params",
          "org.junit.jupiter.params.provider");

  private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java *\\R(.*?)^ *```");
  private static final Pattern IMPORT = Pattern.compile("(?m)^ *import .*;");

  /** A block as a source file, whose lines have the numbers that they have in the page. */
  private static final class Snippet extends SimpleJavaFileObject {
    private final Path page;
    private final String source;

    Snippet(Path page, long linesBefore, String code, boolean statements) {
      super(URI.create("snippet:///Snippet.java"), Kind.SOURCE);
      this.page = page;
      this.source =
          PACKAGES.stream().map(name -> "import " + name + ".*;").collect(joining())
              + IMPORT.matcher(code).results().map(MatchResult::group).collect(joining())
              + "class %s_%s extends %s {"
                  .formatted(
                      page.toString().replaceAll("\\W", "_"), linesBefore, Given.class.getName())
              + (statements ? "void run() throws Exception {" : "")
              + "\n".repeat((int) linesBefore)
              + IMPORT.matcher(code).replaceAll("")
              + (statements ? "}}" : "}");
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return source;
    }
  }

  /** One of the compiler's passes. */
  private interface Pass {
    void run(JavacTask task) throws IOException;
  }

  private static List<String> errors(List<Snippet> snippets, Pass pass) throws IOException {
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    pass.run(
        (JavacTask)
            ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, found, List.of("-proc:none"), null, snippets));
    return found.getDiagnostics().stream()
        .filter(one -> one.getKind() == Diagnostic.Kind.ERROR)
        .map(one ->
            "%s:%s: %s"
                .formatted(
                    one.getSource() instanceof Snippet snippet ? snippet.page : "",
                    one.getLineNumber(),
                    one.getMessage(Locale.ROOT)))
        .toList();
  }

  private static List<Snippet> snippets(Path page, String text) throws IOException {
    List<Snippet> snippets = new ArrayList<>();
    for (MatchResult block : BLOCK.matcher(text).results().toList()) {
      long linesBefore = text.substring(0, block.start(1)).lines().count();
      Snippet statements = new Snippet(page, linesBefore, block.group(1), true);
      boolean parses = errors(List.of(statements), JavacTask::parse).isEmpty();
      snippets.add(parses ? statements : new Snippet(page, linesBefore, block.group(1), false));
    }
    return snippets;
  }

  @Test
  void theManualsSnippetsCompile() throws IOException {
    List<Snippet> snippets = new ArrayList<>();
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      for (Path page :
          Stream.concat(Stream.of(Path.of("README.md")), docs)
              .filter(file -> file.toString().endsWith(".md"))
              .toList()) {
        snippets.addAll(snippets(page, Files.readString(page)));
      }
    }

    assertThat(snippets).isNotEmpty();
    assertThat(errors(snippets, JavacTask::analyze)).isEmpty();
  }

  @Test
  void aMistakeIsReportedAtItsLine() throws IOException {
    String text = "# Title\n\n```java\nmodel.close();\nmodel.guess(inputs);\n```\n";

    assertThat(errors(snippets(Path.of("page.md"), text), JavacTask::analyze))
        .singleElement()
        .asString()
        .startsWith("page.md:5: ")
        .contains("guess");
  }
}
