package io.github.coreml4j.ort;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.graph.Node;
import io.github.coreml4j.graph.Primitive;
import io.github.coreml4j.graph.Recurrence;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How each primitive is written in ONNX. An emitter returns the names of its outputs, in carrier
 * types.
 */
final class Emitters {
  static final Emitters ALL = new Emitters();

  /** Writes a primitive with one output. */
  interface Single<P> {
    String emit(P primitive, Node node, OnnxWriter w);
  }

  /** Writes a primitive with any number of outputs. */
  interface Multiple<P> {
    List<String> emit(P primitive, Node node, OnnxWriter w);
  }

  private final Map<Class<?>, Multiple<Primitive>> byClass = new HashMap<>();

  private Emitters() {
    ControlEmitters.register(this);
    DenseEmitters.register(this);
    ElementwiseEmitters.register(this);
    IndexingEmitters.register(this);
    LayoutEmitters.register(this);
    ReductionEmitters.register(this);
    SamplingEmitters.register(this);
    SearchEmitters.register(this);
    UpdateEmitters.register(this);
    add(GateFusion.Gate.class, GateFusion::emit);
    addMultiple(CausalAttention.GroupQuery.class, CausalAttention::emit);
    addMultiple(SumNormFusion.SumNorm.class, SumNormFusion::emit);
    addMultiple(Recurrence.class, RecurrenceEmitter::emit);
  }

  <P extends Primitive> void add(Class<P> type, Single<P> emitter) {
    addMultiple(type, (primitive, node, w) -> List.of(emitter.emit(primitive, node, w)));
  }

  <P extends Primitive> void addMultiple(Class<P> type, Multiple<P> emitter) {
    byClass.put(type, (primitive, node, w) -> emitter.emit(type.cast(primitive), node, w));
  }

  List<String> emit(Node node, OnnxWriter w) {
    Primitive primitive = node.primitive();
    return requireNonNull(byClass.get(primitive.getClass()), primitive::toString)
        .emit(primitive, node, w);
  }
}
