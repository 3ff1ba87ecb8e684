package io.github.coreml4j.portable;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Precision;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.backend.Backend;
import io.github.coreml4j.backend.Destination;
import io.github.coreml4j.backend.Executable;
import io.github.coreml4j.backend.Rewriting;
import io.github.coreml4j.backend.Runner;
import io.github.coreml4j.backend.Slots;
import io.github.coreml4j.engine.Abort;
import io.github.coreml4j.graph.ElementType;
import io.github.coreml4j.graph.Graph;
import io.github.coreml4j.graph.GraphBuilder;
import io.github.coreml4j.graph.Shape;
import io.github.coreml4j.graph.TensorType;
import io.github.coreml4j.graph.Value;
import io.github.coreml4j.ort.OrtBackend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Several functions as the branches of one graph. ONNX Runtime shares packed weights only within a
 * session, so this is how functions come to have one copy of them.
 *
 * <p>The first input chooses the function. The functions share the other inputs and the outputs as
 * far as their types agree, and those that a function does not have are filled with zeros.
 */
final class JointGraph {
  private final List<TensorType> inputTypes = new ArrayList<>();
  private final List<TensorType> outputTypes = new ArrayList<>();
  // For each function, where its inputs and its outputs are among all.
  private final List<int[]> inputPlaces;
  private final List<int[]> outputPlaces;
  private final Executable executable;
  private final AtomicInteger open;

  private JointGraph(List<Graph> functions, Backend backend) {
    inputPlaces = functions.stream().map(graph -> place(graph.inputs(), inputTypes)).toList();
    outputPlaces = functions.stream().map(graph -> place(graph.outputs(), outputTypes)).toList();
    GraphBuilder g = new GraphBuilder();
    Value choice = g.input(new TensorType(ElementType.INT32, Shape.of(1)));
    List<Value> inputs = inputTypes.stream().map(g::input).toList();
    executable =
        backend.compile(g.build(choose(g, functions, 0, functions.size(), choice, inputs)), true);
    open = new AtomicInteger(functions.size());
  }

  /** Returns whether there are several functions, and a back end has the whole of each. */
  static boolean suits(List<Partition> functions, Backend backend) {
    return functions.size() > 1
        && functions.stream()
            .allMatch(f -> f.pieces().size() == 1 && f.pieces().get(0).backend().equals(backend));
  }

  /** Returns an executable for each function. The last to be closed frees what they share. */
  static List<Executable> compile(List<Partition> functions, Backend backend, Precision precision) {
    // The back end's own passes do not look inside branches.
    List<Graph> fused =
        functions.stream().map(f -> OrtBackend.fuse(f.pieces().get(0).graph(), precision)).toList();
    JointGraph joint = new JointGraph(fused, backend);
    return IntStream.range(0, functions.size())
        .<Executable>mapToObj(i -> joint.new One(i))
        .toList();
  }

  /** Gives each value a place of its own type, adding to the types where none is left. */
  private static int[] place(List<Value> values, List<TensorType> types) {
    List<@Nullable TensorType> free = new ArrayList<>(types);
    int[] places = new int[values.size()];
    for (int i = 0; i < places.length; i++) {
      places[i] = free.indexOf(values.get(i).type());
      if (places[i] >= 0) {
        free.set(places[i], null);
      } else {
        places[i] = types.size();
        types.add(values.get(i).type());
      }
    }
    return places;
  }

  /** Halves the range of functions, which keeps the branches shallow. */
  private List<Value> choose(
      GraphBuilder g, List<Graph> functions, int from, int to, Value choice, List<Value> inputs) {
    int middle = (from + to) / 2;
    return middle == from
        ? inline(g, functions.get(from), from, inputs)
        : g.branch(
            g.less(g.reshape(choice), g.integer(middle)),
            () -> choose(g, functions, from, middle, choice, inputs),
            () -> choose(g, functions, middle, to, choice, inputs));
  }

  private List<Value> inline(GraphBuilder g, Graph function, int index, List<Value> inputs) {
    List<Value> own = Arrays.stream(inputPlaces.get(index)).mapToObj(inputs::get).toList();
    List<Value> results = Rewriting.inline(function, g, own);
    List<Value> outputs = new ArrayList<>();
    for (TensorType type : outputTypes) {
      outputs.add(g.fill(g.ints(leastShape(type)), g.cast(g.integer(0), type.element())));
    }
    for (int i = 0; i < results.size(); i++) {
      outputs.set(outputPlaces.get(index)[i], results.get(i));
    }
    return outputs;
  }

  private static int[] leastShape(TensorType type) {
    return Arrays.stream(type.shape().toArray()).map(Math::abs).toArray();
  }

  private final class One implements Executable {
    private final int index;

    One(int index) {
      this.index = index;
    }

    @Override
    public int concurrency() {
      return executable.concurrency();
    }

    @Override
    public Runner newRunner() {
      return new OneRunner(index);
    }

    @Override
    public void close() {
      if (open.decrementAndGet() == 0) {
        executable.close();
      }
    }
  }

  private final class OneRunner implements Runner {
    private final int index;
    private final Runner runner = executable.newRunner();
    private final Slots slots = new Slots();
    private final List<TensorBuffer> inputs = new ArrayList<>();
    private final List<Destination> outputs = new ArrayList<>();

    OneRunner(int index) {
      this.index = index;
      TensorBuffer choice = slots.newTenant().open(DataType.INT32, new int[] {1});
      choice.ints().put(index);
      inputs.add(choice);
      for (int i = 0; i < inputTypes.size(); i++) {
        int place = i;
        TensorType type = inputTypes.get(i);
        // Each run replaces the function's own.
        boolean own = Arrays.stream(inputPlaces.get(index)).anyMatch(each -> each == place);
        inputs.add(
            own ? choice : slots.newTenant().open(type.element().toDataType(), leastShape(type)));
      }
      outputTypes.forEach(type -> outputs.add(slots.newTenant()));
    }

    @Override
    public void run(List<TensorBuffer> given, List<? extends Destination> wanted, Abort abort) {
      for (int i = 0; i < given.size(); i++) {
        inputs.set(1 + inputPlaces.get(index)[i], given.get(i));
      }
      for (int i = 0; i < wanted.size(); i++) {
        outputs.set(outputPlaces.get(index)[i], wanted.get(i));
      }
      runner.run(inputs, outputs, abort);
    }

    @Override
    public void close() {
      runner.close();
      slots.close();
    }
  }
}
