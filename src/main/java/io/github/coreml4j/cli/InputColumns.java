package io.github.coreml4j.cli;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.Feature;
import io.github.coreml4j.FeatureType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Which of a table's columns feed which of a model's inputs. */
final class InputColumns {
  /**
   * The columns of one input.
   *
   * @param keys the index or key that each column holds; empty if one column holds the whole value
   */
  record Source(Feature feature, List<Integer> columns, List<String> keys) {}

  private final List<Feature> inputs;
  private final Set<String> inputNames;
  private final Map<String, String> chosen;

  /**
   * Maps columns to the given inputs.
   *
   * @param chosen the user's choice of columns for some of them, separated by commas
   */
  InputColumns(List<Feature> inputs, Map<String, String> chosen) {
    this.inputs = inputs;
    this.inputNames = inputs.stream().map(Feature::name).collect(Collectors.toSet());
    this.chosen = chosen;
  }

  /** Counts the inputs that would have a column if these cells were the header. */
  int countFound(List<String> cells) {
    Header header = new Header(cells, inputNames);
    return (int) inputs.stream().filter(input -> isPresent(input, header)).count();
  }

  private boolean isPresent(Feature input, Header header) {
    return !header.find(wanted(input, header).get(0)).isEmpty()
        || !members(input, header).isEmpty();
  }

  private List<String> wanted(Feature input, Header header) {
    String choice = chosen.get(input.name());
    if (choice == null) {
      return List.of(input.name());
    }
    return hasMembers(input) && header.find(choice).isEmpty()
        ? List.of(choice.split(",", -1))
        : List.of(choice);
  }

  private static boolean hasMembers(Feature input) {
    return input.type() instanceof FeatureType.Array
        || input.type() instanceof FeatureType.Dictionary;
  }

  private Map<String, List<Integer>> members(Feature input, Header header) {
    return hasMembers(input) && !chosen.containsKey(input.name())
        ? header.members(input.name(), input.type() instanceof FeatureType.Array)
        : Map.of();
  }

  List<Source> resolve(List<String> cells) {
    Header header = new Header(cells, inputNames);
    List<Source> sources =
        inputs.stream()
            .filter(input ->
                !input.optional() || chosen.containsKey(input.name()) || isPresent(input, header))
            .map(input -> source(input, header))
            .toList();
    Map<Integer, String> users = new HashMap<>();
    for (Source source : sources) {
      String name = source.feature().name();
      for (int column : chosen.containsKey(name) ? List.<Integer>of() : source.columns()) {
        String other = users.put(column, name);
        if (other != null) {
          throw new Failure(
              "column %s could be the input \"%s\" or \"%s\". Name it exactly."
                  .formatted(Failure.quote(cells.get(column)), other, name));
        }
      }
    }
    return sources;
  }

  private Source source(Feature input, Header header) {
    Map<String, List<Integer>> members = members(input, header);
    if (members.isEmpty()) {
      List<String> names = wanted(input, header);
      List<Integer> columns =
          names.stream().map(name -> header.only(header.find(name), name)).toList();
      return new Source(input, columns, names.size() > 1 ? names : List.of());
    }
    String name = input.name();
    if (!header.find(name).isEmpty()) {
      throw new Failure(
          "both a column \"%s\" and columns of its parts could be that input. Choose with --column %1$s=COLUMN."
              .formatted(name));
    }
    List<String> keys =
        input.type() instanceof FeatureType.Array
            ? inOrder(name, members.keySet())
            : List.copyOf(members.keySet());
    return new Source(
        input,
        keys.stream()
            .map(key -> header.only(requireNonNull(members.get(key)), name + "[" + key + "]"))
            .toList(),
        keys);
  }

  /** Indices count from 0 or from 1, without a gap. */
  private static List<String> inOrder(String name, Set<String> indices) {
    Map<String, String> written = new HashMap<>();
    indices.forEach(index -> written.put(index.replaceFirst("^0+(?=.)", ""), index));
    int first = written.containsKey("0") ? 0 : 1;
    List<String> ordered = new ArrayList<>();
    for (int i = first; i < first + indices.size(); i++) {
      String index = written.get(Integer.toString(i));
      if (index == null) {
        throw new Failure("the columns of \"%s\" lack %1$s[%s].".formatted(name, i));
      }
      ordered.add(index);
    }
    return ordered;
  }
}
