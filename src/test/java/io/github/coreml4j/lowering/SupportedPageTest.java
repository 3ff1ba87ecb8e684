package io.github.coreml4j.lowering;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.github.coreml4j.classic.Stages;
import io.github.coreml4j.format.ModelTypes;
import io.github.coreml4j.format.Pipelines;
import io.github.coreml4j.format.proto.ModelSpec;
import io.github.coreml4j.format.proto.ModelSpec.Model.TypeCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Keeps {@code docs/supported.md} equal to the registries. With {@code -Dupdate=true} it rewrites
 * the page.
 */
class SupportedPageTest {
  private static final Path PAGE = Path.of("docs/supported.md");
  private static final int WIDTH = 100;

  @SuppressWarnings("InlineFormatString") // A page of text would bury the test.
  private static final String TEMPLATE =
      """
      # Supported models

      On macOS, whatever Core ML runs. This page lists what the portable engine runs, and is generated from
      its registries by `SupportedPageTest`. Anything else is refused at load, by name.

      ## Model types

      %s

      See [networks](networks.md) and [classic models](classic.md). Of compiled models (`.mlmodelc`), only ML
      Programs run. These types need macOS, for Apple's own assets, an app's code or want of a
      specification:

      %s

      ## ML Program operations

      These %s, in the opsets CoreML5 to CoreML9:

      %s

      Refused: a result whose rank depends on the inputs, a convolution kernel of flexible size,
      `conv_quantized` of the type `lut`, and the types bfloat16 and float8.

      ## Neural-network layers

      These %s, which are all but `custom`:

      %s
      """;

  @Test
  void thePageIsCurrent() throws IOException {
    Map<Boolean, List<String>> types =
        ModelSpec.Model.getDescriptor().getOneofs().get(0).getFields().stream()
            .collect(
                Collectors.partitioningBy(
                    SupportedPageTest::runs,
                    Collectors.mapping(FieldDescriptor::getName, Collectors.toList())));
    Set<String> operations = new TreeSet<>(Lowerings.ALL.names());
    operations.add("const");
    Set<String> layers = NetworkLowerings.ALL.names();
    String page =
        TEMPLATE.formatted(
            list(types.get(true)),
            list(types.get(false)),
            operations.size(),
            list(operations),
            layers.size(),
            list(layers));
    if (Boolean.getBoolean("update")) {
      Files.writeString(PAGE, page);
    }

    assertThat(PAGE).as("run: bin/test -Dtest=SupportedPageTest -Dupdate=true").hasContent(page);
  }

  private static boolean runs(FieldDescriptor type) {
    ModelSpec.Model.Builder builder = ModelSpec.Model.newBuilder();
    ModelSpec.Model model = builder.setField(type, builder.getField(type)).build();
    return ModelTypes.isGraph(model)
        || Pipelines.of(model).isPresent()
        || Stages.types().contains(TypeCase.forNumber(type.getNumber()));
  }

  private static String list(Collection<String> names) {
    String line = names.stream().sorted().collect(joining("`, `", "`", "` "));
    return line.replaceAll("(.{1," + WIDTH + "}) ", "$1\n").strip();
  }
}
