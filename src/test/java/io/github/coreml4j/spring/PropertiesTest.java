package io.github.coreml4j.spring;

import static io.github.coreml4j.spring.Contexts.FOUR;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.github.coreml4j.Feature;
import io.github.coreml4j.Model;
import io.github.coreml4j.ModelOptions;
import io.github.coreml4j.testing.Fixtures;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Each property, from its text to its effect, and what editors are told about it. */
class PropertiesTest {
  @ParameterizedTest
  @CsvSource({
    "compute-units=cpu-and-neural-engine, computeUnits, CPU_AND_NEURAL_ENGINE",
    "precision=reduced, precision, REDUCED",
    "resize=center-crop, resize, CENTER_CROP",
    "fast-prediction=true, fastPrediction, true",
    "threads=3, threads, 3",
    "max-queued-bytes=2KB, maxQueuedBytes, 2048",
    "function=times_two, function, Optional[times_two]",
    "engine=portable, engine, Optional[PORTABLE]",
    "device=cpu, device, Optional[cpu]",
    "timeout=90s, timeout, Optional[PT1M30S]"
  })
  void aPropertySetsItsOption(String property, String option, String expected) {
    Contexts.of("functions", "engine=portable", property)
        .run(context -> {
          ModelOptions options = context.getBean(ServedModel.class).properties().options();
          assertThat(ModelOptions.class.getMethod(option).invoke(options)).hasToString(expected);
        });
  }

  @Test
  void theOptionsReachTheModel() {
    Contexts.of("functions", "function=times_two")
        .run(context ->
            assertThat(
                    context.getBean(Model.class).predictBlocking(FOUR).tensor("y").toFloatArray())
                .containsExactly(2, 4, 6, 8));
  }

  @Test
  void theEnvironmentOverridesALocation() {
    Map<String, Object> variables =
        Map.of("COREML4J_MODELS_NET_LOCATION", Fixtures.model("functions").toString());
    Contexts.at("absent.mlmodel")
        .withInitializer(context ->
            context
                .getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
        .run(context -> assertThat(context).hasSingleBean(Model.class));
  }

  @Test
  void carryMakesAState() {
    Contexts.of("optional", "carry.y=bias")
        .run(context ->
            assertThat(context.getBean(Model.class).description().states())
                .extracting(Feature::name)
                .containsExactly("bias"));
  }

  @ParameterizedTest
  @CsvSource({
    "threads=0, threads must be from 1",
    "treads=2, coreml4j.models.net.treads",
    "engine=steam, steam",
    "location=, location is missing",
    "location=absent.mlmodel, absent.mlmodel: there is no file",
    "location=jrt:/java.base/module-info.class, only local files are read",
    "location=classpath:absent.mlpackage, there is no class path resource [absent.mlpackage]",
    "stuck-after=0, stuck-after must be positive",
    "function=absent, absent",
    "load-timeout=1ns, Raise load-timeout"
  })
  void aMistakeStopsTheStartAndIsNamed(String property, String expected) {
    Contexts.of("functions", property)
        .run(context -> assertThat(context).getFailure().hasStackTraceContaining(expected));
  }

  @Test
  void everyOptionHasAProperty() {
    assertThat(Stream.of(ModelProperties.class.getRecordComponents()).map(RecordComponent::getName))
        .containsAll(
            Stream.of(ModelOptions.Builder.class.getMethods())
                .filter(method -> method.getReturnType() == ModelOptions.Builder.class)
                .map(Method::getName)
                // A bean is one function.
                .filter(name -> !name.equals("functions"))
                .toList());
  }

  @Test
  void theMetadataHasEveryPropertyWithItsTypeAndDefault() throws IOException {
    Path file = Path.of("src/main/resources/META-INF/spring-configuration-metadata.json");
    Map<String, String> types = new HashMap<>();
    List<String> defaults = new ArrayList<>();
    for (JsonElement element :
        JsonParser.parseString(Files.readString(file))
            .getAsJsonObject()
            .getAsJsonArray("properties")) {
      JsonObject entry = element.getAsJsonObject();
      String[] name = entry.get("name").getAsString().split("\\.\\*\\.", 2);
      if (name.length == 2) {
        types.put(name[1], entry.get("type").getAsString());
        if (entry.has("defaultValue")) {
          defaults.add(name[1] + "=" + entry.get("defaultValue").getAsString());
        }
      }
    }

    assertThat(types)
        .isEqualTo(
            Stream.of(ModelProperties.class.getRecordComponents())
                .collect(
                    Collectors.toMap(
                        part -> DataObjectPropertyName.toDashedForm(part.getName()),
                        part ->
                            part.getGenericType()
                                .getTypeName()
                                .replace(" ", "")
                                .replace("boolean", "java.lang.Boolean"))));
    assertThat(settings(defaults.toArray(String[]::new)))
        .usingRecursiveComparison()
        .isEqualTo(settings());
  }

  private static List<Object> settings(String... properties) {
    List<Object> settings = new ArrayList<>();
    Contexts.of("functions", properties)
        .run(context -> {
          ModelProperties bound = context.getBean(ServedModel.class).properties();
          settings.addAll(
              List.of(
                  bound.options(),
                  bound.warmUp(),
                  bound.loadTimeout(),
                  bound.stuckAfter(),
                  bound.drainTimeout()));
        });
    return settings;
  }
}
