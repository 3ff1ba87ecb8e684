package io.github.coreml4j.onednn;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.memory.Address;
import io.github.coreml4j.memory.NativeMemory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.bytedeco.dnnl.dnnl_exec_arg_t;
import org.bytedeco.dnnl.dnnl_memory;
import org.bytedeco.dnnl.dnnl_memory_desc;
import org.bytedeco.dnnl.dnnl_post_ops;
import org.bytedeco.dnnl.dnnl_primitive;
import org.bytedeco.dnnl.dnnl_primitive_attr;
import org.bytedeco.dnnl.dnnl_primitive_desc;
import org.bytedeco.dnnl.global.dnnl;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerPointer;
import org.jspecify.annotations.Nullable;

/**
 * Machine code for one operation on operands of one layout. A team's members may run it at once.
 */
final class Kernel implements AutoCloseable {
  /** All that tells kernels apart. */
  record Spec(Operation operation, List<Descriptor> operands, Epilogue epilogue) {}

  /** The size of dnnl_exec_arg_t: a number, then a pointer. */
  private static final int ARGUMENT_BYTES = 16;

  private final Spec spec;
  private final dnnl_primitive_desc description = new dnnl_primitive_desc();
  private final dnnl_primitive primitive = new dnnl_primitive();
  private final long scratchBytes;
  // Each member fills and uses only its own.
  private final @Nullable Arguments[] arguments;

  Kernel(Spec spec, int members) {
    this.spec = spec;
    this.arguments = new Arguments[members];
    Library.check(describe(spec, description), spec);
    int status = Library.alone(() -> dnnl.dnnl_primitive_create(primitive, description));
    if (status != dnnl.dnnl_success) {
      dnnl.dnnl_primitive_desc_destroy(description);
      Library.check(status, spec);
    }
    scratchBytes = dnnl.dnnl_memory_desc_get_size(layout(dnnl.DNNL_ARG_SCRATCHPAD));
  }

  /**
   * Returns whether oneDNN generates code for this. Its other ways are up to 1,000 times slower.
   */
  static boolean isOptimized(Spec spec) {
    dnnl_primitive_desc description = new dnnl_primitive_desc();
    if (describe(spec, description) != dnnl.dnnl_success) {
      return false;
    }
    try (NativeMemory memory = new NativeMemory()) {
      PointerPointer<BytePointer> name =
          new PointerPointer<>(new Address().at(memory.allocateAligned(Long.BYTES)));
      Library.check(
          dnnl.dnnl_primitive_desc_query(description, dnnl.dnnl_query_impl_info_str, 0, name),
          spec);
      return !name.getString(0).matches(".*(ref|\\bgemm).*");
    } finally {
      dnnl.dnnl_primitive_desc_destroy(description);
    }
  }

  private static int describe(Spec spec, dnnl_primitive_desc out) {
    List<dnnl_memory_desc> operands = new ArrayList<>();
    dnnl_primitive_attr attributes = new dnnl_primitive_attr();
    dnnl_post_ops after = new dnnl_post_ops();
    try {
      spec.operands().forEach(operand -> operands.add(operand.create()));
      Library.check(dnnl.dnnl_primitive_attr_create(attributes), spec);
      Library.check(dnnl.dnnl_post_ops_create(after), spec);
      if (spec.epilogue().accumulates()) {
        Library.check(dnnl.dnnl_post_ops_append_sum(after, 1, 0, dnnl.dnnl_data_type_undef), spec);
      }
      for (Operation.Activation f : spec.epilogue().activations()) {
        Library.check(
            dnnl.dnnl_post_ops_append_eltwise(after, f.algorithm(), f.alpha(), f.beta()), spec);
      }
      Library.check(dnnl.dnnl_primitive_attr_set_post_ops(attributes, after), spec);
      // With its own scratch memory, a kernel could run on only one thread.
      Library.check(
          dnnl.dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl.dnnl_scratchpad_mode_user),
          spec);
      // The environment could otherwise lower the precision.
      Library.check(
          dnnl.dnnl_primitive_attr_set_fpmath_mode(attributes, dnnl.dnnl_fpmath_mode_strict), spec);
      dnnl_memory_desc[] layouts = operands.toArray(dnnl_memory_desc[]::new);
      return Library.alone(() -> spec.operation().describe(out, layouts, attributes));
    } finally {
      operands.forEach(operand -> dnnl.dnnl_memory_desc_destroy(operand));
      dnnl.dnnl_post_ops_destroy(after);
      dnnl.dnnl_primitive_attr_destroy(attributes);
    }
  }

  private dnnl_memory_desc layout(int argument) {
    return dnnl.dnnl_primitive_desc_query_md(description, dnnl.dnnl_query_exec_arg_md, argument);
  }

  /** Returns the layout of the weights, which is valid while this kernel is. */
  Descriptor.Chosen weights() {
    return new Descriptor.Chosen(layout(dnnl.DNNL_ARG_WEIGHTS));
  }

  long scratchBytes() {
    return scratchBytes;
  }

  /** Takes the operands' addresses. The member has room for {@link #scratchBytes}. */
  void run(Member member, long[] addresses) {
    if (arguments[member.index()] == null) {
      arguments[member.index()] = new Arguments();
    }
    Arguments own = requireNonNull(arguments[member.index()]);
    own.complete();
    int last = own.operands.size() - 1;
    for (int i = 0; i <= last; i++) {
      long address = i < last ? addresses[i] : member.kernelScratch();
      if (address != own.addresses[i]) {
        Library.check(
            dnnl.dnnl_memory_set_data_handle(own.operands.get(i), own.pointer.at(address)), spec);
        own.addresses[i] = address;
      }
    }
    int status =
        Library.alone(
            () -> dnnl.dnnl_primitive_execute(primitive, member.stream(), last + 1, own.table));
    Library.check(status, spec);
  }

  @Override
  public void close() {
    Arrays.stream(arguments).filter(Objects::nonNull).forEach(Arguments::close);
    dnnl.dnnl_primitive_destroy(primitive);
    dnnl.dnnl_primitive_desc_destroy(description);
  }

  /** oneDNN's handles on the operands, and last on the scratch memory. */
  private final class Arguments {
    private final NativeMemory memory = new NativeMemory();
    private final Address pointer = new Address();
    private final List<dnnl_memory> operands = new ArrayList<>();
    private final long[] addresses = new long[spec.operands().size() + 1];
    private final dnnl_exec_arg_t table =
        new dnnl_exec_arg_t(
            pointer.at(memory.allocateAligned((long) addresses.length * ARGUMENT_BYTES)));

    /** Makes the handles that are missing: all at first, and the rest after a failure. */
    void complete() {
      for (int i = operands.size(); i < addresses.length; i++) {
        int argument = i == addresses.length - 1 ? dnnl.DNNL_ARG_SCRATCHPAD : argument(i);
        dnnl_memory operand = new dnnl_memory();
        Library.check(
            dnnl.dnnl_memory_create(operand, layout(argument), Library.ENGINE, null), spec);
        operands.add(operand);
        table.position(i).arg(argument).memory(operand).position(0);
      }
    }

    private int argument(int operand) {
      return switch (operand) {
        case 0 -> dnnl.DNNL_ARG_SRC;
        case 1 -> dnnl.DNNL_ARG_DST;
        default -> spec.operation().argument(operand - 2);
      };
    }

    void close() {
      operands.forEach(operand -> dnnl.dnnl_memory_destroy(operand));
      memory.close();
    }
  }
}
