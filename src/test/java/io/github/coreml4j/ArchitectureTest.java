package io.github.coreml4j;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Data moves one way: from a file through a model to an engine, and from a graph to a back end. */
class ArchitectureTest {
  private static final String ROOT = "io.github.coreml4j";
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(ROOT);

  /** What each package may use, besides itself, the public API and the limits. */
  private static final Map<String, Set<String>> ARROWS =
      Map.ofEntries(
          Map.entry("", Set.of("cases", "device", "image", "runtime", "memory")),
          Map.entry("cache", Set.of()),
          Map.entry("cases", Set.of("format", "runtime")),
          Map.entry("classic", Set.of("format")),
          Map.entry("cli", Set.of()),
          Map.entry("coreml", Set.of("cache", "engine", "format", "memory", "threads")),
          Map.entry("device", Set.of("cache", "memory", "threads")),
          Map.entry("threads", Set.of()),
          Map.entry("engine", Set.of("format")),
          Map.entry("format", Set.of("memory")),
          Map.entry("gpu", Set.of("backend", "device", "engine", "graph", "memory")),
          Map.entry("graph", Set.of("memory")),
          Map.entry("image", Set.of("memory")),
          Map.entry("lowering", Set.of("format", "graph", "memory")),
          Map.entry("limits", Set.of()),
          Map.entry("memory", Set.of("cache")),
          Map.entry("backend", Set.of("engine", "graph", "memory")),
          Map.entry("onednn", Set.of("backend", "engine", "graph", "memory", "threads")),
          Map.entry("ort", Set.of("backend", "engine", "graph", "memory")),
          Map.entry(
              "portable",
              Set.of(
                  "gpu",
                  "backend",
                  "classic",
                  "engine",
                  "format",
                  "graph",
                  "lowering",
                  "memory",
                  "onednn",
                  "ort")),
          Map.entry("spring", Set.of()),
          Map.entry(
              "runtime",
              Set.of("threads", "image", "coreml", "engine", "format", "memory", "portable")));

  private static String partOf(JavaClass type) {
    return type.getPackageName().substring(ROOT.length()).replaceFirst("^\\.([^.]*).*", "$1");
  }

  private static boolean isExported(JavaClass type) {
    return Set.of(ROOT, ROOT + ".device").contains(type.getPackageName());
  }

  @Test
  void packagesUseOnlyWhatTheArrowsAllow() {
    Set<String> strays = new TreeSet<>();
    for (JavaClass type : CLASSES) {
      String from = partOf(type);
      assertThat(ARROWS).containsKey(from);
      type.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass().getBaseComponentType())
          .filter(target -> target.getPackageName().startsWith(ROOT + ".") && !isExported(target))
          .filter(target -> !partOf(target).equals("limits"))
          .filter(
              target -> !partOf(target).equals(from) && !ARROWS.get(from).contains(partOf(target)))
          .forEach(target -> strays.add(type.getName() + " uses " + target.getName()));
    }
    assertThat(strays).isEmpty();
  }

  @Test
  void onlyItsBackEndKnowsOnnxRuntime() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".ort..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("ai.onnxruntime..")
        .check(CLASSES);
  }

  @Test
  void onlyItsBackEndKnowsOneDnn() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".onednn..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.bytedeco.dnnl..")
        .check(CLASSES);
  }

  @Test
  void onlyOnePackageKnowsSpringAndMicrometer() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".spring..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.springframework..", "io.micrometer..")
        .check(CLASSES);
  }

  @Test
  void publicSignaturesHaveOnlyPublicTypes() {
    List<String> signatures = new ArrayList<>();
    for (JavaClass type : CLASSES) {
      Class<?> api = type.reflect();
      if (isExported(type) && Modifier.isPublic(api.getModifiers())) {
        Arrays.stream(api.getMethods()).forEach(method -> signatures.add(method.toGenericString()));
        Arrays.stream(api.getConstructors())
            .forEach(constructor -> signatures.add(constructor.toGenericString()));
        Arrays.stream(api.getFields()).forEach(field -> signatures.add(field.toGenericString()));
      }
    }
    assertThat(signatures)
        .isNotEmpty()
        .noneMatch(
            Pattern.compile(
                    "com\\.google|org\\.bytedeco|ai\\.onnxruntime|coreml4j\\.(?!device\\.[A-Z])[a-z]")
                .asPredicate());
  }
}
