package io.github.coreml4j.onednn;

import java.util.ArrayList;
import java.util.List;
import org.bytedeco.dnnl.global.dnnl;
import org.jspecify.annotations.Nullable;

/** A convolution's weights, in every layout that a kernel has asked for. One caller at a time. */
final class Filter implements AutoCloseable {
  private record Form(Descriptor.Chosen layout, long address) {
    Operand operand() {
      return new Operand.Packed(Region.at(address), 0, layout, Type.FLOAT32);
    }
  }

  private final Machine machine;
  private final int[] sizes;
  private final View staged;
  private final List<Form> forms = new ArrayList<>();
  private int filled;

  /** The weights wait in the staging memory until they are first repacked. */
  Filter(Machine machine, int[] sizes, HugePages staging) {
    this.machine = machine;
    this.sizes = sizes.clone();
    long address = staging.allocate(View.count(sizes) * Float.BYTES);
    this.staged = View.dense(Region.at(address), Type.FLOAT32, sizes);
  }

  /** Returns where the weights are to be written. */
  View blank() {
    return staged;
  }

  private Operand in(Descriptor.Chosen wanted) {
    for (Form form : forms) {
      if (form.layout().isSameAs(wanted)) {
        return form.operand();
      }
    }
    long address = machine.weights.allocate(wanted.bytes());
    forms.add(new Form(new Descriptor.Chosen(wanted.create()), address));
    return in(wanted);
  }

  /** Adds to the current task what fills the new forms, and to a list the kernels that it makes. */
  void repack(ProgramBuilder b, List<Kernel> kernels) {
    Operand source = filled == 0 ? staged : forms.get(0).operand();
    for (Form form : forms.subList(filled, forms.size())) {
      Kernel.Spec spec =
          new Kernel.Spec(
              new Operation.Copy(), List.of(source.descriptor(), form.layout()), Epilogue.NONE);
      kernels.add(new Kernel(spec, machine.threads()));
      b.call(kernels.getLast(), List.of(source, form.operand()));
    }
  }

  /** Notes that the new forms are filled, and returns whether the staging memory is done with. */
  boolean repacked() {
    filled = forms.size();
    return filled > 0;
  }

  /** Adds a convolution by these weights to the current task. */
  void convolve(
      ProgramBuilder b,
      Bands.Band band,
      Type inputs,
      Type weights,
      @Nullable View bias,
      Epilogue epilogue) {
    List<Operand> operands = new ArrayList<>();
    operands.add(Copies.narrowed(b, band.x(), inputs, Bands.channelsLast(band.x().rank())));
    operands.add(band.y());
    operands.add(new Operand.Packed(Region.at(0), 0, Descriptor.any(weights, sizes), inputs));
    if (bias != null) {
      operands.add(bias);
    }
    Kernel kernel = b.kernel(new Operation.Convolution(band.window()), epilogue, operands);
    operands.set(2, in(kernel.weights()));
    b.call(kernel, operands);
  }

  @Override
  public void close() {
    forms.forEach(form -> dnnl.dnnl_memory_desc_destroy(form.layout().held()));
  }
}
