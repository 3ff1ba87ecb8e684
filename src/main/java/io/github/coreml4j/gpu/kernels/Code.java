package io.github.coreml4j.gpu.kernels;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.device.KernelFormat;
import io.github.coreml4j.device.KernelSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The text of one kernel, as it is written.
 *
 * <p>Sizes and scalars become arguments, so that one compiled kernel serves many layers and many
 * shapes of input. Those past the limit on arguments become literals.
 */
class Code {
  private static final int MAX_PARAMETERS = 31;
  private static final String FUNCTIONS = functions();

  /** The thread's place in its group. */
  final Index thread = Index.of(Launch.THREADS - 1, () -> "(uint)LOCAL_ID(0)");

  /** The group's place in the launch. */
  final Index group;

  private record Division(Index dividend, long divisor) {}

  private final int groups;
  private final StringBuilder body = new StringBuilder();
  private final StringBuilder sharedArrays = new StringBuilder();
  private final Map<Region, String> buffers = new LinkedHashMap<>();
  private final Set<Region> written = new HashSet<>();
  private final Map<Number, String> numbers = new LinkedHashMap<>();
  private final Set<Long> literals = new HashSet<>(Set.of(0L, 1L));
  private final Map<Division, Index> quotients = new HashMap<>();
  // What each open block has computed, innermost first.
  private final Deque<Map<Object, String>> scopes = new ArrayDeque<>();
  private int names;

  Code(long groups) {
    this.groups = Math.toIntExact(groups);
    group = Index.of(groups - 1, () -> "(uint)GROUP_ID(0)");
    scopes.push(new HashMap<>());
  }

  // Numbers

  /** Writes these as literals, for the compiler to fold. They must not vary with the input. */
  final void fix(long... sizes) {
    Arrays.stream(sizes).forEach(literals::add);
  }

  /** Returns a {@code uint}. A negative number wraps. */
  final String number(long value) {
    return literals.contains(value) ? literal((int) value) : argument((int) value);
  }

  final String real(float value) {
    return "FLOAT_OF(" + number(Float.floatToRawIntBits(value)) + ")";
  }

  private String argument(Number value) {
    return numbers.computeIfAbsent(value, absent -> "n" + numbers.size());
  }

  private static String literal(Number value) {
    return value instanceof Integer word ? Integer.toUnsignedString(word) + "u" : value + "ul";
  }

  // Statements

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  final void line(String format, Object... arguments) {
    body.append("  ".repeat(scopes.size())).append(format.formatted(arguments)).append('\n');
  }

  final String newName() {
    return "v" + names++;
  }

  /** Declares a variable that may change. */
  final String declare(String type, String initial) {
    String name = newName();
    line("%s %s = %s;", type, name, initial);
    return name;
  }

  /** Names an expression whose value stays the same for the rest of the block. */
  final String let(String type, String expression) {
    return once(type + expression, () -> declare(type, expression));
  }

  /** Returns what an open block has already computed for a key, or else computes it. */
  final String once(Object key, Supplier<String> compute) {
    for (Map<Object, String> scope : scopes) {
      String known = scope.get(key);
      if (known != null) {
        return known;
      }
    }
    String computed = compute.get();
    scopes.element().put(key, computed);
    return computed;
  }

  final void block(String head, Runnable inside) {
    line("%s {", head);
    scopes.push(new HashMap<>());
    inside.run();
    scopes.pop();
    line("}");
  }

  final void when(List<String> conditions, Runnable inside) {
    if (conditions.isEmpty()) {
      inside.run();
    } else {
      block("if (" + String.join(" && ", conditions) + ")", inside);
    }
  }

  /** Returns a value that is computed only if the conditions hold, and is otherwise another. */
  final String choose(
      String type, List<String> conditions, Supplier<String> value, String otherwise) {
    if (conditions.isEmpty()) {
      return value.get();
    }
    String result = declare(type, otherwise);
    when(conditions, () -> line("%s = %s;", result, value.get()));
    return result;
  }

  /** Loops from a first position, in steps, while below an end. */
  final void loop(Index first, long end, int step, Consumer<Index> inside) {
    String name = newName();
    block(
        "for (uint %1$s = %2$s; %1$s < %3$s; %1$s += %4$su)"
            .formatted(name, text(first), number(end), step),
        () -> inside.accept(Index.of(end - 1, () -> name)));
  }

  /** Loops in a way that keeps an array in registers if the position indexes it. */
  final void unrolled(int count, Consumer<Index> inside) {
    fix(count);
    line("#pragma unroll");
    loop(Index.ZERO, count, 1, inside);
  }

  /** Every thread of the group must get here. */
  final void barrier() {
    line("BARRIER();");
  }

  // Positions

  final String text(Index index) {
    StringJoiner sum = new StringJoiner(" + ", "(", ")").setEmptyValue("0u");
    index.terms().forEach((variable, factor) -> sum.add(multiple(factor, variable.name())));
    if (index.offset() != 0) {
      sum.add(multiple(index.offset(), "1u"));
    }
    return sum.toString();
  }

  private String multiple(long factor, String name) {
    String product = Math.abs(factor) == 1 ? name : number(Math.abs(factor)) + " * " + name;
    return factor < 0 ? "(0u - " + product + ")" : product;
  }

  /** Names an integer that the caller knows to be from 0 up to, but without, a size. */
  final Index position(String expression, long size) {
    String name = declare("uint", "(uint)(" + expression + ")");
    return Index.of(size - 1, () -> name);
  }

