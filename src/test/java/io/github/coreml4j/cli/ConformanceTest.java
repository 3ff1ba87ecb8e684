package io.github.coreml4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.github.coreml4j.testing.Needs;
import io.github.coreml4j.testing.OneDnn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs other people's models. A case that fails must be listed in {@code known-failures}, in the
 * way that it fails, and a case that passes must not be, so the lists can only shrink.
 */
class ConformanceTest {
  private static final Path LISTS = Path.of("src/test/resources/known-failures");

  @ParameterizedTest
  @CsvSource({
    "operators.zip, program/, program.txt, never",
    "operators.zip, program/, program.txt, always",
    "operators.zip, network/, network.txt, never",
    "operators.zip, network/, network.txt, always",
    "models, '', models.txt, never",
    "models, '', models.txt, auto",
    "models, '', models.txt, always"
  })
  void failsExactlyTheListedCases(String suite, String prefix, String list, String oneDnn)
      throws IOException {
    if (oneDnn.equals("always")) {
      Needs.oneDnn();
    }
    Map<String, JsonObject> failures = new TreeMap<>();
    for (JsonElement element : failuresOf(Needs.conformance().resolve(suite), oneDnn)) {
      String name = element.getAsJsonObject().get("case").getAsString();
      if (name.startsWith(prefix)) {
        failures.put(name.substring(prefix.length()), element.getAsJsonObject());
      }
    }
    Set<String> listed = new TreeSet<>();
    for (String line : Files.readAllLines(LISTS.resolve(list))) {
      if (!line.isBlank() && !line.startsWith("#")) {
        listed.add(line);
      }
    }

    Set<String> found = new TreeSet<>();
    List<String> unexpected = new ArrayList<>();
    failures.forEach((name, failure) -> {
      String line = (failure.get("refused").getAsBoolean() ? "refused " : "differs ") + name;
      found.add(line);
      if (!listed.contains(line)) {
        unexpected.add(line + ": " + failure.get("reason").getAsString());
      }
    });
    listed.removeAll(found);
    assertThat(unexpected).as("failures that %s does not list", list).isEmpty();
    assertThat(listed).as("lines to delete from %s", list).isEmpty();
  }

  private static final Map<List<Object>, JsonArray> FAILURES = new HashMap<>();

  private static JsonArray failuresOf(Path suite, String oneDnn) {
    return FAILURES.computeIfAbsent(
        List.of(suite, oneDnn),
        _ ->
            JsonParser.parseString(
                    OneDnn.with(
                            oneDnn,
                            () -> Cli.run("verify", "--engine", "portable", "--json", suite))
                        .out())
                .getAsJsonObject()
                .getAsJsonArray("failures"));
  }
}
