package io.github.coreml4j.classic;

import io.github.coreml4j.FeatureType;
import io.github.coreml4j.format.ClassicLabels;
import io.github.coreml4j.format.proto.ClassicSpec.ItemSimilarityRecommender;
import io.github.coreml4j.format.proto.ModelSpec;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Ranks items by their similarity to rated ones. Item k scores the sum, over the rated items i, of
 * similarity(k, i) * (rating of i - adjustment of k).
 */
final class Recommender implements Stage {
  private static final int MAX_ITEMS = 1 << 22;

  private final List<Object> items;
  private final Map<Object, Integer> positions;
  private final Map<Integer, Vector> similarities = new HashMap<>();
  private final double[] adjustments;
  private final Port rated;
  private final Optional<Port> limit;
  private final Optional<Port> restriction;
  private final Optional<Port> exclusion;
  private final List<Port> outputs;

  Recommender(ModelSpec.Model model, Ports ports) {
    ItemSimilarityRecommender spec = model.getItemSimilarityRecommender();
    items = items(spec);
    positions = Checks.positions(items);
    adjustments = new double[items.size()];
    for (ItemSimilarityRecommender.SimilarItems item : spec.getItemItemSimilaritiesList()) {
      List<ItemSimilarityRecommender.ConnectedItem> similar = item.getSimilarItemListList();
      int position = (int) item.getItemId();
      adjustments[position] = item.getItemScoreAdjustment();
      Vector row =
          new Vector(
              items.size(),
              similar.stream().mapToDouble(other -> other.getSimilarityScore()).toArray(),
              similar.stream().mapToInt(other -> (int) other.getItemId()).toArray());
      Checks.require(
          similarities.put(position, row) == null, "it lists item " + position + " twice");
    }
    FeatureType.Scalar kind = Encoders.kindOf(items.get(0));
    String name = spec.getItemInputFeatureName();
    rated = name.isEmpty() ? ports.input() : ports.input(name);
    outputs = ports.outputs();
    Stream.concat(Stream.of(rated), outputs.stream())
        .filter(port -> !port.type().equals(new FeatureType.Dictionary(kind)))
        .forEach(port -> port.requireSequence(kind));
    limit =
        ports
            .findInput(spec.getNumRecommendationsInputFeatureName())
            .map(port -> port.requireType(FeatureType.Scalar.INT64));
    restriction =
        ports
            .findInput(spec.getItemRestrictionInputFeatureName())
            .map(port -> port.requireSequence(kind));
    exclusion =
        ports
            .findInput(spec.getItemExclusionInputFeatureName())
            .map(port -> port.requireSequence(kind));
  }

  /** Items without identifiers are their positions. */
  private static List<Object> items(ItemSimilarityRecommender spec) {
    List<Object> named = ClassicLabels.either(spec.getItemStringIds(), spec.getItemInt64Ids());
    long last =
        spec.getItemItemSimilaritiesList().stream()
            .flatMap(item ->
                Stream.concat(
                    Stream.of(item.getItemId()),
                    item.getSimilarItemListList().stream().map(other -> other.getItemId())))
            .max(Long::compareUnsigned)
            .orElse(0L);
    int count = named.isEmpty() ? MAX_ITEMS : named.size();
    Checks.require(
        last >= 0 && last < count,
        "it uses the item " + Long.toUnsignedString(last) + ", but the last is " + (count - 1));
    return named.isEmpty()
        ? LongStream.rangeClosed(0, last).<Object>mapToObj(i -> i).toList()
        : named;
  }

  @Override
  public void run(Object[] row) {
    Map<Object, Double> ratings = ratings(rated.value(row));
    double[] scores = scores(ratings);
    Set<?> allowed = given(restriction, row).orElse(positions.keySet());
    Set<?> excluded = given(exclusion, row).orElse(ratings.keySet());
    long count =
        limit
            .filter(port -> port.isPresent(row))
            .map(port -> (Long) port.value(row))
            .orElse(Long.MAX_VALUE);
    if (count < 0) {
      throw new BadValue("it was asked for a negative number of items");
    }
    Map<Object, Double> best = new LinkedHashMap<>();
    IntStream.range(0, scores.length)
        .filter(i -> allowed.contains(items.get(i)) && !excluded.contains(items.get(i)))
        .boxed()
        .sorted(Comparator.comparingDouble(i -> -scores[i]))
        .limit(count)
        .forEachOrdered(i -> best.put(items.get(i), scores[i]));
    for (Port output : outputs) {
      output.set(
          row, output.type() instanceof FeatureType.Dictionary ? best : List.copyOf(best.keySet()));
    }
  }

  /** An item that is only listed has the rating 1. */
  private static Map<Object, Double> ratings(Object value) {
    Map<Object, Double> ratings = new LinkedHashMap<>();
    if (value instanceof Map<?, ?> dictionary) {
      dictionary.forEach((item, rating) -> ratings.put(item, (Double) rating));
    } else {
      ((List<?>) value).forEach(item -> ratings.put(item, 1.0));
    }
    return ratings;
  }

  private double[] scores(Map<Object, Double> ratings) {
    double[] scores = new double[items.size()];
    ratings.forEach((item, rating) -> {
      Vector similar = similarities.get(positions.get(item));
      for (int i = 0; similar != null && i < similar.values.length; i++) {
        int other = similar.index(i);
        scores[other] += similar.values[i] * (rating - adjustments[other]);
      }
    });
    return scores;
  }

  /** An empty list counts as not given, since a model may declare the input as required. */
  private static Optional<Set<?>> given(Optional<Port> input, Object[] row) {
    return input
        .filter(port -> port.isPresent(row))
        .<Set<?>>map(port -> Set.copyOf((List<?>) port.value(row)))
        .filter(set -> !set.isEmpty());
  }
}