  /** Returns the same position, where the caller knows it to be below a size. */
  final Index narrowed(Index index, long size) {
    return index.isSurelyBelow(size) ? index : Index.of(size - 1, () -> let("uint", text(index)));
  }

  /** Adds the condition that a position is below a size, unless it surely is. Negatives wrap. */
  final void require(List<String> conditions, Index index, long size) {
    if (!index.isSurelyBelow(size)) {
      conditions.add(text(index) + " < " + number(size));
    }
  }

  final List<String> within(Index index, long size) {
    List<String> conditions = new ArrayList<>();
    require(conditions, index, size);
    return conditions;
  }

  /** The dividend must be from 0 to 2^31 - 1 wherever the result matters. */
  final Index divide(Index dividend, long divisor) {
    Index whole = dividend.wholePart(divisor);
    Index rest = dividend.minus(whole.times(divisor));
    return rest.isSurelyBelow(1L << 31)
        ? whole.plus(quotient(rest, divisor))
        : quotient(dividend, divisor);
  }

  /** Returns how many steps a distance is, and adds the conditions for it to be one of a count. */
  final Index steps(List<String> conditions, Index distance, long step, int count) {
    require(conditions, distance, (count - 1L) * step + 1);
    Index steps = divide(distance, step);
    require(conditions, distance.minus(steps.times(step)), 1);
    return steps;
  }

  private Index quotient(Index dividend, long divisor) {
    long greatest = (long) Math.min(dividend.greatest(), Integer.MAX_VALUE) / divisor;
    return quotients.computeIfAbsent(
        new Division(dividend, divisor),
        absent -> Index.of(greatest, () -> let("uint", quotientText(text(dividend), divisor))));
  }

  /** No GPU has an instruction that divides integers, so the host works out a reciprocal. */
  private String quotientText(String dividend, long divisor) {
    if (literals.contains(divisor)) {
      return dividend + " / " + number(divisor);
    }
    long shift = 31L + Long.SIZE - Long.numberOfLeadingZeros(divisor - 1);
    long packed = (shift << Integer.SIZE) | Math.ceilDiv(1L << shift, divisor);
    return "cml_quotient(%s, %s)".formatted(dividend, argument(packed));
  }

  /** Returns the coordinates of a row-major position, which must lie inside the sizes. */
  final Index[] split(Index position, int... sizes) {
    Index[] coordinates = new Index[sizes.length];
    Arrays.fill(coordinates, Index.ZERO);
    int outermost = 0;
    while (outermost < sizes.length && sizes[outermost] <= 1) {
      outermost++;
    }
    Index rest = position.hasLargeFactors() ? narrowed(position, Integer.MAX_VALUE) : position;
    for (int axis = sizes.length - 1; axis >= outermost; axis--) {
      if (sizes[axis] > 1) {
        Index outer = axis == outermost ? Index.ZERO : divide(rest, sizes[axis]);
        coordinates[axis] = rest.minus(outer.times(sizes[axis]));
        rest = outer;
      }
    }
    return coordinates;
  }

  // Memory

  /** Declares an array that the group shares. */
  final String shared(String type, int length) {
    String name = newName();
    sharedArrays.append(
        "  SHARED %s %s[%s] __attribute__((aligned(16)));\n".formatted(type, name, length));
    return name;
  }

  private String buffer(Region region) {
    return buffers.computeIfAbsent(region, absent -> "b" + buffers.size());
  }

  final String load(Region region, Index at) {
    Storage storage = region.storage();
    return declare(Storage.computedAs(storage.element()), storage.load(buffer(region), text(at)));
  }

  final void store(Region region, Index at, String value) {
    written.add(region);
    line("%s", region.storage().store(buffer(region), text(at), value));
  }

  final Launch finish(String name) {
    StringJoiner parameters = new StringJoiner(", ");
    buffers.forEach((region, buffer) ->
        parameters.add(
            "BUFFER(%s%s) RESTRICT %s"
                .formatted(
                    written.contains(region) ? "" : "const ", region.storage().pointee(), buffer)));
    List<Number> arguments = new ArrayList<>();
    StringBuilder constants = new StringBuilder();
    numbers.forEach((value, number) -> {
      String type = value instanceof Long ? "ulong" : "uint";
      if (buffers.size() + arguments.size() < MAX_PARAMETERS) {
        parameters.add("VALUE(%s) %s".formatted(type, number));
        arguments.add(value);
      } else {
        constants.append("  const %s %s = %s;\n".formatted(type, number, literal(value)));
      }
    });
    String text =
        "%s\nFIXED_KERNEL(%s, %s, %s) {\n%s%s%s}\n"
            .formatted(FUNCTIONS, Launch.THREADS, name, parameters, sharedArrays, constants, body);
    List<KernelSource.Parameter> kinds =
        Stream.concat(
                buffers.keySet().stream().map(region -> KernelSource.Parameter.BUFFER),
                arguments.stream()
                    .map(value ->
                        value instanceof Long
                            ? KernelSource.Parameter.LONG
                            : KernelSource.Parameter.INT))
            .toList();
    return new Launch(
        new KernelSource(KernelFormat.PORTABLE, name, text, kinds),
        groups,
        List.copyOf(buffers.keySet()),
        List.copyOf(arguments));
  }

  private static String functions() {
    try (InputStream file = requireNonNull(Code.class.getResourceAsStream("functions.inc"))) {
      return new String(file.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
